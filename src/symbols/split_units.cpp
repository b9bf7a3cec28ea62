#include "symbols/split_units.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "os/guarded_paths.hpp"
#include "symbols/debug_sections.hpp"
#include "symbols/die.hpp"

namespace caseprof::symbols {
namespace {

namespace fs = std::filesystem;
using Bytes = std::vector<std::byte>;
using SplitSections = std::map<std::string, Bytes>;

// Zero past the end.
template <typename Number>
Number number_at(const Bytes& bytes, std::uint64_t offset) {
  Number number = 0;
  if (offset < bytes.size() && bytes.size() - offset >= sizeof number)
    std::memcpy(&number, &bytes[offset], sizeof number);
  return number;
}

SplitSections split_sections_of(const ElfFile& file) {
  SplitSections sections;
  for (const std::string kind : {"info", "abbrev", "line", "str", "str_offsets", "rnglists"})
    sections[kind] = read_debug_section(file, kind + ".dwo");
  return sections;
}

// Null unless it holds that unit.
std::unique_ptr<DwarfImage> image_with_unit(const Elf64_Ehdr& header, const SplitSections& contents,
                                            std::uint64_t id) {
  std::vector<DwarfImage::Section> sections;
  for (const auto& content : contents) {
    sections.push_back(
        {".debug_" + content.first + ".dwo", content.second.size(), [&content](std::span<std::byte> out) {
           std::ranges::copy(content.second, out.begin());
           return true;
         }});
  }
  auto image = DwarfImage::assemble(header, sections);
  for (Dwarf_CU* unit = nullptr;
       image && dwarf_get_units(image->dwarf(), unit, &unit, nullptr, nullptr, nullptr, nullptr) == 0;) {
    std::uint64_t own_id = 0;
    dwarf_cu_info(unit, nullptr, nullptr, nullptr, nullptr, &own_id, nullptr, nullptr);
    if (own_id == id) return image;
  }
  return nullptr;
}

// A package's index is a hash table of ids, then a row of offsets and a row of sizes for each unit, with a
// column for each kind of section (DWARF 5, 7.3.5.3).
SplitSections contributions_of(std::uint64_t id, const SplitSections& package) {
  constexpr std::uint64_t header_size = 16;
  constexpr std::uint64_t most_columns = 16;
  const Bytes& index = package.at("cu_index");
  const bool is_standard = number_at<std::uint16_t>(index, 0) == 5;
  const std::uint64_t columns = std::min<std::uint64_t>(number_at<std::uint32_t>(index, 4), most_columns);
  const std::uint64_t units = number_at<std::uint32_t>(index, 8);
  const std::uint64_t slots = std::min<std::uint64_t>(number_at<std::uint32_t>(index, 12), index.size() / 8);
  std::uint64_t row = 0;
  for (std::uint64_t slot = 0; slot < slots && row == 0; ++slot) {
    if (number_at<std::uint64_t>(index, header_size + 8 * slot) == id)
      row = number_at<std::uint32_t>(index, header_size + 8 * slots + 4 * slot);
  }
  const auto cell = [&](std::uint64_t line, std::uint64_t column) -> std::uint64_t {
    return number_at<std::uint32_t>(index, header_size + 12 * slots + 4 * (line * columns + column));
  };
  const std::map<std::uint64_t, std::string> kinds{
      {1, "info"}, {3, "abbrev"}, {4, "line"}, {6, "str_offsets"}, {is_standard ? 8 : 0, "rnglists"}};
  SplitSections parts;
  for (std::uint64_t column = 0; column < columns && row != 0; ++column) {
    const auto kind = kinds.find(cell(0, column));
    if (kind == kinds.end()) continue;
    const Bytes& whole = package.at(kind->second);
    const std::uint64_t start = cell(row, column);
    const std::uint64_t size = cell(units + row, column);
    if (start + size > whole.size()) return {};
    parts[kind->second].assign(whole.data() + start, whole.data() + start + size);
  }
  // The strings of all units lie together, and each unit's image gets only its own.
  Bytes& offsets = parts["str_offsets"];
  Bytes& strings = parts["str"];
  const Bytes& all = package.at("str");
  for (std::size_t at = is_standard ? 8 : 0; at + sizeof(std::uint32_t) <= offsets.size();
       at += sizeof(std::uint32_t)) {
    const auto text = std::as_bytes(std::span(string_at(
        {reinterpret_cast<const char*>(all.data()), all.size()}, number_at<std::uint32_t>(offsets, at))));
    const auto offset = static_cast<std::uint32_t>(strings.size());
    if (offset > all.size()) return {};  // so they overlap, which no packer arranges
    std::memcpy(&offsets[at], &offset, sizeof offset);
    strings.insert(strings.end(), text.begin(), text.end());
    strings.emplace_back();
  }
  return parts;
}

Dwarf_Attribute* split_name_of(Dwarf_Die& skeleton, Dwarf_Attribute& attribute) {
  Dwarf_Attribute* found = dwarf_attr(&skeleton, DW_AT_dwo_name, &attribute);
  return found != nullptr ? found : dwarf_attr(&skeleton, DW_AT_GNU_dwo_name, &attribute);
}

// libdw joins a unit only to the file that its skeleton names, which it maps and cannot unpack. So for that
// moment the name, in our copy of the strings, is that of a file in memory.
std::optional<Dwarf_Die> join_in_libdw(DwarfImage& image, Dwarf_Die skeleton, const DwarfImage& unit) {
  const os::Descriptor file(::memfd_create("split unit", MFD_CLOEXEC));
  if (::write(file.get(), unit.bytes().data(), unit.bytes().size()) != std::ssize(unit.bytes()))
    return std::nullopt;
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(split_name_of(skeleton, attribute));
  std::string lent = fmt::format("/proc/self/fd/{}", file.get()) + '\0';
  const auto offset =
      reinterpret_cast<std::uintptr_t>(name) - reinterpret_cast<std::uintptr_t>(image.bytes().data());
  // A name that stands within the entry has no room beyond its own.
  if (offset >= image.bytes().size() - lent.size() ||
      (dwarf_whatform(&attribute) == DW_FORM_string && std::strlen(name) + 1 < lent.size()))
    return std::nullopt;
  const auto place = image.bytes().subspan(offset, lent.size());
  Dwarf_Die root{};
  std::ranges::swap_ranges(place, std::as_writable_bytes(std::span(lent)));
  dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, &root, nullptr, nullptr, nullptr);
  std::ranges::swap_ranges(place, std::as_writable_bytes(std::span(lent)));
  return root.addr != nullptr ? std::optional(root) : std::nullopt;
}

}  // namespace

