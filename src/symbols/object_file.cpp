#include "symbols/object_file.hpp"

#include <algorithm>
#include <atomic>
#include <mutex>

#include "arch/arch.hpp"
#include "symbols/debug_files.hpp"
#include "symbols/debug_sections.hpp"
#include "symbols/eh_frame_sections.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/names.hpp"
#include "symbols/stubs.hpp"
#include "text/demangle.hpp"
#include "text/safe_text.hpp"

namespace caseprof::symbols {

struct ObjectFile::State {
  State(ElfFile elf, std::string own_path, std::string own_root)
      : file(std::move(elf)), path(std::move(own_path)), root(std::move(own_root)) {}

  // The caller holds `naming`.
  Names& names() {
    if (!loaded_names) loaded_names.emplace(file, path, root);
    return *loaded_names;
  }

  const ElfFile file;
  const std::string path;
  const std::string root;
  std::atomic<bool> section_lost_to_change = false;
  std::once_flag hashed;
  std::string content_hash;

  // Guards the rest. What unwinding needs is above, so that it never waits for names.
  std::mutex naming;
  std::optional<Names> loaded_names;
  std::optional<std::vector<DefinedFunction>> defined_functions;
  std::optional<std::vector<std::string>> inlined_functions;
};

ObjectFile::ObjectFile(std::unique_ptr<State> state) : state_(std::move(state)) {}
ObjectFile::~ObjectFile() = default;

std::shared_ptr<ObjectFile> ObjectFile::open(os::Descriptor file, std::string path, std::string root) {
  std::optional<ElfFile> elf = ElfFile::open(std::move(file));
  if (!elf || elf->header().e_machine != arch::elf_machine) return nullptr;
  return std::shared_ptr<ObjectFile>(
      new ObjectFile(std::make_unique<State>(std::move(*elf), std::move(path), std::move(root))));
}

std::shared_ptr<ObjectFile> ObjectFile::from_image(std::vector<std::byte> image, std::string name) {
  std::optional<ElfFile> elf = ElfFile::from_image(std::move(image));
  if (!elf || elf->header().e_machine != arch::elf_machine) return nullptr;
  return std::shared_ptr<ObjectFile>(
      new ObjectFile(std::make_unique<State>(std::move(*elf), std::move(name), "")));
}

const std::string& ObjectFile::path() const { return state_->path; }
const std::string& ObjectFile::build_id() const { return state_->file.build_id(); }

const std::string& ObjectFile::identity() const {
  if (!build_id().empty()) return build_id();
  std::call_once(state_->hashed, [this] {
    for (const Elf64_Phdr& segment : state_->file.segments()) {
      const std::vector<char> bytes = state_->file.read<char>(segment.p_offset, segment.p_filesz);
      state_->content_hash += std::to_string(text::stable_hash({bytes.data(), bytes.size()}));
    }
  });
  return state_->content_hash;
}

PythonBuiltins ObjectFile::python_builtins() const {
  return is_python_interpreter(path()) || is_python_extension(path()) ? find_python_builtins(state_->file)
                                                                      : PythonBuiltins();
}

std::uint64_t ObjectFile::entry_point() const { return state_->file.header().e_entry; }

std::optional<std::uint64_t> ObjectFile::address_of_mapping(std::uint64_t file_offset) const {
  // A mapping starts at a page boundary. With lld that page also holds the end of the segment before, which
  // is loaded at another distance, so only executable segments may answer.
  const std::size_t page_size = arch::page_size();
  std::optional<std::uint64_t> address;
  for (const Elf64_Phdr& segment : state_->file.segments()) {
    if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
    const std::uint64_t first_page = segment.p_offset / page_size * page_size;
    if (file_offset < first_page || file_offset >= segment.p_offset + segment.p_filesz) continue;
    address = segment.p_vaddr - segment.p_offset + file_offset;
    if (file_offset == first_page) break;
  }
  return address;
}

SectionContent ObjectFile::section(std::string_view name) const {
  const ElfFile& file = state_->file;
  SectionContent content;
  if (const Elf64_Shdr* header = file.section(name))
    content = {header->sh_addr, file.read<std::byte>(header)};
  if (content.bytes.empty() && name == ".eh_frame_hdr") content = loaded_eh_frame_hdr(file);
  if (content.bytes.empty() && name == ".eh_frame") content = loaded_eh_frame(file);
  if (!content.bytes.empty()) return content;
  if (file.section(name) != nullptr && file.changed()) state_->section_lost_to_change = true;
  return {};
}

std::vector<std::byte> ObjectFile::debug_frame() const {
  const ElfFile& file = state_->file;
  std::vector<std::byte> bytes = read_debug_section(file, "frame");
  if (!bytes.empty() || DwarfImage::is_in(file)) return bytes;
  const DebugFileSearch search = find_debug_file_here(file, state_->path, state_->root);
  return search.file ? read_debug_section(*search.file, "frame") : bytes;
}

std::vector<StackRoot> ObjectFile::stack_roots() const { return find_stack_roots(state_->file); }

std::optional<SourceFrame> ObjectFile::callee_at(std::uint64_t address) const {
  const std::lock_guard lock(state_->naming);
  return state_->names().callee_at(address);
}

std::vector<SourceFrame> ObjectFile::describe(std::uint64_t address) const {
  const std::lock_guard lock(state_->naming);
  return state_->names().frames_at(address);
}

void ObjectFile::load_names() const {
  const std::lock_guard lock(state_->naming);
  state_->names().load_debug_info();
}

std::string ObjectFile::naming_problem() const {
  if (state_->section_lost_to_change) return changed_file_problem(state_->path);
  const std::lock_guard lock(state_->naming);
  return state_->loaded_names ? state_->loaded_names->problem() : std::string();
}

bool ObjectFile::loads(std::uint64_t address) const {
  return std::ranges::any_of(state_->file.segments(), [address](const Elf64_Phdr& segment) {
    return segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_memsz;
  });
}

std::vector<char> ObjectFile::bytes_at(std::uint64_t address, std::size_t size) const {
  for (const Elf64_Phdr& segment : state_->file.segments()) {
    if (segment.p_type == PT_LOAD && address - segment.p_vaddr < segment.p_filesz)
      return state_->file.read<char>(address - segment.p_vaddr + segment.p_offset, size);
  }
  return {};
}

std::optional<Variable> ObjectFile::variable_at(std::uint64_t address) const {
  const std::lock_guard lock(state_->naming);
  const SymbolTable& table = state_->names().symbols();
  for (const Elf64_Sym& symbol : table.symbols()) {
    if (ELF64_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF &&
        address - symbol.st_value < symbol.st_size)
      return Variable{text::readable_name(table.name_of(symbol)), symbol.st_size};
  }
  return std::nullopt;
}

std::optional<std::uint64_t> ObjectFile::address_of_symbol(std::string_view mangled_name) const {
  const std::lock_guard lock(state_->naming);
  return state_->names().symbols().address_of(mangled_name);
}

const std::vector<DefinedFunction>& ObjectFile::defined_functions() const {
  const std::lock_guard lock(state_->naming);
  auto& functions = state_->defined_functions;
  if (functions) return *functions;
  functions = state_->names().symbols().defined_functions(state_->names().may_have_merged_code());
  for (const auto& stub : state_->names().plt_stubs().ranges())
    functions->push_back({text::readable_name(stub.value) + "@plt"});
  return *functions;
}

const std::vector<std::string>& ObjectFile::inlined_functions() const {
  const std::lock_guard lock(state_->naming);
  if (!state_->inlined_functions) state_->inlined_functions = state_->names().inlined_functions();
  return *state_->inlined_functions;
}

bool ObjectFile::is_instrumented(const DefinedFunction& function) const {
  const std::lock_guard lock(state_->naming);
  return calls_entry_hook(state_->file, state_->names().symbols(), function);
}

bool ObjectFile::is_stripped() const {
  const std::lock_guard lock(state_->naming);
  return state_->names().symbols().is_stripped();
}

}  // namespace caseprof::symbols
