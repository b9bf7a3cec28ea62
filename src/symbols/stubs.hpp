#pragma once

#include <string>

#include "symbols/defined_function.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/range_index.hpp"
#include "symbols/symbol_table.hpp"

// Code that has no symbol, but whose name can be read from a jump.
namespace caseprof::symbols {

// Each PLT stub, with the mangled name of the function it leads to.
RangeIndex<std::string> find_plt_stubs(const ElfFile& file, const SymbolTable& symbols);

// Many of the vdso's exported functions only jump to a body that has no symbol. These are those bodies.
RangeIndex<std::string> find_vdso_bodies(const ElfFile& file, const SymbolTable& symbols);

// Whether the function was built with -finstrument-functions, so that it hands its own address to the entry
// hook.
bool calls_entry_hook(const ElfFile& file, const SymbolTable& symbols, const DefinedFunction& function);

}  // namespace caseprof::symbols
