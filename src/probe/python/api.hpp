#pragma once

#include <cstddef>

// What the probe uses of CPython's C interface. Each is null in a process without it.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming,bugprone-dynamic-static-initializers)
namespace caseprof::probe::python {

struct Type;
struct Object {
  std::ptrdiff_t references;
  Type* type;
};
struct Type {
  Object head;
  std::ptrdiff_t size;
  const char* name;
};
struct Method {
  const char* name;
  Object* (*function)(Object* self, Object* const* arguments, std::ptrdiff_t count);
  int flags;
  const char* documentation;
};
struct Allocator {
  void* context;
  void* (*allocate)(void* context, std::size_t size);
  void* (*allocate_zeroed)(void* context, std::size_t count, std::size_t size);
  void* (*resize)(void* context, void* block, std::size_t size);
  void (*release)(void* context, void* block);
};
struct ArenaAllocator {
  void* context;
  void* (*allocate)(void* context, std::size_t size);
  void (*release)(void* context, void* block, std::size_t size);
};

#pragma GCC visibility push(default)
extern "C" {
[[gnu::weak]] extern const unsigned long Py_Version;
[[gnu::weak]] extern char _PyRuntime;
[[gnu::weak]] extern Object _Py_NoneStruct;
[[gnu::weak]] extern Type PyCFunction_Type, PyCMethod_Type, PyCode_Type, PyMethodDescr_Type, PyModule_Type,
    PyType_Type, PyUnicode_Type;
[[gnu::weak]] void _Py_DecRefShared(Object*);  // only in a build without the GIL

[[gnu::weak]] int Py_IsInitialized();
[[gnu::weak]] int PyGILState_Check();
[[gnu::weak]] std::byte* PyGILState_GetThisThreadState();
[[gnu::weak]] void* PyInterpreterState_Main();
[[gnu::weak]] std::byte* PyInterpreterState_ThreadHead(void* interpreter);
[[gnu::weak]] std::byte* PyThreadState_Next(std::byte* thread);
[[gnu::weak]] void PyThreadState_EnterTracing(std::byte* thread);
[[gnu::weak]] void PyThreadState_LeaveTracing(std::byte* thread);
[[gnu::weak]] void PyMem_GetAllocator(int domain, Allocator*);
[[gnu::weak]] void PyMem_SetAllocator(int domain, Allocator*);
[[gnu::weak]] void PyObject_GetArenaAllocator(ArenaAllocator*);
[[gnu::weak]] void PyObject_SetArenaAllocator(ArenaAllocator*);
[[gnu::weak]] int PySys_AddAuditHook(int (*hook)(const char* event, Object* arguments, void*),
                                     void* argument);
[[gnu::weak]] int Py_AddPendingCall(int (*function)(void*), void* argument);
[[gnu::weak]] Object* PySys_GetObject(const char* name);
[[gnu::weak]] Object* PyObject_GetAttrString(Object*, const char* name);
[[gnu::weak]] Object* PyObject_CallMethod(Object*, const char* name, const char* format, ...);
[[gnu::weak]] Object* PyCMethod_New(Method*, Object* self, Object* module, Type* owner);
[[gnu::weak]] long PyLong_AsLong(Object*);
[[gnu::weak]] const char* PyUnicode_AsUTF8(Object*);
[[gnu::weak]] int PyType_IsSubtype(Type*, Type* base);
[[gnu::weak]] void Py_DecRef(Object*);
[[gnu::weak]] void PyErr_Fetch(Object** type, Object** value, Object** traceback);
[[gnu::weak]] void PyErr_Restore(Object* type, Object* value, Object* traceback);
[[gnu::weak]] void PyErr_Clear();
}
#pragma GCC visibility pop

}  // namespace caseprof::probe::python
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming,bugprone-dynamic-static-initializers)
