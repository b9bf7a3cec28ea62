#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace caseprof::wire {

// What the probe tells of the CPython in its process.
struct PythonState {
  std::atomic<std::uint64_t> version;  // stored last; zero unless the probe reads its frames
  std::uint64_t code_type;
  std::uint64_t runtime;  // which holds the GIL
  std::uint64_t runtime_size;
  std::atomic<std::uint64_t> oldest_thread;  // its state, from which the others' can be reached
  std::atomic<std::uint32_t> misses_calls;
};

// Tells a code object from any other that lies, or lay, at its address. No native function has this bit.
inline constexpr std::uint64_t python_key_bit = std::uint64_t{1} << 63;

struct PythonFrame {
  // An entry follows the frames that one run of the evaluator executes.
  enum Kind : std::uint32_t { function, entry };

  std::uint64_t code;  // its key; for an entry, an address in the evaluator's native frame
  // In bytes, into the code. For an entry of a stack that is sent as sites: the index of that native frame.
  std::int32_t position;
  Kind kind;
};

// Followed by its frames, from the innermost on.
struct PythonStack {
  static constexpr std::size_t largest = 4096;
  enum End : std::uint32_t { whole, too_deep, broken };

  std::uint32_t size;
  End end;
};

// EventKind::python_code. Followed by the three parts. A built-in function has only a name.
struct PythonCode {
  struct Part {
    std::uint32_t size;   // in bytes
    std::uint32_t width;  // of a character: 1, 2 or 4; zero for UTF-8
  };

  std::uint64_t key;
  std::int64_t first_line;
  Part name;
  Part file;
  Part line_table;
};

}  // namespace caseprof::wire
