#pragma once

#include <cstdint>

#include "symbols/elf_file.hpp"
#include "symbols/object_file.hpp"

// The unwind tables as the loader finds them: through segments, with no need for section headers.
namespace caseprof::symbols {

SectionContent loaded_eh_frame_hdr(const ElfFile& file);
SectionContent loaded_eh_frame(const ElfFile& file);

// Zero unless a function starts at `start`.
std::uint64_t function_size_from_eh_frame(const ElfFile& file, std::uint64_t start);

}  // namespace caseprof::symbols
