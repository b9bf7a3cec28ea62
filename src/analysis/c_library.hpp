#pragma once

#include <string>
#include <string_view>

// Knows the C library's and the kernel's functions by name alone, for a static program or an imported
// profile.
namespace caseprof::analysis {

// Allocators and the compiler's own helpers count too.
bool is_c_library_name(const std::string& name);

// Whether that function of the C library may call one of the program's.
bool calls_back(std::string_view name);

bool is_kernel_entry(std::string_view name);

}  // namespace caseprof::analysis
