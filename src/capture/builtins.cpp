#include "capture/builtins.hpp"

#include <algorithm>
#include <array>

#include "formats/short_names.hpp"

#include "profile/fold.hpp"

namespace caseprof::capture {
namespace {

constexpr auto builtin_modules = std::to_array<std::string_view>({
    profile::kernel_module,
    "[vdso]",
    "ld-linux",
    "ld-musl",
    "libc.so",
    "libm.so",
    "libmvec.so",
    "libpthread.so",
    "libdl.so",
    "librt.so",
    "libgcc_s.so",
    "libstdc++.so",
    "libc++.so",
    "libc++abi.so",
    "libunwind.so",
    "libcaseprof.so",
});

// "std::string parse<int>()" starts with its return type, which a space ends.
bool is_in_standard_namespace(const std::string& spelling) {
  return (spelling.starts_with("std::") || spelling.starts_with("__gnu_cxx::")) &&
         (spelling.find(' ') == std::string::npos || spelling.find(' ') > spelling.find("::operator"));
}

}  // namespace

bool is_builtin(const profile::Function& function) {
  const std::string_view module = std::string_view(function.module).substr(function.module.rfind('/') + 1);
  return std::ranges::any_of(builtin_modules,
                             [module](std::string_view name) { return module.starts_with(name); }) ||
         function.name.ends_with("@plt") || function.file.find("/include/c++/") != std::string::npos ||
         std::ranges::any_of(formats::spellings_of(function.name), is_in_standard_namespace);
}

profile::Profile without_builtins(const profile::Profile& profile) {
  profile::Profile folded = profile::fold_into_callers(profile, is_builtin);
  folded.notes.emplace_back(
      "Frames of the kernel and the C and C++ libraries are folded into their callers.");
  return folded;
}

}  // namespace caseprof::capture
