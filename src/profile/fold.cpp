#include "profile/fold.hpp"

#include <algorithm>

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

std::vector<StackId> copy_stacks(const Profile& from, Profile& to, const Renaming& new_name) {
  std::vector<FunctionId> functions;
  for (const auto& [name, file, module] : from.functions())
    functions.push_back(to.intern(Function{new_name ? new_name(name) : name, file, module}));
  std::vector<StackId> stacks(from.stacks().size());
  for (std::size_t index = 1; index < stacks.size(); ++index) {
    const Stack& stack = from.stacks()[index];
    const Frame& frame = from[stack.frame];
    stacks[index] = to.push(stacks[index_of(stack.caller)],
                            to.intern(Frame{functions[index_of(frame.function)], frame.line, frame.inlined}));
  }
  return stacks;
}

Profile renamed(Profile profile, const Renaming& new_name) {
  const auto keeps_name = [&new_name](const Function& function) {
    return new_name(function.name) == function.name;
  };
  if (std::ranges::all_of(profile.functions(), keeps_name)) return profile;
  Profile result = profile.empty_copy();
  const std::vector<StackId> stacks = copy_stacks(profile, result, new_name);
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const Sample& sample = profile.samples()[index];
    result.add({stacks[index_of(sample.stack)], result.intern(profile[sample.thread])},
               profile.values(index));
  }
  return result;
}

}  // namespace caseprof::profile
