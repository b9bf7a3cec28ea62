#include "record/python/stack_weaver.hpp"

#include <algorithm>

#include "symbols/python_builtins.hpp"

namespace caseprof::record::python {
namespace {

using unwind::WalkEnd;
using wire::PythonFrame;

constexpr std::string_view unread_python_frame = "[unread Python frames]";
constexpr std::string_view unread_native_frame = "[unread native frames]";

}  // namespace

bool Frames::take(Payload& payload) {
  const auto stack = payload.take<wire::PythonStack>();
  if (!stack || stack->size > wire::PythonStack::largest || stack->end > wire::PythonStack::broken)
    return false;
  end = stack->end;
  all.resize(stack->size);
  return std::ranges::all_of(all, [&payload](PythonFrame& frame) {
    const auto taken = payload.take<PythonFrame>();
    frame = taken.value_or(frame);
    return taken.has_value();
  });
}

void Frames::place_in(const unwind::Walk& walk) {
  std::size_t next = 1;
  for (PythonFrame& frame : all) {
    if (frame.kind != PythonFrame::entry) continue;
    while (next < walk.frames.size() && walk.frames[next].stack_pointer <= frame.code) ++next;
    frame.position = next < walk.frames.size() ? static_cast<std::int32_t>(next - 1) : -1;
  }
}

StackWeaver::Kind StackWeaver::kind_of(CodeAddress code) {
  const auto [known, is_new] = kinds_.try_emplace(code, Kind::other);
  if (!is_new) return known->second;
  const Module& module = tree_[code.module];
  const std::string_view file = std::string_view(module.path).substr(module.path.rfind('/') + 1);
  if (module.names && symbols::is_python_interpreter(file)) {
    if (module.names->python_name_at(code.address).empty()) known.value() = Kind::interpreter;
  }
  for (const char* start : {"libc.so", "libm.so", "libpthread.so", "[vdso]", "libcaseprof"}) {
    if (file.starts_with(start)) known.value() = Kind::runtime;
  }
  return known->second;
}

WovenStack StackWeaver::weave(std::span<const CodeAddress> natives, WalkEnd end, const Frames& frames,
                              const CodeTable& codes, std::optional<ModuleId> hidden) {
  const bool is_broken = frames.end == wire::PythonStack::broken ||
                         std::ranges::any_of(frames.all, [&](const PythonFrame& frame) {
                           return frame.kind != PythonFrame::entry && codes.find(frame.code) == nullptr;
                         });
  const bool has_python = !is_broken && !frames.all.empty();
  const bool is_whole =
      has_python ? frames.end == wire::PythonStack::whole : !is_broken && end == WalkEnd::reached_root;
  WovenStack woven{is_whole ? CallPath::empty : tree_.truncated_root(), is_whole ? WalkEnd::reached_root
                                                                        : frames.empty()
                                                                            ? end
                                                                            : WalkEnd::unread_interpreter};
  if (is_broken) woven.path = tree_.push(woven.path, unread_python_frame);

  // From here to the leaf, the interpreter's frames say what it is busy with.
  std::size_t working = 0;
  while (!frames.empty() && working < natives.size() && kind_of(natives[working]) != Kind::other) ++working;
  for (const CodeAddress& code : codes.is_of_python ? natives : std::span<const CodeAddress>()) {
    if (code.module != last_interpreter_ && kind_of(code) == Kind::interpreter)
      tree_.set_interpreted(last_interpreter_ = code.module);
  }
  std::size_t left = natives.size();
  const auto push_natives_until = [&](std::size_t index, std::size_t kept_below) {
    for (; left > index; --left) {
      const CodeAddress code = natives[left - 1];
      const bool is_plumbing =
          left > kept_below && left < natives.size() && kind_of(code) == Kind::interpreter;
      if (!is_plumbing && code.module != hidden) woven.path = tree_.push(woven.path, code);
    }
  };
  bool is_beyond_natives = end != WalkEnd::reached_root;
  for (std::size_t index = has_python ? frames.all.size() : 0; index-- > 0;) {
    const PythonFrame& frame = frames.all[index];
    if (frame.kind != PythonFrame::entry) {
      if (const CodeTable::Code& code = *codes.find(frame.code); !code.is_shim)
        woven.path = tree_.push(woven.path, code.at(frame.position));
    } else if (frame.position >= 0) {
      if (std::exchange(is_beyond_natives, false)) woven.path = tree_.push(woven.path, unread_native_frame);
      // Of a chain that was cut, the outer native frames would come too late.
      if (!is_whole && left == natives.size() && index + 1 < frames.all.size())
        left = std::min<std::size_t>(left, frame.position + 1);
      push_natives_until(frame.position, 0);
    }
  }
  if (has_python && is_beyond_natives) woven.path = tree_.push(woven.path, unread_native_frame);
  push_natives_until(0, frames.empty() ? natives.size() : working);
  return woven;
}

WovenStack StackWeaver::weave(const unwind::Walk& walk, const AddressSpace& space, Frames& frames,
                              const CodeTable& codes, std::optional<ModuleId> hidden) {
  frames.place_in(walk);
  natives_.resize(walk.frames.size());
  std::ranges::transform(walk.frames, natives_.begin(),
                         [&space](const unwind::WalkedFrame& frame) { return space.code_at(frame); });
  return weave(natives_, walk.end, frames, codes, hidden);
}

}  // namespace caseprof::record::python
