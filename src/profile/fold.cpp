#include "profile/fold.hpp"

namespace caseprof::profile {

Profile fold_into_callers(const Profile& profile, const std::function<bool(const Function&)>& is_folded) {
  Profile result(profile.metrics());
  result.default_metric = profile.default_metric;
  result.period = profile.period;
  result.duration_ns = profile.duration_ns;
  result.iterations = profile.iterations;
  result.notes = profile.notes;
  std::vector<bool> folded;
  for (const Function& function : profile.functions()) folded.push_back(is_folded(function));
  const auto push = [&](StackId caller, const Frame& frame, bool inlined) {
    return result.push(caller,
                       result.intern(Frame{result.intern(profile[frame.function]), frame.line, inlined}));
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
    kept.push_back(folded[index_of(frame.function)] ? Kept{caller.stack, inlined}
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

}  // namespace caseprof::profile
