#include "probe/python/call_lane.hpp"

#include <pthread.h>
#include <sys/mman.h>

#include <cerrno>
#include <new>

#include "probe/calls/tree_writer.hpp"
#include "probe/python/frames.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe::python {
namespace {

// A frame's `function` is a key. Its `return_address` is the code or the method, or zero if that is unknown.
struct PythonLane {
  ShadowStack stack;
  TreeWriter writer;
  std::uint32_t path_epoch = 0;
};

// Not the lane itself: a library that is opened late has little room for such variables.
constinit thread_local PythonLane* python_lane = nullptr;
constinit std::uint32_t path_epoch = 1;

void release_python_lane(void* /*value*/) {
  python_lane->writer.restart(nullptr, 0, {}, false);
  python_lane->stack.release();
  system_call(SYS_munmap, std::exchange(python_lane, nullptr), sizeof(PythonLane));
}

[[gnu::noinline]] PythonLane* make_python_lane() {
  static constinit pthread_key_t key = 0;
  static constinit bool has_key = false;
  const long address = system_call(SYS_mmap, nullptr, sizeof(PythonLane), PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address < 0) return nullptr;
  python_lane = new (reinterpret_cast<void*>(address)) PythonLane;
  const int saved_errno = errno;
  has_key = has_key || ::pthread_key_create(&key, release_python_lane) == 0;
  if (has_key) ::pthread_setspecific(key, python_lane);
  errno = saved_errno;
  return python_lane;
}

[[gnu::noinline]] void take_path_from_frames(PythonLane& lane, wire::Channel& linked, bool is_entering) {
  const CapturedFrames captured(linked, WhenFull::wait);
  lane.stack.clear();
  for (std::size_t left = captured.frames().size(); left > (is_entering ? 1 : 0); --left) {
    const wire::PythonFrame& frame = captured.frames()[left - 1];
    if (frame.kind == wire::PythonFrame::function) lane.stack.push({frame.code});
  }
  lane.path_epoch = path_epoch;
  lane.writer.restart(&linked, TreeWriter::wanted_mode(&linked), lane.stack.frames(), false);
}

// Null while nothing counts. The time until now has been charged.
[[gnu::always_inline]] inline PythonLane* counting_lane(wire::Channel* linked, bool is_entering) {
  const std::uint64_t mode = TreeWriter::wanted_mode(linked);
  PythonLane* lane = python_lane;
  if (mode == 0) {
    if (lane != nullptr && lane->writer.mode() != 0) lane->writer.restart(nullptr, 0, {}, false);
    return nullptr;
  }
  if (lane == nullptr && (lane = make_python_lane()) == nullptr) {
    ++linked->calls.missed_calls;
    return nullptr;
  }
  if (mode != lane->writer.mode() || lane->path_epoch != path_epoch) [[unlikely]]
    take_path_from_frames(*lane, *linked, is_entering);
  if (lane->writer.has_tree()) lane->writer.charge_time();
  return lane;
}

void count_entered(PythonLane& lane, std::uint64_t key, const void* what) {
  if (!lane.stack.push({key, static_cast<std::uintptr_t>(as_word(what))})) return lane.writer.miss_call();
  lane.writer.count(lane.stack.frames());
}

void go_on_in_caller(PythonLane& lane) {
  lane.stack.pop();
  if (lane.writer.has_tree()) lane.writer.run(lane.stack.frames());
}

struct Builtin {
  Object head;
  const Method* method;
  Object* self;
  Object* module;
};
struct Descriptor {
  Object head;
  Type* owner;
  Object* name;
  Object* qualified_name;
  const Method* method;
};

const Method* method_of(const Object* callable) {
  if (callable->type == &PyMethodDescr_Type) return reinterpret_cast<const Descriptor*>(callable)->method;
  const bool is_builtin = callable->type == &PyCFunction_Type || callable->type == &PyCMethod_Type;
  return is_builtin ? reinterpret_cast<const Builtin*>(callable)->method : nullptr;
}

// As in "zlib.compress", "list.append" and "len".
std::string_view builtin_scope(const Object* callable) {
  if (callable->type == &PyMethodDescr_Type)
    return reinterpret_cast<const Descriptor*>(callable)->owner->name;
  const auto& [head, method, self, module] = *reinterpret_cast<const Builtin*>(callable);
  if (module != nullptr && module->type == &PyUnicode_Type) {
    const char* name = PyUnicode_AsUTF8(module);
    if (name == nullptr) PyErr_Clear();
    return name == nullptr || std::string_view(name) == "builtins" ? "" : name;
  }
  if (self == nullptr || self->type == &PyModule_Type) return "";
  return PyType_IsSubtype(self->type, &PyType_Type) != 0 ? reinterpret_cast<const Type*>(self)->name
                                                         : self->type->name;
}

}  // namespace

[[gnu::flatten]] void enter_function(const Object* code) {
  wire::Channel* linked = channel();
  if (PythonLane* lane = counting_lane(linked, true))
    count_entered(*lane, introduce_code(*linked, code), code);
}

[[gnu::flatten]] void leave_function(const Object* code) {
  PythonLane* lane = counting_lane(channel(), false);
  if (lane == nullptr) return;
  // A switch of greenlets changes the frames without an event.
  const auto frames = lane->stack.frames();
  if (frames.empty() || (frames.back().call.return_address != 0 &&
                         frames.back().call.return_address != static_cast<std::uintptr_t>(as_word(code))))
    take_path_from_frames(*lane, *channel(), false);
  go_on_in_caller(*lane);
}

void enter_builtin(const Object* callable) {
  const Method* method = method_of(callable);
  wire::Channel* linked = channel();
  PythonLane* lane = method != nullptr ? counting_lane(linked, false) : nullptr;
  if (lane == nullptr) return;
  const std::uint64_t key = as_word(method) * std::uint64_t{0x9e37'79b9'7f4a'7c15} | wire::python_key_bit;
  if (!is_introduced(key)) introduce_builtin(*linked, key, builtin_scope(callable), method->name);
  count_entered(*lane, key, method);
}

void leave_builtin(const Object* callable) {
  const Method* method = method_of(callable);
  PythonLane* lane = method != nullptr ? counting_lane(channel(), false) : nullptr;
  if (lane == nullptr || lane->stack.frames().empty()) return;
  if (lane->stack.frames().back().call.return_address == static_cast<std::uintptr_t>(as_word(method)))
    go_on_in_caller(*lane);
}

void forget_call_paths() { ++path_epoch; }

}  // namespace caseprof::probe::python
