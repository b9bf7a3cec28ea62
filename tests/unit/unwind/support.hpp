#pragma once

#include <dlfcn.h>

#include <csignal>
#include <stdexcept>
#include <string>
#include <vector>

#include "own_process.hpp"

namespace caseprof::unwind::testing {

using Addresses = std::vector<std::uint64_t>;

// One build of subject.c.
class Subject {
 public:
  explicit Subject(const std::string& build)
      : handle_(dlopen((SUBJECT_FOLDER "/" + build + ".so").c_str(), RTLD_LAZY)) {
    if (handle_ == nullptr) throw std::runtime_error(dlerror());
  }
  Subject(const Subject&) = delete;
  ~Subject() { dlclose(handle_); }

  template <typename Function = void()>
  Function* find(const char* name) const {
    return reinterpret_cast<Function*>(dlsym(handle_, name));
  }
  void recurse(int depth, void (*at_bottom)()) const {
    find<void(int, void (*)())>("recurse")(depth, at_bottom);
  }

 private:
  void* handle_;
};

// The C library's own function, past the wrapper that a sanitizer links into the program.
template <typename Function>
Function* from_libc(const char* name) {
  return reinterpret_cast<Function*>(dlsym(RTLD_NEXT, name));
}

// Where callbacks without arguments leave their stack.
inline Snapshot captured;
inline void capture() { captured = take_snapshot(); }

inline void capture_in_signal_handler() {
  const auto previous = std::signal(SIGUSR1, [](int) { capture(); });
  std::raise(SIGUSR1);
  std::signal(SIGUSR1, previous);
}

inline Walk walk_of(ModuleMap modules, const Snapshot& snapshot) {
  RuleCache cache;
  Walk walk;
  unwind(modules, snapshot.registers, snapshot.stack(), cache, walk);
  return walk;
}

inline Addresses addresses_of(const Walk& walk) {
  Addresses addresses;
  for (const WalkedFrame& frame : walk.frames) addresses.push_back(frame.address);
  return addresses;
}

}  // namespace caseprof::unwind::testing
