#include "probe/guards/exec_hooks.hpp"

#include <spawn.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdarg>
#include <cstdio>
#include <cstdlib>

#include "probe/guards/foreign_program.hpp"
#include "probe/guards/host.hpp"
#include "probe/guards/next_calls.hpp"
#include "probe/variables.hpp"

namespace caseprof::probe {
namespace {

using wire::Hazard;

constexpr std::string_view preload_prefix = "LD_PRELOAD=";

constinit std::atomic<Hazard> lasting_hazard{Hazard::none};

std::string_view take_item(std::string_view& list, std::string_view separators) {
  const std::string_view item(list.data(), std::min(list.find_first_of(separators), list.size()));
  list.remove_prefix(std::min(item.size() + 1, list.size()));
  return item;
}

std::string_view file_name_of(std::string_view path) {
  path.remove_prefix(path.rfind('/') + 1);
  return path;
}

// Empty unless the variable is an LD_PRELOAD that has the library.
std::string_view own_item_of(std::string_view variable) {
  if (!variable.starts_with(preload_prefix)) return {};
  for (variable.remove_prefix(preload_prefix.size()); !variable.empty();) {
    const std::string_view item = take_item(variable, ": ");
    if (file_name_of(item).starts_with(host::library_name())) return item;
  }
  return {};
}

// Returns whether any item remains.
bool remove_own_items(char* variable) {
  for (std::string_view item; !(item = own_item_of(variable)).empty();) {
    char* to = variable + (item.data() - variable);
    const char* from = to + item.size();
    if (*from != '\0') {
      ++from;
    } else if (to != variable + preload_prefix.size()) {
      --to;
    }
    while ((*to++ = *from++) != '\0') {
    }
  }
  return variable[preload_prefix.size()] != '\0';
}

// The parts joined, as a C string on the caller's stack.
template <typename Use>
[[gnu::noinline]] bool with_path(std::string_view start, std::string_view end, Use use) {
  char* const path = static_cast<char*>(alloca(start.size() + end.size() + 2));
  char* next = std::ranges::copy(start, path).out;
  if (!start.empty() && !end.empty()) *next++ = '/';
  *std::ranges::copy(end, next).out = '\0';
  return use(path);
}

// Asks as the real user and without capabilities, which is what `exec` leaves of a launcher that drops its
// rights.
bool is_out_of_reach(std::string_view library) {
  return library.starts_with('/') && with_path(library, {}, [](const char* path) {
           const long result = system_call(SYS_faccessat, AT_FDCWD, path, R_OK);
           return result == -EACCES || result == -ENOENT || result == -ENOTDIR;
         });
}

bool is_foreign(const NewProgram& program) {
  const std::string_view name = program.path;
  if (!program.is_searched_for || name.find('/') != std::string_view::npos)
    return is_foreign_program(program.folder, program.path);
  const char* const variable = find_variable("PATH");
  bool found_foreign = false;
  const auto is_the_one = [&](const char* path) {
    if (system_call(SYS_faccessat, AT_FDCWD, path, X_OK) != 0) return false;
    found_foreign = is_foreign_program(AT_FDCWD, path);
    return true;
  };
  for (std::string_view folders = variable != nullptr ? variable : "/bin:/usr/bin"; !folders.empty();) {
    const std::string_view folder = take_item(folders, ":");
    if (folder.size() + name.size() < PATH_MAX && with_path(folder, name, is_the_one)) break;
  }
  return found_foreign;
}

Hazard hazard_for(const NewProgram& program, std::string_view library) {
  if (const Hazard lasting = lasting_hazard.load(); lasting != Hazard::none) return lasting;
  if (is_out_of_reach(library)) return Hazard::library_unreadable;
  rlimit room{RLIM_INFINITY, RLIM_INFINITY};
  system_call(SYS_prlimit64, 0, RLIMIT_AS, nullptr, &room);
  if (room.rlim_cur < wire::least_address_space) return Hazard::little_address_space;
  return is_foreign(program) ? Hazard::foreign_program : Hazard::none;
}

// These two hand libc's own `environ` to the shell.
void before_shell() {
  if (size_of_fit_environment({AT_FDCWD, "/bin/sh"}, environ, Hazard::none) != 0) leave_own_preload_list();
}

int execute(const char* path, char* const* arguments, char* const* environment) {
  return with_fit_environment({AT_FDCWD, path}, environment, [=](char* const* fit) {
    return call_next(Wrapper::execve, path, arguments, fit);
  });
}

int execute_in_own_environment(const char* path, char* const* arguments, bool is_searched_for) {
  return with_fit_environment({AT_FDCWD, path, is_searched_for}, environ, [=](char* const* fit) {
    if (fit == environ) return call_next(is_searched_for ? Wrapper::execvp : Wrapper::execv, path, arguments);
    return call_next(is_searched_for ? Wrapper::execvpe : Wrapper::execve, path, arguments, fit);
  });
}

// Leaves `rest` behind the null that ends the arguments.
template <typename Execute>
int with_listed_arguments(const char* first, std::va_list rest, Execute run) {
  std::va_list counted;
  va_copy(counted, rest);
  std::size_t count = 1;
  for (const char* word = first; word != nullptr; word = va_arg(counted, const char*)) ++count;
  va_end(counted);
  auto** const arguments = static_cast<char**>(alloca(count * sizeof(char*)));
  arguments[0] = const_cast<char*>(first);
  for (std::size_t index = 1; index < count; ++index) arguments[index] = va_arg(rest, char*);
  return run(arguments);
}

}  // namespace

void keep_out_of_new_programs(Hazard hazard) {
  if (host::borrows_memory()) {
    borrowers_hazard = hazard;
  } else {
    lasting_hazard.store(hazard);
  }
}

void leave_own_preload_list() {
  if (environ == nullptr) return;
  char** kept = environ;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    if (own_item_of(*entry).empty() || remove_own_items(*entry)) *kept++ = *entry;
  }
  *kept = nullptr;
}

