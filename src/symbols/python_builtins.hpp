#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

namespace caseprof::symbols {

class ElfFile;

// Each by the name of a file alone.
bool is_python_interpreter(std::string_view path);
bool is_python_extension(std::string_view path);
// The interpreter, or an extension of its standard library.
bool is_part_of_python(std::string_view path);

// The file of those of the standard library, which tells them from the interpreter's own functions.
inline constexpr std::string_view python_builtin_file = "<built-in>";

// As in "zlib.compress" and "list.sort", by the address of the native function.
using PythonBuiltins = std::unordered_map<std::uint64_t, std::string>;

// From the tables by which the file offers its functions to Python, which even a stripped file has.
PythonBuiltins find_python_builtins(const ElfFile& file);

}  // namespace caseprof::symbols
