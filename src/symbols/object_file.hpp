#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"
#include "symbols/python_builtins.hpp"
#include "symbols/stack_roots.hpp"

namespace caseprof::symbols {

struct DefinedFunction;

struct SourceFrame {
  std::string function;  // demangled; empty if the address has no name
  std::string file;
  std::uint32_t line = 0;
};

struct Variable {
  std::string name;
  std::uint64_t size = 0;
};

struct SectionContent {
  std::uint64_t address = 0;
  std::vector<std::byte> bytes;
};

// One ELF executable or library. Addresses are the file's own. Safe to share between threads.
// A file that is corrupt, or is rewritten while open, yields fewer names, never wrong ones or a crash.
class ObjectFile {
 public:
  // Null unless it is an ELF file for this CPU. `path` is what the process called it, and `root` the prefix
  // under which that process's files are seen from here; both serve to find separate debug information.
  static std::shared_ptr<ObjectFile> open(os::Descriptor file, std::string path, std::string root = {});
  // An image held in memory: the vdso.
  static std::shared_ptr<ObjectFile> from_image(std::vector<std::byte> image, std::string name);

  const std::string& path() const;
  // In hex; empty if the file has none.
  const std::string& build_id() const;
  // The build id, or else a hash of the content.
  const std::string& identity() const;
  std::uint64_t entry_point() const;

  // The file's own address for the first byte of an executable mapping that starts at `file_offset`.
  std::optional<std::uint64_t> address_of_mapping(std::uint64_t file_offset) const;
  // Empty if absent. .eh_frame and .eh_frame_hdr are found even in a file without section headers.
  SectionContent section(std::string_view name) const;

  // From the file or its debug file. Like the next, it reads each time, and never waits for names.
  std::vector<std::byte> debug_frame() const;
  std::vector<StackRoot> stack_roots() const;

  // The function holding `address`, then the functions inlined there, outermost first; never empty.
  std::vector<SourceFrame> describe(std::uint64_t address) const;
  // The function that the call instruction at `address` names, if the debug information tells.
  std::optional<SourceFrame> callee_at(std::uint64_t address) const;
  // Reads the symbols and debug information now, so that a later `describe` does not wait for them.
  void load_names() const;
  // Why names or lines are missing, as a sentence for the user; empty if there is nothing to say.
  std::string naming_problem() const;
  // Whether the address is in one of its segments.
  bool loads(std::uint64_t address) const;
  // Empty unless the file holds them all.
  std::vector<char> bytes_at(std::uint64_t address, std::size_t size) const;
  std::optional<Variable> variable_at(std::uint64_t address) const;
  // Where a function or variable is defined. Nothing for an indirect function, whose code the loader chooses.
  std::optional<std::uint64_t> address_of_symbol(std::string_view mangled_name) const;

  // Every name that `describe` can give. Each list is made on first use; the second reads all debug
  // information.
  const std::vector<DefinedFunction>& defined_functions() const;
  const std::vector<std::string>& inlined_functions() const;
  bool is_instrumented(const DefinedFunction& function) const;
  bool is_stripped() const;
  // Reads the file's data each time.
  PythonBuiltins python_builtins() const;

  ObjectFile(const ObjectFile&) = delete;
  ObjectFile& operator=(const ObjectFile&) = delete;
  ~ObjectFile();

 private:
  struct State;
  explicit ObjectFile(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace caseprof::symbols
