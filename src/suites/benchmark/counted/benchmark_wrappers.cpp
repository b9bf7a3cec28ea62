// Runs inside the tested program, under Valgrind. Most wrap a member of benchmark::State.

#include <valgrind/valgrind.h>

#include <cstdint>
#include <cstring>

#include "counting/hooks/stretches.hpp"

namespace {

namespace hooks = caseprof::counting::hooks;
using Word = std::int64_t;

// How a State begins in every version, since the loop that is inlined into the benchmark reads it.
struct StateHead {
  Word remaining;
  Word batch_leftover;
  Word planned;
};

// No version has more arguments, and it does no harm to pass on too many.
void construct(OrigFn& original, const Word (&words)[10]) {
  [[maybe_unused]] Word ignored = 0;
  CALL_FN_W_10W(ignored, original, words[0], words[1], words[2], words[3], words[4], words[5], words[6],
                words[7], words[8], words[9]);
}

void pause_or_resume(OrigFn& original, StateHead* state, bool pauses) {
  hooks::enter_framework();
  CALL_FN_v_W(original, state);
  hooks::set_paused(pauses);
  hooks::leave_framework();
}

}  // namespace

// The constructors take the number of iterations, as --benchmark_min_time=Nx would give it from version 1.8
// on.
CASEPROF_WRAPPER(void, _ZZN9benchmark5StateC1ElZa)
(Word state, Word iterations, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  construct(original, {state, hooks::iterations_for_loop(iterations), c, d, e, f, g, h, i, j});
}

CASEPROF_WRAPPER(void, _ZZN9benchmark5StateC1ENStZa)
(Word state, Word name, Word iterations, Word d, Word e, Word f, Word g, Word h, Word i, Word j) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  construct(original, {state, name, hooks::iterations_for_loop(iterations), d, e, f, g, h, i, j});
}

CASEPROF_WRAPPER(void, _ZZN9benchmark5State16StartKeepRunningEv)(StateHead* state) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  hooks::enter_framework();
  CALL_FN_v_W(original, state);
  hooks::start_loop();
  hooks::leave_framework();
}

CASEPROF_WRAPPER(void, _ZZN9benchmark5State17FinishKeepRunningEv)(StateHead* state) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  hooks::enter_framework();
  hooks::add_iterations(state->planned + state->batch_leftover);
  CALL_FN_v_W(original, state);
  hooks::finish_loop();
  hooks::leave_framework();
}

CASEPROF_WRAPPER(void, _ZZN9benchmark5State11PauseTimingEv)(StateHead* state) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  pause_or_resume(original, state, true);
}

CASEPROF_WRAPPER(void, _ZZN9benchmark5State12ResumeTimingEv)(StateHead* state) {
  OrigFn original;
  VALGRIND_GET_ORIG_FN(original);
  pause_or_resume(original, state, false);
}

// benchmark::ComputeStats insists that all repetitions are of one length. In its place, an empty vector.
CASEPROF_WRAPPER(void*, _ZZN9benchmark12ComputeStatsEZa)(void* vector) {
  return std::memset(vector, 0, 3 * sizeof(void*));
}

// Valgrind translates all that runs, anew for each case, and nobody reads this description of the machine.
CASEPROF_WRAPPER(void, _ZZN9benchmark17BenchmarkReporter17PrintBasicContextEZa)() {}
