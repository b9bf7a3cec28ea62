#include "probe/python/interpreter.hpp"

#include <dlfcn.h>
#include <elf.h>

#include "probe/late_hooks.hpp"
#include "probe/link.hpp"
#include "probe/python/allocators.hpp"
#include "probe/python/call_events.hpp"
#include "probe/python/frames.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe::python {
namespace {

constinit std::uint64_t runtime_size = 0;
constinit ArenaAllocator own_arenas{};

void follow_recorder_with_gil() {
  wire::Channel* linked = channel();
  if (linked != nullptr) {
    std::byte* oldest = PyInterpreterState_ThreadHead(PyInterpreterState_Main());
    while (oldest != nullptr && PyThreadState_Next(oldest) != nullptr) oldest = PyThreadState_Next(oldest);
    linked->python.oldest_thread.store(as_word(oldest));
    if (linked->heap.mode.load() != 0) hook_allocators();
  }
  follow_call_mode(linked);
}

// A thread asks for this memory just before its first frame, so no code of the program's has to call us.
void* allocate_arena(void* /*context*/, std::size_t size) {
  constexpr std::size_t smallest_object_arena = 256 << 10;
  if (size < smallest_object_arena && is_before_first_frame()) follow_recorder_with_gil();
  return own_arenas.allocate(own_arenas.context, size);
}

void release_arena(void* /*context*/, void* block, std::size_t size) {
  own_arenas.release(own_arenas.context, block, size);
}

// Before the other constructors, which may join the recorder.
[[gnu::constructor(101)]] void measure_runtime() {
  Dl_info found{};
  void* symbol = nullptr;
  if (layout() != nullptr && ::dladdr1(&_PyRuntime, &found, &symbol, RTLD_DL_SYMENT) != 0 &&
      symbol != nullptr)
    runtime_size = static_cast<const Elf64_Sym*>(symbol)->st_size;
}

void hook_arenas() {
  if (own_arenas.allocate != nullptr) return;
  PyObject_GetArenaAllocator(&own_arenas);
  ArenaAllocator hooked{nullptr, allocate_arena, release_arena};
  PyObject_SetArenaAllocator(&hooked);
}

[[gnu::constructor]] void meet_interpreter() {
  wire::Channel* linked = layout() != nullptr ? channel() : nullptr;
  if (linked == nullptr) return;
  announce(*linked);
  if (Py_IsInitialized() != 0) return;
  hook_arenas();
  if (linked->heap.mode.load() != 0) hook_allocators();
}

}  // namespace

void announce(wire::Channel& linked) {
  if (layout() == nullptr || !reserve_frame_memory()) return;
  wire::PythonState& state = linked.python;
  state.code_type = as_word(&PyCode_Type);
  state.runtime = as_word(&_PyRuntime);
  state.runtime_size = runtime_size;
  if (state.oldest_thread.load() == 0) state.oldest_thread.store(as_word(PyGILState_GetThisThreadState()));
  state.version.store(Py_Version);
}

void follow_recorder() {
  if (Py_IsInitialized == nullptr) return;
  const int saved_errno = errno;
  hook_loaded_objects();
  if (layout() != nullptr && Py_IsInitialized() != 0 && PyGILState_GetThisThreadState() != nullptr &&
      PyGILState_Check() != 0) {
    hook_arenas();
    follow_recorder_with_gil();
  }
  errno = saved_errno;
}

}  // namespace caseprof::probe::python
