#pragma once

#include <alloca.h>

#include <cstddef>
#include <utility>

#include "wire/stand_down.hpp"

// Keeps the library out of a new program that it would harm, or whose loader would complain of it.
// Async-signal-safe, and allocates nothing, since the caller may be a child of vfork.
namespace caseprof::probe {

struct NewProgram {
  int folder;
  const char* path;  // empty for the folder's descriptor itself
  bool is_searched_for = false;
};

// For a hazard that outlasts `exec`.
void keep_out_of_new_programs(wire::Hazard hazard);

// Takes the library out of this process's own LD_PRELOAD, in place.
void leave_own_preload_list();

// That of a child of vfork, which has the variables of its parent's thread.
inline constinit thread_local wire::Hazard borrowers_hazard = wire::Hazard::none;

// The bytes that the environment needs without the library; zero if the library may stay.
std::size_t size_of_fit_environment(const NewProgram& program, char* const* environment, wire::Hazard known);
char* const* write_fit_environment(char* const* environment, void* space);

template <typename Execute>
auto with_fit_environment(const NewProgram& program, char* const* environment, Execute execute) {
  const wire::Hazard known = std::exchange(borrowers_hazard, wire::Hazard::none);
  const std::size_t size = size_of_fit_environment(program, environment, known);
  void* const space = alloca(size + 1);
  const auto result = execute(size == 0 ? environment : write_fit_environment(environment, space));
  // It may try another path.
  if (result == -1) borrowers_hazard = known;
  return result;
}

}  // namespace caseprof::probe
