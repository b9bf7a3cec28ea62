#include "symbols/python_builtins.hpp"

#include <algorithm>
#include <cctype>

#include "arch/arch.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::symbols {
namespace {

// The data of a file as the loader would leave it at address zero, in words.
class DataImage {
 public:
  explicit DataImage(const ElfFile& file)
      : texts_(file.section(".rodata")), letters_(file.read<char>(texts_)) {
    for (const Elf64_Phdr& segment : file.segments()) {
      if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0) code_ = segment;
    }
    for (const char* name : {".data", ".data.rel.ro", ".rodata"}) {
      if (const Elf64_Shdr* section = file.section(name); section != nullptr && section->sh_addr % word == 0)
        parts_.push_back({section->sh_addr, file.read<std::uint64_t>(section)});
    }
    for (const Elf64_Rela& relocation : file.read<Elf64_Rela>(file.section(".rela.dyn"))) {
      const std::span<std::uint64_t> target = from(relocation.r_offset);
      if (!target.empty() && ELF64_R_TYPE(relocation.r_info) == arch::relative_relocation)
        target.front() = relocation.r_addend;
    }
  }

  std::span<std::uint64_t> variables() {
    return parts_.empty() ? std::span<std::uint64_t>() : parts_.front().words;
  }

  // To the end of its section.
  std::span<std::uint64_t> from(std::uint64_t address) {
    for (Part& part : parts_) {
      if (address % word == 0 && (address - part.address) / word < part.words.size())
        return std::span(part.words).subspan((address - part.address) / word);
    }
    return {};
  }

  // Empty unless an identifier, maybe with dots, lies there.
  std::string_view name_at(std::uint64_t address) const {
    if (texts_ == nullptr || address - texts_->sh_addr >= letters_.size()) return {};
    const std::string_view text = string_at(letters_, address - texts_->sh_addr);
    const auto fits = [](unsigned char letter) {
      return std::isalnum(letter) != 0 || letter == '_' || letter == '.';
    };
    return std::ranges::all_of(text, fits) ? text : std::string_view();
  }

  bool is_code(std::uint64_t address) const { return address - code_.p_vaddr < code_.p_memsz; }

 private:
  static constexpr std::uint64_t word = sizeof(std::uint64_t);
  struct Part {
    std::uint64_t address;
    std::vector<std::uint64_t> words;
  };

  const Elf64_Shdr* texts_;
  std::vector<char> letters_;
  Elf64_Phdr code_{};
  std::vector<Part> parts_;
};

// Each row has a name, a function, flags and a description. A function of two names gets none.
void add_methods(DataImage& image, std::string_view scope, std::uint64_t table, PythonBuiltins& found) {
  constexpr std::size_t row_size = 4;
  constexpr std::uint64_t all_flags = 0x3ff;
  for (auto row = image.from(table); row.size() >= row_size; row = row.subspan(row_size)) {
    const std::string_view name = image.name_at(row[0]);
    if (name.empty() || row[2] == 0 || row[2] > all_flags) return;
    if (!image.is_code(row[1])) continue;
    const std::string whole = (scope == "builtins" ? "" : std::string(scope) + '.') + std::string(name);
    if (const auto [known, is_new] = found.try_emplace(row[1], whole); known->second != whole)
      known->second.clear();
  }
}

// A PyType_Spec lists pairs of a slot and its value.
std::uint64_t methods_among_slots(std::span<const std::uint64_t> slots) {
  constexpr std::uint64_t methods_slot = 64;
  constexpr std::uint64_t highest_slot = 127;
  for (; slots.size() >= 2 && slots[0] != 0 && slots[0] <= highest_slot; slots = slots.subspan(2)) {
    if (slots[0] == methods_slot) return slots[1];
  }
  return 0;
}

}  // namespace

bool is_python_interpreter(std::string_view path) {
  std::string_view name = path.substr(path.rfind('/') + 1);
  if (name.starts_with("lib")) name.remove_prefix(3);
  const std::size_t stem = name.starts_with("python") ? 6 : name.starts_with("pypy") ? 4 : 0;
  return stem != 0 && (name.size() == stem || std::isdigit(static_cast<unsigned char>(name[stem])) != 0);
}

bool is_python_extension(std::string_view path) {
  return path.ends_with(".abi3.so") || path.find(".cpython-", path.rfind('/') + 1) != std::string_view::npos;
}

bool is_part_of_python(std::string_view path) {
  return is_python_interpreter(path) || path.find("/lib-dynload/") != std::string_view::npos;
}

PythonBuiltins find_python_builtins(const ElfFile& file) {
  // In words from the name of a PyModuleDef, a PyType_Spec and a PyTypeObject.
  constexpr std::size_t module_methods = 3;
  constexpr std::size_t specification_slots = 3;
  constexpr std::size_t type_methods = 26;
  constexpr std::uint64_t largest_instance = 1 << 16;
  DataImage image(file);
  PythonBuiltins found;
  const std::span<const std::uint64_t> words = image.variables();
  for (std::size_t at = 3; at + specification_slots < words.size(); ++at) {
    const std::string_view name = image.name_at(words[at]);
    if (name.empty()) continue;
    if (words[at - 1] == 0 && words[at - 2] == 0 && words[at - 3] == 0)
      add_methods(image, name, words[at + module_methods], found);
    add_methods(image, name, methods_among_slots(image.from(words[at + specification_slots])), found);
    const bool has_sizes =
        words[at + 1] != 0 && words[at + 1] < largest_instance && words[at + 2] < largest_instance;
    if (words[at - 1] == 0 && has_sizes && at + type_methods < words.size())
      add_methods(image, name, words[at + type_methods], found);
  }
  std::erase_if(found, [](const auto& entry) { return entry.second.empty(); });
  return found;
}

}  // namespace caseprof::symbols
