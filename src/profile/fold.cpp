#include "profile/fold.hpp"

namespace caseprof::profile {
namespace {

// `folded` is indexed by frame.
Profile fold_frames(const Profile& profile, const std::vector<bool>& folded) {
  Profile result = profile.empty_copy();
  std::vector<std::optional<FunctionId>> functions(profile.functions().size());
  const auto push = [&](StackId caller, const Frame& frame, bool inlined) {
    std::optional<FunctionId>& function = functions[index_of(frame.function)];
    if (!function) function = result.intern(profile[frame.function]);
    return result.push(caller, result.intern(Frame{*function, frame.line, inlined}));
  };

  struct Kept {
    StackId stack = StackId::empty;
    bool ends_in_same_function = false;  // as the machine sees functions, so an inline frame may follow
  };
  std::vector<Kept> kept(1);
  for (const Stack& stack : std::span(profile.stacks()).subspan(1)) {
    const Frame& frame = profile[stack.frame];
    const Kept caller = kept[index_of(stack.caller)];
    const bool inlined = frame.inlined && caller.ends_in_same_function;
    kept.push_back(folded[index_of(stack.frame)] ? Kept{caller.stack, inlined}
                                                 : Kept{push(caller.stack, frame, inlined), true});
  }

  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const Sample& sample = profile.samples()[index];
    StackId stack = kept[index_of(sample.stack)].stack;
    if (stack == StackId::empty) {
      for (const FrameId frame : profile.frames_of(sample.stack))
        stack = push(stack, profile[frame], profile[frame].inlined);
    }
    result.add({stack, result.intern(profile[sample.thread])}, profile.values(index));
  }
  return result;
}

}  // namespace

Profile fold_into_callers(const Profile& profile, const std::function<bool(FunctionId)>& is_folded) {
  std::vector<bool> folded;
  for (const Frame& frame : profile.frames()) folded.push_back(is_folded(frame.function));
  return fold_frames(profile, folded);
}

Profile without_inlined_frames(const Profile& profile) {
  std::vector<bool> folded;
  for (const Frame& frame : profile.frames()) folded.push_back(frame.inlined);
  return fold_frames(profile, folded);
}

}  // namespace caseprof::profile
