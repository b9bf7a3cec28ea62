#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "symbols/debug_info.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/symbol_table.hpp"

namespace caseprof::symbols {

bool is_system_file(std::string_view path);

// Every source of names for one file, and what went wrong with them. Not for several threads at once.
class Names {
 public:
  // Reads the symbols. `file` must outlive this; `path` and `root` are as for ObjectFile::open.
  Names(const ElfFile& file, std::string path, std::string root);
  Names(const Names&) = delete;
  Names& operator=(const Names&) = delete;

  void load_debug_info();
  std::vector<SourceFrame> frames_at(std::uint64_t address);
  std::optional<SourceFrame> callee_at(std::uint64_t address) {
    load_debug_info();
    return debug_info_ ? debug_info_->callee_at(address) : std::nullopt;
  }
  // The system's libraries are not linked that way, and their aliases would pass for merged functions.
  bool may_have_merged_code() const { return !is_system_file(path_); }
  const SymbolTable& symbols() const { return symbols_; }
  const RangeIndex<std::string>& plt_stubs() const { return plt_stubs_; }
  std::vector<std::string> inlined_functions() {
    load_debug_info();
    return debug_info_ ? debug_info_->inlined_functions() : std::vector<std::string>();
  }
  std::string problem() const;

 private:
  std::string function_at(std::uint64_t address) const;
  void note_unreadable(const ElfFile& file, const std::string& path, std::string_view part);

  const ElfFile& file_;
  std::string path_;
  std::string root_;
  std::optional<ElfFile> debug_file_;
  std::string debug_path_;  // of the file that holds the debug information, which may be `file_`
  SymbolTable symbols_;
  RangeIndex<std::string> plt_stubs_;
  RangeIndex<std::string> vdso_bodies_;
  bool tried_debug_info_ = false;
  std::optional<DebugInfo> debug_info_;
  std::string problem_;
};

// Says that a file was rewritten too early to be read.
std::string changed_file_problem(const std::string& path);

}  // namespace caseprof::symbols
