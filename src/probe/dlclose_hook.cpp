// Keeps the recorder from taking one library for another that had its addresses before. dlopen needs no hook,
// and must have none: it searches the RUNPATH of its caller.

#include <dlfcn.h>

#include "probe/messages.hpp"
#include "probe/next_functions.hpp"

namespace caseprof::probe {

extern "C" [[gnu::visibility("default")]] int dlclose(void* handle) noexcept {
  find_next_functions();
  const auto next = next_function<int, void*>(Hooked::dlclose);
  wire::Channel* linked = link_state.channel.load();
  if (linked == nullptr) return next(handle);

  const auto tell = [linked](wire::RequestKind kind) {
    if (linked->stacks.knows_code.load() != 0) Request(*linked, kind).ask();
  };
  tell(wire::RequestKind::unloading);
  ++linked->stacks.unloads;
  const int result = next(handle);
  // A destructor may have forked.
  if (link_state.channel.load() != linked) return result;
  tell(wire::RequestKind::unloaded);
  --linked->stacks.unloads;
  return result;
}

}  // namespace caseprof::probe
