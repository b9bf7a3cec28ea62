#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "record/code_names.hpp"
#include "symbols/object_file.hpp"
#include "unwind/unwind_table.hpp"

namespace caseprof::record {

// The first addresses in a file that probes' stacks have held. Its next process will most likely meet them
// too.
class KnownSites {
 public:
  void add(std::uint64_t address) {
    constexpr std::size_t most = 2048;
    const std::scoped_lock lock(mutex_);
    if (addresses_.size() < most) addresses_.insert(address);
  }
  std::vector<std::uint64_t> all() const {
    const std::scoped_lock lock(mutex_);
    return {addresses_.begin(), addresses_.end()};
  }

 private:
  mutable std::mutex mutex_;
  std::set<std::uint64_t> addresses_;
};

// Where code came from. Shared between recordings and threads.
struct Module {
  enum class Kind : std::uint8_t {
    object,     // an ELF file that we hold open
    missing,    // a file that was replaced, deleted or unreadable; addresses are file offsets
    generated,  // anonymous memory; addresses are the process's
    kernel,
    python,  // one function, in the file at `path`; addresses are lines
    marker,  // no code: a frame that shows `path`, such as [truncated]
  };

  Module(Kind module_kind, std::string module_path) : kind(module_kind), path(std::move(module_path)) {}
  explicit Module(std::shared_ptr<symbols::ObjectFile> file);

  Kind kind;
  std::string path;      // for generated code, of the perf map that may name it
  std::string function;  // of Python
  std::shared_ptr<symbols::ObjectFile> object;
  std::unique_ptr<unwind::UnwindTable> table;
  std::unique_ptr<CodeNames> names;
  std::int64_t not_before_ns = 0;  // a perf map older than this calendar time is another process's
  bool lacked_descriptor = false;  // is missing only because too many files were open
  mutable std::atomic_flag names_requested;
  mutable KnownSites known_sites;
};

}  // namespace caseprof::record
