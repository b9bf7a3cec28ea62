#include "analysis/roles.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <set>
#include <span>
#include <unordered_map>

#include "analysis/c_library.hpp"
#include "analysis/names.hpp"
#include "analysis/rust_roles.hpp"
#include "profile/memo.hpp"
#include "suites/frames.hpp"
#include "symbols/python_builtins.hpp"
#include "text/short_names.hpp"

namespace caseprof::analysis {
namespace {

using profile::Function;
using profile::index_of;

constexpr std::array runtime_modules{
    "[vdso]",       "ld-linux",      "ld-musl",     "libc.so",     "libc-2.",     "libm.so",      "libm-2.",
    "libmvec.so",   "libpthread.so", "libdl.so",    "librt.so",    "libgcc_s.so", "libstdc++.so", "libc++.so",
    "libc++abi.so", "libunwind.so",  "libjemalloc", "libtcmalloc", "libmimalloc"};
constexpr std::array start_functions{"_start",
                                     "_dl_start_user",
                                     "_dl_start",
                                     "clone",
                                     "clone3",
                                     "__clone",
                                     "__clone3",
                                     "__GI___clone",
                                     "__GI___clone3",
                                     "start_thread",
                                     "execute_native_thread_routine"};
constexpr std::array runtime_scopes{
    "std::", "__gnu_cxx::", "__cxxabiv1::", "__gthread_", "operator new", "operator delete"};
// Every other plain word in brackets is a wait.
constexpr auto markers = std::to_array<std::string_view>(
    {profile::truncated_frame, profile::unsampled_frame, profile::no_stack_frame,
     profile::unseen_holder_frame, profile::other_process_frame, "[unknown]", "[unknown code]",
     "[generated code]", "[deeper calls]", "[signal]", "[unread native frames]", "[another program]"});

bool starts_with_any(std::string_view text, const auto& starts) {
  return std::ranges::any_of(starts, [text](std::string_view start) { return text.starts_with(start); });
}

bool holds(std::string_view text, std::string_view part) { return text.find(part) != text.npos; }

// Nameless code is called after its file: "libc.so.6+0x1d0", "[libc.so.6]" or "[nameless code in libc.so.6]".
std::string_view module_name(const Function& function) {
  std::string_view name = function.module;
  if (!name.empty()) return name.substr(name.rfind('/') + 1);
  name = function.name;
  if (name.starts_with('[')) return name == "[vdso]" ? name : name.substr(name.find_last_of("[ ") + 1);
  return holds(name, "+0x") ? name : "";
}

bool is_installed_for_python(std::string_view path) {
  return holds(path, "/site-packages/") || holds(path, "/dist-packages/");
}

Role role_of_python(std::string_view file) {
  if (file.empty()) return Role::runtime;
  if (holds(file, "/caseprof/_") || holds(file, "/pytest_caseprof/") || holds(file, "/caseprof_session/"))
    return Role::caseprof;
  for (const suites::FrameworkFrames& framework : suites::framework_frames()) {
    if (!framework.is_of_rust && !framework.source.empty() && holds(file, framework.source))
      return framework.source_runs_cases ? Role::runner : Role::framework;
  }
  const bool is_generated =
      file.starts_with('<') && file != "<string>" && file != "<stdin>" && !file.starts_with("<doctest ");
  // Some projects install their tests.
  const std::string_view name = file.substr(file.rfind('/') + 1);
  if (name.starts_with("test_") || name.ends_with("_test.py") || name == "conftest.py") return Role::own;
  return is_installed_for_python(file) || holds(file, "/lib/python3") || holds(file, "/lib64/python3") ||
                 is_generated
             ? Role::library
             : Role::own;
}

std::optional<Role> role_by_module(const Function& function) {
  const std::string_view module = module_name(function);
  if (function.module == profile::kernel_module || module.starts_with("kernel.kallsyms")) return Role::kernel;
  if (module.starts_with("libcaseprof")) return Role::caseprof;
  if (starts_with_any(module, runtime_modules)) return Role::runtime;
  if (symbols::is_part_of_python(function.module)) return Role::interpreter;
  if (is_installed_for_python(function.module)) return Role::library;
  if (!holds(module, ".so")) return std::nullopt;
  for (const suites::FrameworkFrames& framework : suites::framework_frames()) {
    if (!framework.library.empty() && module.starts_with(framework.library)) return Role::framework;
  }
  if (starts_with_any(function.module, std::array{"/usr/lib", "/lib"})) return Role::library;
  return std::nullopt;
}

std::optional<Role> role_by_bare_name(const std::string& name) {
  if (name == "main") return Role::main;
  if (name.starts_with("__libc_start_") || std::ranges::count(start_functions, name) > 0) return Role::start;
  if (starts_with_any(name, runtime_scopes) || name.ends_with("@plt")) return Role::runtime;
  for (const suites::FrameworkFrames& framework : suites::framework_frames()) {
    if (framework.is_of_rust) continue;
    if (!name.empty() && name == framework.runner) return Role::runner;
    if (!framework.scope.empty() && name.starts_with(framework.scope)) return Role::framework;
  }
  return std::nullopt;
}

// Shortening is slow, and the cases of a suite share most names.
std::optional<Role> role_by_name(const std::string& name) {
  constexpr std::size_t most_remembered = 20'000;
  thread_local std::unordered_map<std::string, std::optional<Role>> known;
  // Only a template's name may start with a return type.
  if (const std::size_t group = name.find_first_of("(<");
      group == std::string::npos ||
      (group > 0 && name.find('<') == std::string::npos && name.find(')') + 1 == name.size()))
    return role_by_bare_name(name.substr(0, group));
  if (known.size() > most_remembered) known.clear();
  const auto [entry, is_new] = known.try_emplace(name);
  if (is_new) entry->second = role_by_bare_name(bare_name(name));
  return entry->second;
}

std::optional<Role> role_by_file(std::string_view file) {
  if (holds(file, "/include/c++/") || holds(file, "/sysdeps/") || holds(file, "/lib/gcc/"))
    return Role::runtime;
  if (holds(file, "/include/caseprof/")) return Role::caseprof;
  if (!file.starts_with("/usr/include/")) return std::nullopt;
  const bool is_c_header =
      std::ranges::count(file, '/') == 3 || holds(file, "/bits/") || holds(file, "/sys/");
  return is_c_header ? Role::runtime : Role::library;
}

std::optional<Role> role_of_bracketed(const Function& function) {
  const std::string& name = function.name;
  if (!name.starts_with('[') || name.starts_with("[nameless ")) return std::nullopt;
  if (name == "[caseprof]") return Role::caseprof;
  if (name == "[GIL]") return Role::wait;
  const bool is_plain =
      name.find_first_not_of("[]_ abcdefghijklmnopqrstuvwxyz0123456789") == std::string::npos;
  return is_plain && function.module.empty() && std::ranges::count(markers, name) == 0 ? Role::wait
                                                                                       : Role::marker;
}

// What the whole profile tells of its modules: which may hold a C library under another file's name.
class StaticModules {
 public:
  explicit StaticModules(const profile::Profile& profile) {
    for (const Function& function : profile.functions()) {
      if (module_name(function).starts_with("libc.so")) has_shared_library_ = true;
      if (shows_rust(function)) with_rust_.insert(function.module);
      if (function.name.starts_with("__libc_start_")) with_start_.insert(function.module);
      if (const std::size_t folder = function.file.find("/lib/python3");
          function.module == profile::python_module && folder != std::string::npos)
        python_libraries_.insert(function.file.substr(0, folder) + "/lib/");
      if (const std::size_t folder = function.module.rfind("/bin/python"); folder != std::string::npos)
        python_libraries_.insert(function.module.substr(0, folder) + "/lib/");
    }
  }
  bool contains(const std::string& module) const {
    return module.empty() || !has_shared_library_ || with_start_.contains(module);
  }
  bool has_rust(const std::string& module) const { return with_rust_.contains(module); }
  // As in a conda environment.
  bool comes_with_python(const std::string& module) const {
    return starts_with_any(module, python_libraries_);
  }
  // All that a role depends on, beside the function itself.
  std::size_t kind_of(const std::string& module) const {
    return (contains(module) ? 1 : 0) + (has_rust(module) ? 2 : 0) + (comes_with_python(module) ? 4 : 0);
  }
  static constexpr std::size_t kind_count = 8;

