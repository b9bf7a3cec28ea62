#pragma once

#include <elfutils/libdw.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "symbols/dwarf_image.hpp"

namespace caseprof::symbols {

// The debug information that -gsplit-dwarf leaves outside a program: in .dwo files, or in one .dwp package.
class SplitUnits {
 public:
  // `homes` are the program and its debug file, as seen from here. They are read as their `author` could.
  SplitUnits(std::vector<std::filesystem::path> homes, uid_t author)
      : homes_(std::move(homes)), author_(author) {}

  // Where the compiler put the unit's file.
  static std::filesystem::path recorded_path(Dwarf_Die skeleton);
  // The root of the unit that continues a skeleton in `image`. Once for each.
  std::optional<Dwarf_Die> join(DwarfImage& image, Dwarf_Die skeleton);

 private:
  using Sections = std::map<std::string, std::vector<std::byte>>;  // by kind

  std::unique_ptr<DwarfImage> from_package(std::uint64_t id);
  std::unique_ptr<DwarfImage> from_file(const std::filesystem::path& path, std::uint64_t id) const;
  std::vector<std::filesystem::path> places_for(const std::filesystem::path& recorded) const;

  std::vector<std::filesystem::path> homes_;
  uid_t author_;
  bool has_sought_package_ = false;
  Elf64_Ehdr package_header_{};
  Sections package_;
};

}  // namespace caseprof::symbols