std::size_t size_of_fit_environment(const NewProgram& program, char* const* environment, Hazard known) {
  if (environment == nullptr || program.path == nullptr) return 0;
  std::string_view library;
  std::size_t size = sizeof(char*);
  for (char* const* entry = environment; *entry != nullptr; ++entry) {
    size += sizeof(char*);
    if (const std::string_view item = **entry == 'L' ? own_item_of(*entry) : ""; !item.empty()) {
      library = item;
      size += std::string_view(*entry).size() + 1;
    }
  }
  if (library.empty()) return 0;
  const Hazard hazard = known != Hazard::none ? known : hazard_for(program, library);
  if (hazard == Hazard::none) return 0;
  host::report_left_out(hazard, file_name_of(program.path));
  return size;
}

char* const* write_fit_environment(char* const* environment, void* space) {
  std::size_t count = 0;
  while (environment[count] != nullptr) ++count;
  auto** const fit = static_cast<char**>(space);
  char* text = reinterpret_cast<char*>(fit + count + 1);
  char** next = fit;
  for (char* const* entry = environment; *entry != nullptr; ++entry) {
    if (own_item_of(*entry).empty()) {
      *next++ = *entry;
      continue;
    }
    char* const copy = text;
    text = std::ranges::copy(std::string_view(*entry), text).out;
    *text++ = '\0';
    if (remove_own_items(copy)) *next++ = copy;
  }
  *next = nullptr;
  return fit;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved ones
#pragma GCC visibility push(default)
extern "C" {

int execve(const char* path, char* const* arguments, char* const* environment) noexcept {
  return execute(path, arguments, environment);
}

int execv(const char* path, char* const* arguments) noexcept {
  return execute_in_own_environment(path, arguments, false);
}

int execvp(const char* name, char* const* arguments) noexcept {
  return execute_in_own_environment(name, arguments, true);
}

int execvpe(const char* name, char* const* arguments, char* const* environment) noexcept {
  return with_fit_environment({AT_FDCWD, name, true}, environment, [=](char* const* fit) {
    return call_next(Wrapper::execvpe, name, arguments, fit);
  });
}

int fexecve(int file, char* const* arguments, char* const* environment) noexcept {
  return with_fit_environment({file, ""}, environment, [=](char* const* fit) {
    return call_next(Wrapper::fexecve, file, arguments, fit);
  });
}

int execveat(int folder, const char* path, char* const* arguments, char* const* environment,
             int flags) noexcept {
  return with_fit_environment({folder, path}, environment, [=](char* const* fit) {
    return call_next(Wrapper::execveat, folder, path, arguments, fit, flags);
  });
}

int execl(const char* path, const char* first, ...) noexcept {
  std::va_list rest;
  va_start(rest, first);
  const int result = with_listed_arguments(
      first, rest, [=](char** arguments) { return execute_in_own_environment(path, arguments, false); });
  va_end(rest);
  return result;
}

int execlp(const char* name, const char* first, ...) noexcept {
  std::va_list rest;
  va_start(rest, first);
  const int result = with_listed_arguments(
      first, rest, [=](char** arguments) { return execute_in_own_environment(name, arguments, true); });
  va_end(rest);
  return result;
}

int execle(const char* path, const char* first, ...) noexcept {
  std::va_list rest;
  va_start(rest, first);
  const int result = with_listed_arguments(
      first, rest, [&](char** arguments) { return execute(path, arguments, va_arg(rest, char* const*)); });
  va_end(rest);
  return result;
}

int posix_spawn(pid_t* child, const char* path, const posix_spawn_file_actions_t* actions,
                const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return with_fit_environment({AT_FDCWD, path}, environment, [=](char* const* fit) {
    return call_next(Wrapper::posix_spawn, child, path, actions, attributes, arguments, fit);
  });
}

int posix_spawnp(pid_t* child, const char* name, const posix_spawn_file_actions_t* actions,
                 const posix_spawnattr_t* attributes, char* const* arguments, char* const* environment) {
  return with_fit_environment({AT_FDCWD, name, true}, environment, [=](char* const* fit) {
    return call_next(Wrapper::posix_spawnp, child, name, actions, attributes, arguments, fit);
  });
}

int system(const char* command) {
  before_shell();
  return call_next(Wrapper::system, command);
}

std::FILE* popen(const char* command, const char* mode) {
  before_shell();
  return call_next<std::FILE*>(Wrapper::popen, command, mode);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-inconsistent-declaration-parameter-name)

}  // namespace caseprof::probe