fs::path SplitUnits::recorded_path(Dwarf_Die skeleton) {
  Dwarf_Attribute attribute;
  const char* name = dwarf_formstring(split_name_of(skeleton, attribute));
  return fs::path(die_text(skeleton, DW_AT_comp_dir)) / (name != nullptr ? name : "");
}

std::unique_ptr<DwarfImage> SplitUnits::from_package(std::uint64_t id) {
  for (const fs::path& home : std::exchange(has_sought_package_, true) ? std::span<fs::path>() : homes_) {
    const auto file = ElfFile::open(os::open_for(author_, home.string() + ".dwp"));
    if (!file) continue;
    package_header_ = file->header();
    package_ = split_sections_of(*file);
    package_["cu_index"] = read_debug_section(*file, "cu_index");
    break;
  }
  return package_.empty() ? nullptr : image_with_unit(package_header_, contributions_of(id, package_), id);
}

std::unique_ptr<DwarfImage> SplitUnits::from_file(const fs::path& path, std::uint64_t id) const {
  const auto file = ElfFile::open(os::open_for(author_, path));
  return file ? image_with_unit(file->header(), split_sections_of(*file), id) : nullptr;
}

// After -ffile-prefix-map, or a move of the build, only the end of the recorded path is still true.
std::vector<fs::path> SplitUnits::places_for(const fs::path& recorded) const {
  constexpr std::ptrdiff_t most_parts = 16;
  std::vector<fs::path> places{recorded};
  const fs::path tail = recorded.lexically_normal().relative_path();
  for (fs::path folder = homes_.front(); folder.has_relative_path();) {
    folder = folder.parent_path();
    fs::path end;
    for (auto part = tail.end(); part != tail.begin() && std::distance(part, tail.end()) < most_parts;) {
      --part;
      end = end.empty() ? *part : *part / end;
      places.push_back(folder / end);
    }
  }
  return places;
}

std::optional<Dwarf_Die> SplitUnits::join(DwarfImage& image, Dwarf_Die skeleton) {
  std::uint64_t id = 0;
  dwarf_cu_info(skeleton.cu, nullptr, nullptr, nullptr, nullptr, &id, nullptr, nullptr);
  std::unique_ptr<DwarfImage> unit = from_package(id);
  for (const fs::path& place : places_for(recorded_path(skeleton))) {
    if (!unit) unit = from_file(place, id);
  }
  return unit ? join_in_libdw(image, skeleton, *unit) : std::nullopt;
}

}  // namespace caseprof::symbols