 private:
  std::set<std::string> python_libraries_;
  bool has_shared_library_ = false;
  std::set<std::string_view> with_start_;
  std::set<std::string_view> with_rust_;
};

Role role_of(const Function& function, const StaticModules& static_modules) {
  if (function.module == profile::python_module) return role_of_python(function.file);
  if (function.file == symbols::python_builtin_file) return Role::runtime;
  if (const auto alternatives = text::alternatives_of(function.name); alternatives.size() > 1) {
    // The file is that of any one of them.
    Role role = Role::own;
    for (const std::string_view name : alternatives) {
      role = role_of({std::string(name), "", function.module}, static_modules);
      if (is_own(role)) break;
    }
    return role;
  }
  std::optional<Role> by_module = role_by_module(function);
  if (const auto role = role_of_rust(function, static_modules.has_rust(function.module)))
    return *role == Role::own ? by_module.value_or(*role) : *role;
  if (function.name.starts_with("runtime.") &&
      function.name.find_first_of(":< ") == std::string::npos)  // Go's
    return function.name == "runtime.main" || function.name.starts_with("runtime.goexit") ? Role::start
                                                                                          : Role::runtime;
  if (!by_module && static_modules.comes_with_python(function.module)) by_module = Role::library;
  if (by_module == Role::kernel || by_module == Role::caseprof) return *by_module;
  if (by_module == Role::interpreter) return function.name == "_start" ? Role::start : Role::interpreter;
  const std::optional<Role> by_file = role_by_file(function.file);
  std::optional<Role> by_name = role_by_name(function.name);
  // A program may have a clone() of its own.
  if (by_name == Role::start && !by_module && !by_file && !function.file.empty() &&
      !function.name.starts_with('_'))
    by_name.reset();
  for (const std::optional<Role> role : {by_name, by_module, by_file, role_of_bracketed(function)}) {
    if (role) return *role;
  }
  if (!function.file.empty()) return Role::own;
  if (is_kernel_entry(function.name)) return Role::kernel;
  return static_modules.contains(function.module) && is_c_library_name(function.name) ? Role::runtime
                                                                                      : Role::own;
}

// A function of unknown origin belongs to the kernel or the C library if nothing else ever calls it.
void settle_by_callers(const profile::Profile& profile, const StaticModules& static_modules,
                       std::vector<Role>& roles) {
  std::vector<bool> is_unknown(roles.size());
  std::vector<bool> is_closed(roles.size());  // calls only its own kind
  for (std::size_t index = 0; index < roles.size(); ++index) {
    const Function& function = profile.functions()[index];
    const bool is_plain = function.file.empty() && function.name.find_first_of("(:<") == std::string::npos &&
                          static_modules.contains(function.module);
    is_unknown[index] = is_plain && roles[index] == Role::own;
    is_closed[index] = roles[index] == Role::kernel ||
                       (is_plain && roles[index] == Role::runtime && !function.name.starts_with('[') &&
                        !holds(function.name, "+0x") && !calls_back(function.name));
  }
  if (std::ranges::count(is_unknown, true) == 0) return;

  const auto function_at = [&](profile::StackId stack) { return profile[profile[stack].frame].function; };
  std::vector<Role> within(profile.stacks().size(), Role::own);  // by stack
  std::vector<std::optional<Role>> settled(roles.size());
  for (std::size_t stack = 1; stack < within.size(); ++stack) {
    const profile::StackId caller = profile.stacks()[stack].caller;
    const profile::FunctionId function = function_at(static_cast<profile::StackId>(stack));
    const std::size_t index = index_of(function);
    if (is_closed[index]) within[stack] = roles[index];
    if (!is_unknown[index]) continue;
    if (caller != profile::StackId::empty && profile[function_at(caller)].module == profile[function].module)
      within[stack] = within[index_of(caller)];
    if (settled[index] != Role::own) settled[index] = within[stack];
  }
  for (std::size_t index = 0; index < roles.size(); ++index)
    roles[index] = settled[index].value_or(roles[index]);
}

}  // namespace

std::string_view name_of(Role role) {
  constexpr std::array names{"own",         "main",    "start",  "runner",   "framework", "runtime",
                             "interpreter", "library", "kernel", "caseprof", "wait",      "marker"};
  return names.at(static_cast<std::size_t>(role));
}

std::vector<Role> roles_of(const profile::Profile& profile) {
  const StaticModules static_modules(profile);
  std::vector<Role> roles;
  roles.reserve(profile.functions().size());
  thread_local std::array<profile::Memo<Function, Role, profile::KeyHash>, StaticModules::kind_count> known;
  for (const Function& function : profile.functions())
    roles.push_back(known.at(static_modules.kind_of(function.module)).get(function, [&] {
      return role_of(function, static_modules);
    }));
  settle_by_callers(profile, static_modules, roles);
  return roles;
}

}  // namespace caseprof::analysis
