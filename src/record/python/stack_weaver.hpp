#pragma once

#include <tsl/robin_map.h>

#include <optional>
#include <span>
#include <vector>

#include "record/address_space.hpp"
#include "record/python/code_table.hpp"

namespace caseprof::record::python {

// A thread's Python frames, from the innermost on.
struct Frames {
  std::vector<wire::PythonFrame> all;
  wire::PythonStack::End end = wire::PythonStack::whole;

  // Takes a wire::PythonStack and its frames. False if they are malformed.
  bool take(Payload& payload);
  bool empty() const { return all.empty() && end == wire::PythonStack::whole; }
  // Gives each entry the index of its native frame.
  void place_in(const unwind::Walk& walk);
};

struct WovenStack {
  CallPath path{};
  unwind::WalkEnd end = unwind::WalkEnd::reached_root;
};

// Puts Python frames among native ones. The interpreter's frames that only lead from one call to the next are
// left out: they would triple a stack's depth, and split it by the interpreter's inner state.
class StackWeaver {
 public:
  explicit StackWeaver(CallTree& tree) : tree_(tree) {}

  // `natives` are from the leaf on. Those of the `hidden` module are left out.
  WovenStack weave(std::span<const CodeAddress> natives, unwind::WalkEnd end, const Frames& frames,
                   const CodeTable& codes, std::optional<ModuleId> hidden = {});
  WovenStack weave(const unwind::Walk& walk, const AddressSpace& space, Frames& frames,
                   const CodeTable& codes, std::optional<ModuleId> hidden = {});

 private:
  enum class Kind : std::uint8_t { interpreter, runtime, other };

  Kind kind_of(CodeAddress code);

  CallTree& tree_;
  tsl::robin_map<CodeAddress, Kind, profile::KeyHash> kinds_;
  ModuleId last_interpreter_{};
  std::vector<CodeAddress> natives_;
};

}  // namespace caseprof::record::python
