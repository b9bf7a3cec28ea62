#include "symbols/names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "symbols/debug_files.hpp"
#include "symbols/stubs.hpp"
#include "text/demangle.hpp"
#include "text/short_names.hpp"

namespace caseprof::symbols {
namespace {

std::string damaged_file_problem(const std::string& path, std::string_view part) {
  return fmt::format("The {} of {} is damaged, so some names or lines are missing. Rebuild or reinstall it.",
                     part, path);
}

}  // namespace

bool is_system_file(std::string_view path) {
  return path.starts_with("/usr/lib") || path.starts_with("/lib") || path.starts_with('[');
}

std::string changed_file_problem(const std::string& path) {
  return fmt::format(
      "{} changed before its names were read, so some are missing. Replace it by renaming a new file over "
      "it, or leave "
      "it alone during the run.",
      path);
}

Names::Names(const ElfFile& file, std::string path, std::string root)
    : file_(file), path_(std::move(path)), root_(std::move(root)), debug_path_(root_ + path_) {
  const bool has_symtab = file.section_of_type(SHT_SYMTAB) != nullptr;
  if (!has_symtab || !DwarfImage::is_in(file)) {
    DebugFileSearch search = find_debug_file(file, path_, root_);
    if (search.file) {
      debug_file_ = std::move(search.file);
      debug_path_ = search.path.string();
    } else if (!search.server_problem.empty()) {
      problem_ = fmt::format("debuginfod gave no debug file for {}: {}. Check DEBUGINFOD_URLS.", path_,
                             search.server_problem);
    } else if (!search.path.empty()) {
      problem_ = fmt::format(
          "The debug file {} does not match {}, so some names or lines are missing. Use the one from the "
          "same build.",
          search.path.string(), path_);
    }
  }
  if (debug_file_ && debug_file_->lost_sections())
    note_unreadable(*debug_file_, debug_path_, "section table");

  const bool use_debug_symbols =
      !has_symtab && debug_file_ && debug_file_->section_of_type(SHT_SYMTAB) != nullptr;
  if (use_debug_symbols) {
    symbols_ = SymbolTable(*debug_file_);
    if (symbols_.damaged()) note_unreadable(*debug_file_, debug_path_, "symbol table");
  }
  if (!use_debug_symbols || symbols_.damaged()) {
    symbols_ = SymbolTable(file);
    if (symbols_.damaged()) note_unreadable(file, path_, "symbol table");
  }
  plt_stubs_ = find_plt_stubs(file, symbols_);
  if (file.in_memory()) vdso_bodies_ = find_vdso_bodies(file, symbols_);
  if (file.lost_sections() || file.changed()) note_unreadable(file, path_, "section table");
}

void Names::note_unreadable(const ElfFile& file, const std::string& path, std::string_view part) {
  if (problem_.empty())
    problem_ = file.changed() ? changed_file_problem(path) : damaged_file_problem(path, part);
}

void Names::load_debug_info() {
  if (std::exchange(tried_debug_info_, true)) return;
  const ElfFile& source = debug_file_ && !DwarfImage::is_in(file_) ? *debug_file_ : file_;
  if (&source == &file_) debug_path_ = root_ + path_;
  if (!DwarfImage::is_in(source)) return;

  const DebugFileSearch search = find_shared_debug_file(source, debug_path_, root_);
  std::unique_ptr<DwarfImage> shared = search.file ? DwarfImage::load(*search.file) : nullptr;
  if (!search.path.empty() && !shared && problem_.empty()) {
    problem_ = fmt::format(
        "The debug information of {} continues in {}, which is missing, damaged or from another build, so "
        "some names "
        "or lines are missing. Install the whole debug package.",
        path_, search.path.string());
  }
  if (auto image = DwarfImage::load(source)) {
    debug_info_.emplace(file_, std::move(image), std::move(shared),
                        SplitUnits({root_ + path_, debug_path_}, file_.author()), symbols_);
  } else {
    note_unreadable(source, debug_path_, "debug information");
  }
  debug_file_.reset();
}

std::string Names::function_at(std::uint64_t address) const {
  if (const auto* stub = plt_stubs_.find(address)) return text::readable_name(stub->value) + "@plt";
  if (const std::string_view symbol = symbols_.name_at(address); !symbol.empty())
    return text::readable_name(symbol);
  const auto* body = vdso_bodies_.find(address);
  return body != nullptr ? body->value : std::string();
}

std::vector<SourceFrame> Names::frames_at(std::uint64_t address) {
  load_debug_info();
  if (const auto merged =
          may_have_merged_code() ? symbols_.merged_names_at(address) : std::vector<std::string>();
      !merged.empty()) {
    return {{fmt::format("{}", fmt::join(merged, text::between_alternatives)),
             debug_info_ ? debug_info_->file_of_function_at(address) : ""}};
  }
  std::string function = function_at(address);
  std::vector<SourceFrame> frames;
  if (debug_info_) frames = debug_info_->frames_at(address, function);
  if (frames.empty()) frames.push_back({.function = std::move(function)});
  return frames;
}

std::string Names::problem() const {
  if (!problem_.empty() || !debug_info_) return problem_;
  if (debug_info_->damaged()) return damaged_file_problem(debug_path_, "debug information");
  if (debug_info_->missing_split_file().empty()) return {};
  return fmt::format(
      "The debug information of {} continues in {}, which is missing or from another build, so some lines "
      "and inlined "
      "functions are missing. Keep the .dwo files or a .dwp beside the program, or build without "
      "-gsplit-dwarf.",
      path_, debug_info_->missing_split_file());
}

}  // namespace caseprof::symbols
