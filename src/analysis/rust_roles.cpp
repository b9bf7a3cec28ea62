#include "analysis/rust_roles.hpp"

#include <algorithm>
#include <array>

#include "analysis/names.hpp"
#include "suites/frames.hpp"

namespace caseprof::analysis {
namespace {

constexpr std::array standard_scopes{
    "std::",          "core::",    "alloc::", "hashbrown::", "compiler_builtins::",
    "panic_unwind::", "__rustc::", "__rust",  "__rdl_",      "rust_panic"};
// As rustup, Debian and cargo lay them out.
constexpr std::array library_folders{
    "/rustc/",         "/rustc-",        "/rust/deps/",         "/rustlib/src/",
    "cargo/registry/", "/registry/src/", "cargo/git/checkouts/"};
constexpr std::array standard_folders{"library/std/", "library/core/", "library/alloc/", "library/test/"};

bool holds_any(std::string_view text, const auto& parts) {
  return std::ranges::any_of(parts, [text](std::string_view part) { return text.find(part) != text.npos; });
}

bool begins_with_any(std::string_view text, const auto& starts) {
  return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

// A function of C++ has parameters.
bool may_be_rust(std::string_view name) {
  return (name.find("::") != name.npos || name.starts_with("__r") || name.starts_with("rust_")) &&
         !name.ends_with(')') && !name.ends_with(" const") && !name.ends_with('&') && !name.ends_with("@plt");
}

}  // namespace

bool shows_rust(const profile::Function& function) {
  constexpr std::array telling_scopes{"std::rt::",
                                      "std::sys::",
                                      "std::sys_common::",
                                      "std::panicking::",
                                      "core::ops::function::",
                                      "core::ptr::drop_in_place",
                                      "<core::",
                                      "<alloc::"};
  return function.file.ends_with(".rs") || begins_with_any(function.name, telling_scopes);
}

std::optional<Role> role_of_rust(const profile::Function& function, bool module_has_rust) {
  const std::string& file = function.file;
  if (file.empty() ? !module_has_rust || !may_be_rust(function.name) : !file.ends_with(".rs"))
    return std::nullopt;
  if (!file.empty() && !holds_any(file, library_folders) && !begins_with_any(file, standard_folders))
    return Role::own;
  // Shortening is slow, and few names need it.
  const std::string name = function.name.starts_with('<') ? bare_name(function.name) : function.name;
  for (const suites::FrameworkFrames& framework : suites::framework_frames()) {
    if (framework.is_of_rust && !framework.runner.empty() && name.starts_with(framework.runner))
      return Role::runner;
  }
  for (const suites::FrameworkFrames& framework : suites::framework_frames()) {
    const std::string_view sign = file.empty() ? framework.scope : framework.source;
    if (framework.is_of_rust && !sign.empty() &&
        (file.empty() ? name.starts_with(sign) : file.find(sign) != file.npos))
      return Role::framework;
  }
  // Such a function of the user's is an `impl` for a library's type.
  const bool has_own_trait = function.name.starts_with('<') && function.name.find(" as ") != name.npos &&
                             !holds_any(function.name, std::array{" as core::", " as alloc::", " as std::"});
  return !file.empty() || (begins_with_any(name, standard_scopes) && !has_own_trait) ? Role::library
                                                                                     : Role::own;
}

}  // namespace caseprof::analysis
