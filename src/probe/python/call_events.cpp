#include "probe/python/call_events.hpp"

#include <string_view>
#include <tuple>
#include <utility>

#include "probe/link.hpp"
#include "probe/python/call_lane.hpp"
#include "probe/python/interpreter.hpp"
#include "probe/system_call.hpp"

namespace caseprof::probe::python {
namespace {

constinit bool are_calls_wanted = false;

void admit_missed_calls() {
  if (wire::Channel* linked = channel()) linked->python.misses_calls.store(1);
}

template <typename Field>
Field& field_of(const std::byte* object, std::size_t offset) {
  return *reinterpret_cast<Field*>(const_cast<std::byte*>(object) + offset);
}

bool is_main(const std::byte* thread) {
  return field_of<long>(thread, layout()->thread_id) == system_call(SYS_getpid);
}

// From 3.12 on, as one of the tools of sys.monitoring.
namespace monitoring {

template <void (*handle)(const Object*), std::ptrdiff_t argument>
Object* on_event(Object* /*self*/, Object* const* arguments, std::ptrdiff_t count) {
  if (count > argument) handle(arguments[argument]);
  return &_Py_NoneStruct;
}

constexpr int takes_array = 0x80;
constinit Method callbacks[] = {{"PY_START", on_event<enter_function, 0>, takes_array},
                                {"PY_RESUME", on_event<enter_function, 0>, takes_array},
                                {"PY_THROW", on_event<enter_function, 0>, takes_array},
                                {"PY_RETURN", on_event<leave_function, 0>, takes_array},
                                {"PY_YIELD", on_event<leave_function, 0>, takes_array},
                                {"PY_UNWIND", on_event<leave_function, 0>, takes_array},
                                {"CALL", on_event<enter_builtin, 2>, takes_array},
                                {"C_RETURN", on_event<leave_builtin, 2>, takes_array},
                                {"C_RAISE", on_event<leave_builtin, 2>, takes_array}};
constinit int tool = -1;

bool succeeds(Object* result) {
  result != nullptr ? Py_DecRef(result) : PyErr_Clear();
  return result != nullptr;
}

bool start(Object* module) {
  // The other ids are set aside for debuggers, coverage, profilers and optimizers.
  for (const int id : {4, 3}) {
    if (tool < 0 && succeeds(PyObject_CallMethod(module, "use_tool_id", "is", id, "caseprof"))) tool = id;
  }
  Object* events = tool >= 0 ? PyObject_GetAttrString(module, "events") : nullptr;
  long all = 0;
  bool is_registered = events != nullptr;
  for (Method& callback : callbacks) {
    Object* event = is_registered ? PyObject_GetAttrString(events, callback.name) : nullptr;
    if (event != nullptr) all |= PyLong_AsLong(event);
    is_registered = event != nullptr &&
                    succeeds(PyObject_CallMethod(module, "register_callback", "iNN", tool, event,
                                                 PyCMethod_New(&callback, nullptr, nullptr, nullptr)));
  }
  return succeeds(events) && is_registered &&
         succeeds(PyObject_CallMethod(module, "set_events", "il", tool, all));
}

void follow() {
  if (are_calls_wanted == (tool >= 0)) return;
  Object* pending[3] = {};
  PyErr_Fetch(&pending[0], &pending[1], &pending[2]);
  Object* module = PySys_GetObject("monitoring");
  if (are_calls_wanted && (module == nullptr || !start(module))) admit_missed_calls();
  if (!are_calls_wanted && module != nullptr) {
    succeeds(PyObject_CallMethod(module, "set_events", "ii", tool, 0));
    succeeds(PyObject_CallMethod(module, "free_tool_id", "i", std::exchange(tool, -1)));
  }
  PyErr_Restore(pending[0], pending[1], pending[2]);
}

}  // namespace monitoring

// Before that, as each thread's one profile function. It has no object, so sys.getprofile does not show it.
namespace profiling {

struct FrameObject {
  Object head;
  FrameObject* back;
  const std::byte* frame;
};
using Function = int (*)(Object* own, FrameObject* frame, int event, Object* argument);
enum Event : std::uint8_t { call = 0, function_return = 3, builtin_call, builtin_exception, builtin_return };

// The program's own, in the main thread, which ours calls in turn.
constinit const std::byte* chained_thread = nullptr;
constinit Function chained_function = nullptr;

int on_event(Object* own, FrameObject* frame, int event, Object* argument) {
  if (event == call || event == function_return) {
    (event == call ? enter_function : leave_function)(field_of<Object*>(frame->frame, layout()->code));
  } else {
    (event == builtin_call ? enter_builtin : leave_builtin)(argument);
  }
  const bool is_chained = chained_function != nullptr && chained_thread == PyGILState_GetThisThreadState();
  return is_chained ? chained_function(own, frame, event, argument) : 0;
}

// As PyEval_SetProfile does, but without its audit event, whose handlers could not run before a first frame.
void set_function(std::byte* thread, Function function) {
  constexpr std::uint8_t traces = 255;
  const std::size_t trace_function = layout()->profile_function + sizeof function;
  field_of<Function>(thread, layout()->profile_function) = function;
  const bool has_any = function != nullptr || field_of<Function>(thread, trace_function) != nullptr;
  field_of<std::uint8_t>(field_of<std::byte*>(thread, layout()->c_frame), 0) =
      has_any && field_of<int>(thread, layout()->tracing_depth) == 0 ? traces : 0;
}

void follow() {
  for (std::byte* thread = PyInterpreterState_ThreadHead(PyInterpreterState_Main()); thread != nullptr;
       thread = PyThreadState_Next(thread)) {
    const Function current = field_of<Function>(thread, layout()->profile_function);
    if (are_calls_wanted == (current == on_event)) continue;
    if (!are_calls_wanted) {
      set_function(thread, thread == chained_thread ? std::exchange(chained_function, nullptr) : nullptr);
    } else if (current != nullptr && !is_main(thread)) {
      admit_missed_calls();
    } else {
      if (current != nullptr || thread == chained_thread)
        std::tie(chained_thread, chained_function) = std::pair(thread, current);
      set_function(thread, on_event);
    }
  }
}

}  // namespace profiling

bool has_monitoring() { return layout()->profile_function == 0; }

void follow() { has_monitoring() ? monitoring::follow() : profiling::follow(); }

bool program_has_profile_function() {
  if (!has_monitoring()) return profiling::chained_function != nullptr;
  Object* getter = PySys_GetObject("getprofile");
  Object* function = getter != nullptr ? PyObject_CallMethod(getter, "__call__", nullptr) : nullptr;
  return !monitoring::succeeds(function) || function != &_Py_NoneStruct;
}

// Comes just before the program sets a profile function, which may take the place of ours. Only the main
// thread can be called back right after that.
int on_audit(const char* event, Object* /*arguments*/, void* /*unused*/) {
  if (!are_calls_wanted || std::string_view(event) != "sys.setprofile") return 0;
  const auto take_place_again = [](void* muted) {
    if (muted != nullptr) PyThreadState_LeaveTracing(static_cast<std::byte*>(muted));
    forget_call_paths();
    follow();
    return 0;
  };
  std::byte* const thread = PyGILState_GetThisThreadState();
  // Only because calls are counted would a first function hear of the return from sys.setprofile.
  const bool mutes = is_main(thread) && !program_has_profile_function();
  if (is_main(thread) && Py_AddPendingCall(take_place_again, mutes ? thread : nullptr) == 0) {
    if (mutes) PyThreadState_EnterTracing(thread);
  } else if (!has_monitoring()) {
    admit_missed_calls();
  }
  return 0;
}

}  // namespace

void follow_call_mode(wire::Channel* linked) {
  const bool were_wanted =
      std::exchange(are_calls_wanted, linked != nullptr && linked->calls.mode.load() != 0);
  if (linked != nullptr && are_calls_wanted) linked->calls.is_instrumented.store(1);
  if (are_calls_wanted != were_wanted) forget_call_paths();
  static constinit bool is_audited = false;
  if (!are_calls_wanted && !is_audited) return;
  if (!std::exchange(is_audited, true) && PySys_AddAuditHook(on_audit, nullptr) != 0) PyErr_Clear();
  follow();
}

}  // namespace caseprof::probe::python
