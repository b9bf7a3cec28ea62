#pragma once

#include <elf.h>
#include <fcntl.h>

#include <algorithm>
#include <string_view>

#include "probe/system_call.hpp"

namespace caseprof::probe {

inline bool has_musl_loader(long file, const Elf64_Ehdr& header) {
  for (std::size_t index = 0; index < header.e_phnum; ++index) {
    Elf64_Phdr segment{};
    system_call(SYS_pread64, file, &segment, sizeof segment, header.e_phoff + index * sizeof segment);
    if (segment.p_type != PT_INTERP) continue;
    char loader[256] = {};
    system_call(SYS_pread64, file, &loader[0], sizeof loader - 1, segment.p_offset);
    return std::string_view(loader).find("ld-musl") != std::string_view::npos;
  }
  return false;
}

// Whether the program's loader would complain of a preloaded library of ours: it is 32-bit, for another
// processor or for musl, or is a script for such a program.
inline bool is_foreign_program(long file) {
  constexpr int most_interpreters = 4;
  bool is_foreign = false;
  for (int depth = 0; depth <= most_interpreters && file >= 0; ++depth) {
    union {
      char text[256];
      Elf64_Ehdr elf;
    } start{};
    system_call(SYS_pread64, file, &start, sizeof start - 1, 0);
    const std::string_view text(start.text, sizeof start - 1);
    long interpreter = -1;
    if (text.starts_with(ELFMAG)) {
      is_foreign = start.elf.e_ident[EI_CLASS] != ELFCLASS64 || start.elf.e_machine != arch::elf_machine ||
                   has_musl_loader(file, start.elf);
    } else if (text.starts_with("#!") && depth < most_interpreters) {
      const std::size_t first = std::min(text.find_first_not_of(" \t", 2), text.size());
      start.text[std::min(text.find_first_of(" \t\n", first), text.size())] = '\0';
      interpreter = system_call(SYS_openat, AT_FDCWD, start.text + first, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    }
    if (depth > 0) system_call(SYS_close, file);
    file = interpreter;
  }
  return is_foreign;
}

inline bool is_foreign_program(int folder, const char* path) {
  if (*path == '\0') return is_foreign_program(folder);
  const long file = system_call(SYS_openat, folder, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
  const bool is_foreign = is_foreign_program(file);
  if (file >= 0) system_call(SYS_close, file);
  return is_foreign;
}

}  // namespace caseprof::probe
