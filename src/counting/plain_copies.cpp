#include "counting/plain_copies.hpp"

#include <re2/re2.h>

#include <fstream>

#include "record/probe/preload.hpp"
#include "results/stored_case.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::counting {
namespace {

namespace fs = std::filesystem;

void hide_debug_information(const fs::path& copy, const symbols::ElfFile& original) {
  const std::size_t names = original.header().e_shstrndx;
  const Elf64_Shdr* section = original.section(".debug_info");
  if (section == nullptr || names >= original.sections().size()) return;
  std::fstream file(copy, std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(static_cast<std::streamoff>(original.sections()[names].sh_offset + section->sh_name)).put('_');
}

// A program finds its libraries and data from its own place, so the copy gets the same neighbours.
void link_neighbours(const fs::path& original, const fs::path& copy) {
  std::error_code is_there;
  for (const fs::path& entry : results::entries_of(original.parent_path()))
    fs::create_symlink(entry, copy.parent_path() / entry.filename(), is_there);
}

}  // namespace

bool PlainCopies::add_for(const std::string& log) {
  std::string path;
  if (!RE2::PartialMatch(log, R"re((?s)debuginfo reader.*?for image:\s.*?"(/[^\n]*)")re", &path))
    return false;
  const auto file = symbols::ElfFile::open(path);
  if (!file || copies_.contains(path) || original_of(path) != path) return false;
  const fs::path original = path;
  const fs::path copy = folder_.path() / std::to_string(copies_.size()) / original.relative_path();
  fs::create_directories(copy.parent_path());
  fs::copy_file(original, copy);
  fs::permissions(copy, fs::perms::owner_all);
  hide_debug_information(copy, *file);
  link_neighbours(original, copy);
  link_neighbours(original.parent_path(), copy.parent_path());
  copies_.emplace(original, copy);
  return true;
}

os::Command PlainCopies::applied_to(os::Command command) const {
  std::error_code ignored;
  const fs::path program = fs::canonical(os::executable_of(command), ignored);
  for (const auto& [original, copy] : copies_) {
    if (original == program) command.arguments.front() = copy;
    // A library that is loaded already stands for any other of its name.
    if (original.filename().string().find(".so") != std::string::npos) record::add_preload(command, copy);
  }
  return command;
}

std::string PlainCopies::original_of(std::string_view path) const {
  for (const auto& [original, copy] : copies_) {
    if (copy == path) return original;
  }
  return std::string(path);
}

}  // namespace caseprof::counting
