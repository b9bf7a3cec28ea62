#pragma once

#include <dlfcn.h>

#include <atomic>
#include <climits>
#include <string_view>

#include "wire/report.hpp"

// Preloaded for --one-process, this library takes the report that a framework writes as its tests run, and
// has the probe cut the recording at each piece. So it needs no symbol of the program's.
namespace caseprof::cutter {

// No real descriptor is so high, so a test can neither see this one, nor close it, nor be given its number.
inline constexpr int report_descriptor = INT_MAX - 1;

bool is_routed(wire::ReportRoute route);
bool is_report(const char* path);
// From now on, the programs that the tests start do not get this library.
void open_report();

// A full buffer ends anywhere, even where a case's report only seems to, so the recording is not cut there.
enum class Piece : bool { flushed, overflowed };
// Does nothing until the report is open.
void add_to_report(std::string_view text, Piece piece = Piece::flushed);

// The function that a hook stands in for. Looking it up is not safe in a signal handler.
template <auto hook>
decltype(hook) next_after(const char* name) {
  static constinit std::atomic<void*> next{nullptr};
  if (next.load() == nullptr) next.store(::dlsym(RTLD_NEXT, name));
  return reinterpret_cast<decltype(hook)>(next.load());
}

}  // namespace caseprof::cutter
