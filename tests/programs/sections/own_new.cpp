// Reads back the allocations of a section that cannot all be seen, and prints the outcome.

#include <caseprof/caseprof.h>

#include <cstddef>
#include <cstdio>

[[gnu::noinline]] void* operator new(std::size_t size) {
  alignas(std::max_align_t) static char pool[1 << 16];
  static std::size_t used = 0;
  used += (size + alignof(std::max_align_t)) & ~(alignof(std::max_align_t) - 1);
  return &pool[sizeof pool - used];
}
void operator delete(void* /*block*/) noexcept {}
void operator delete(void* /*block*/, std::size_t /*size*/) noexcept {}

int main() {
  const char* options[] = {"profile=heap", "heap-exact=true", nullptr};
  caseprof_section section = 0;
  caseprof_begin("pool", options, &section);
  int* volatile number = new int;
  caseprof_end(section, CASEPROF_OUTCOME_PASSED);
  delete number;
  int64_t count = 0;
  const bool was_read =
      caseprof_read("pool", "alloc_objects", nullptr, CASEPROF_INCLUSIVE, &count) == CASEPROF_OK;
  std::puts(was_read ? "read" : caseprof_last_error());
}
