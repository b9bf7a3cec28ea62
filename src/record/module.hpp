#pragma once

#include <sys/types.h>

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

#include "record/code_names.hpp"
#include "symbols/object_file.hpp"
#include "unwind/unwind_table.hpp"

namespace caseprof::record {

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
};

}  // namespace caseprof::record
