#include "own_process.hpp"

#include <fcntl.h>
#include <gelf.h>
#include <link.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <stdexcept>
#include <string_view>

namespace caseprof::unwind::testing {
namespace {

ModuleSections sections_of(Elf* elf) {
  GElf_Ehdr header;
  if (gelf_getehdr(elf, &header) == nullptr) throw std::runtime_error(elf_errmsg(-1));
  ModuleSections sections{.entry_point = header.e_entry};
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    const Elf64_Shdr& about = *elf64_getshdr(section);
    const std::string_view name = elf_strptr(elf, header.e_shstrndx, about.sh_name);
    const auto read = [&] {
      const auto* start = static_cast<const std::byte*>(elf_rawdata(section, nullptr)->d_buf);
      return SectionBytes{about.sh_addr, {start, start + about.sh_size}};
    };
    if (name == ".eh_frame") sections.eh_frame = read();
    if (name == ".eh_frame_hdr") sections.eh_frame_hdr = read();
    if (name.starts_with(".plt") || name == ".init" || name == ".fini") sections.stubs.push_back(read());
  }
  elf_end(elf);
  return sections;
}

ModuleSections sections_of(const dl_phdr_info& module) {
  elf_version(EV_CURRENT);
  if (module.dlpi_addr == getauxval(AT_SYSINFO_EHDR)) {
    auto* start = reinterpret_cast<char*>(module.dlpi_addr);
    const auto& header = *reinterpret_cast<const Elf64_Ehdr*>(start);
    std::vector<char> image(start, start + header.e_shoff + header.e_shnum * sizeof(Elf64_Shdr));
    return sections_of(elf_memory(image.data(), image.size()));
  }
  const int file = open(*module.dlpi_name != '\0' ? module.dlpi_name : "/proc/self/exe", O_RDONLY);
  ModuleSections sections = sections_of(elf_begin(file, ELF_C_READ_MMAP, nullptr));
  close(file);
  return sections;
}

}  // namespace

OwnModules::OwnModules() {
  std::vector<dl_phdr_info> modules;
  dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t, void* list) {
        static_cast<decltype(modules)*>(list)->push_back(*module);
        return 0;
      },
      &modules);
  std::sort(modules.begin(), modules.end(), [](auto& a, auto& b) { return a.dlpi_addr < b.dlpi_addr; });
  for (const dl_phdr_info& module : modules) {
    for (const Elf64_Phdr& segment : std::span(module.dlpi_phdr, module.dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      names.emplace_back(module.dlpi_name);
      sections.push_back(sections_of(module));
      const std::uint64_t start = module.dlpi_addr + segment.p_vaddr;
      ranges.push_back(
          {start, start + segment.p_memsz, module.dlpi_addr, &tables.emplace_back(sections.back())});
    }
  }
}

Snapshot take_snapshot() {
  ucontext_t context{};
  getcontext(&context);
  const Registers registers = registers_of(context);
  return {registers,
          {reinterpret_cast<const std::byte*>(registers[rsp]),
           reinterpret_cast<const std::byte*>(end_of_own_stack())}};
}

Registers registers_of(const ucontext_t& context) {
  constexpr std::array<int, register_count> slots{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                  REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                  REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  Registers registers;
  for (unsigned name = 0; name < register_count; ++name) {
    registers.set(static_cast<Register>(name), context.uc_mcontext.gregs[slots[name]]);
  }
  return registers;
}

std::uint64_t end_of_own_stack() {
  pthread_attr_t attributes;
  pthread_getattr_np(pthread_self(), &attributes);
  void* start = nullptr;
  std::size_t size = 0;
  pthread_attr_getstack(&attributes, &start, &size);
  pthread_attr_destroy(&attributes);
  return reinterpret_cast<std::uint64_t>(start) + size;
}

}  // namespace caseprof::unwind::testing
