// A C++ stream opens its file by fopen. libstdc++ then writes to the descriptor, and libc++ through the FILE.

#include <sys/uio.h>
#include <unistd.h>

#include <cstdio>
#include <span>

#include "cutter/report.hpp"

namespace caseprof::cutter {
namespace {

ssize_t write_report(void* /*cookie*/, const char* bytes, std::size_t size) {
  constexpr std::size_t smallest_buffer = 4096;
  add_to_report({bytes, size}, size % smallest_buffer == 0 ? Piece::overflowed : Piece::flushed);
  return static_cast<ssize_t>(size);
}

FILE* open_report_file() {
  open_report();
  FILE* file = ::fopencookie(nullptr, "w", {.write = write_report});
  if (file != nullptr) file->_fileno = report_descriptor;
  return file;
}

[[gnu::constructor]] void prepare_for_signal_handlers() {
  next_after<::write>("write");
  next_after<::writev>("writev");
}

}  // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
#pragma GCC visibility push(default)
extern "C" {

FILE* fopen(const char* path, const char* mode) {
  return is_report(path) ? open_report_file() : next_after<::fopen>("fopen")(path, mode);
}

FILE* fopen64(const char* path, const char* mode) {
  return is_report(path) ? open_report_file() : next_after<::fopen64>("fopen64")(path, mode);
}

ssize_t write(int descriptor, const void* bytes, std::size_t size) {
  if (descriptor != report_descriptor) return next_after<::write>("write")(descriptor, bytes, size);
  return write_report(nullptr, static_cast<const char*>(bytes), size);
}

// How libstdc++ writes its buffer together with what did not fit.
ssize_t writev(int descriptor, const iovec* parts, int count) {
  if (descriptor != report_descriptor) return next_after<::writev>("writev")(descriptor, parts, count);
  ssize_t size = 0;
  for (const iovec& part : std::span(parts, count)) {
    add_to_report({static_cast<const char*>(part.iov_base), part.iov_len}, Piece::overflowed);
    size += static_cast<ssize_t>(part.iov_len);
  }
  return size;
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace caseprof::cutter
