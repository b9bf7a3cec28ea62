#pragma once

#include "probe/python/api.hpp"
#include "wire/channel.hpp"
#include "wire/python_layout.hpp"

// The CPython in this process, if it has one.
namespace caseprof::probe::python {

// Null unless its frames can be read. Async-signal-safe.
inline const wire::PythonLayout* layout() {
  return &Py_Version != nullptr && _Py_DecRefShared == nullptr ? wire::python_layout_of(Py_Version) : nullptr;
}

// For a new link. Async-signal-safe.
void announce(wire::Channel& linked);

// Puts in, or takes out, the hooks that the recorder now wants. Does nothing unless the thread holds the GIL.
void follow_recorder();

}  // namespace caseprof::probe::python
