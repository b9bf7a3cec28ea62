#include "analysis/own_code.hpp"

#include <optional>
#include <span>
#include <vector>

#include "analysis/roles.hpp"
#include "profile/call_graph.hpp"
#include "profile/fold.hpp"

namespace caseprof::analysis {
namespace {

using profile::FrameId;
using profile::index_of;
using profile::StackId;

constexpr std::string_view observer_frame = "[caseprof]";

// What a stack comes to.
struct Owned {
  StackId own = StackId::empty;  // in the view
  bool has_owner = false;        // false again once a framework has taken over
  bool is_observing = false;
  Role lead = Role::marker;  // the most telling of the frames since the last own one
  FrameId lead_frame{};
};

// Which frame best names a stack that has no owner.
int weight_of(Role role) {
  switch (role) {
    case Role::runner:
    case Role::framework:
      return 5;
    case Role::library:
      return 4;
    case Role::start:
      return 3;
    case Role::runtime:
    case Role::interpreter:
      return 2;
    case Role::kernel:
      return 1;
    default:
      return 0;
  }
}

bool is_builtin(const profile::Function& function, Role role) {
  return role == Role::runtime || role == Role::interpreter || role == Role::kernel || role == Role::start ||
         (role == Role::caseprof && function.name != observer_frame);
}

bool is_root_marker(std::string_view name) {
  return name == profile::truncated_frame || name == profile::unseen_holder_frame ||
         name == profile::other_process_frame;
}

profile::FunctionId function_at(const profile::Profile& profile, StackId stack) {
  return profile[profile[stack].frame].function;
}

void clear_calls(profile::Profile& profile, const std::function<bool(StackId)>& is_cleared) {
  const auto calls = profile.find_metric(profile::Counts::calls);
  std::vector<std::int64_t> change(profile.metrics().size());
  for (std::size_t index = 0; calls && index < profile.samples().size(); ++index) {
    const profile::Sample sample = profile.samples()[index];
    if (sample.stack == StackId::empty || !is_cleared(sample.stack)) continue;
    change[*calls] = -profile.values(index)[*calls];
    profile.add(sample, change);
  }
}

class OwnCode {
 public:
  OwnCode(const profile::Profile& whole, Waits waits)
      : whole_(whole),
        waits_(waits),
        roles_(roles_of(whole)),
        frames_(whole.frames().size()),
        owned_(whole.stacks().size()),
        view_(whole.empty_copy()) {}

  profile::Profile build() && {
    view_.reserve_stacks(owned_.size());
    for (std::size_t index = 1; index < owned_.size(); ++index) {
      const profile::Stack& stack = whole_.stacks()[index];
      owned_[index] = extended(owned_[index_of(stack.caller)], stack.frame, stack.caller == StackId::empty);
    }
    std::vector<std::optional<StackId>> ends(owned_.size());
    for (std::size_t index = 0; index < whole_.samples().size(); ++index) {
      const profile::Sample& sample = whole_.samples()[index];
      std::optional<StackId>& end = ends[index_of(sample.stack)];
      if (!end) end = end_of(sample.stack);
      view_.add({*end, view_.intern(whole_[sample.thread])}, whole_.values(index));
    }
    return std::move(view_);
  }

 private:
  Role role_of(FrameId frame) const { return roles_[index_of(whole_[frame].function)]; }

  StackId push(StackId caller, FrameId id) {
    std::optional<FrameId>& known = frames_[index_of(id)];
    const profile::Frame& frame = whole_[id];
    if (!known)
      known = view_.intern(profile::Frame{view_.intern(whole_[frame.function]), frame.line, frame.inlined});
    return view_.push(caller, *known);
  }

  Owned extended(Owned owned, FrameId frame, bool is_root) {
    const Role role = role_of(frame);
    if (is_own(role)) return {.own = push(owned.own, frame), .has_owner = true};
    // A lock's frame stands before the true root.
    if (role == Role::marker && (is_root || is_root_marker(whole_[whole_[frame].function].name)))
      return {.own = push(owned.own, frame)};
    if (role == Role::runner) owned.has_owner = false;
    // The allocator behind one of caseprof's hooks works for the program.
    if (role != Role::kernel && role != Role::wait) owned.is_observing = role == Role::caseprof;
    if (weight_of(role) > weight_of(owned.lead))
      std::tie(owned.lead, owned.lead_frame) = std::tie(role, frame);
    return owned;
  }

  StackId with_owner(const Owned& owned) {
    if (owned.has_owner || owned.lead == Role::marker) return owned.own;
    if (owned.lead == Role::runner || owned.lead == Role::framework)
      return view_.push(owned.own, framework_frame);
    if (owned.lead == Role::start) return view_.push(owned.own, start_and_exit_frame);
    if (owned.lead == Role::kernel) return view_.push(owned.own, profile::kernel_module);
    return push(owned.own, owned.lead_frame);
  }

  StackId end_of(StackId stack) {
    const Owned& owned = owned_[index_of(stack)];
    if (owned.is_observing) return view_.push(StackId::empty, observer_frame);
    const StackId owner = with_owner(owned);
    if (stack == StackId::empty) return owner;
    const FrameId leaf = whole_[stack].frame;
    if (owner == StackId::empty) return push(owner, leaf);
    if (waits_ == Waits::merged || role_of(leaf) != Role::wait) return owner;
    const profile::Frame waiting = view_[view_[owner].frame];
    profile::Function function = view_[waiting.function];
    function.name += ' ' + whole_[whole_[leaf].function].name;
    return view_.push(owner, view_.intern(profile::Frame{view_.intern(function), waiting.line}));
  }

  const profile::Profile& whole_;
  Waits waits_;
  std::vector<Role> roles_;
  std::vector<std::optional<FrameId>> frames_;  // in the view
  std::vector<Owned> owned_;                    // by stack
  profile::Profile view_;
};

}  // namespace

profile::Profile own_code_of(const profile::Profile& profile, Waits waits) {
  return OwnCode(profile, waits).build();
}

profile::Profile own_view_of(const profile::Profile& profile) {
  if (!profile.find_metric(profile::Counts::calls)) return own_code_of(profile, Waits::named);
  const std::vector<Role> roles = roles_of(profile);
  profile::Profile cleared = profile;
  clear_calls(cleared, [&](StackId stack) { return !is_own(roles[index_of(function_at(profile, stack))]); });
  return own_code_of(cleared, Waits::named);
}

bool is_incidental(std::string_view name) {
  return name == profile::unsampled_frame || name == observer_frame || name.ends_with("[runnable]");
}

bool is_builtin(const profile::Function& function) {
  profile::Profile alone(std::vector<profile::Metric>{});
  alone.intern(function);
  return is_builtin(function, roles_of(alone).front());
}

void clear_observers_calls(profile::Profile& profile) {
  const std::vector<Role> roles = roles_of(profile);
  const auto role_at = [&](StackId stack) {
    return stack == StackId::empty ? Role::marker : roles[index_of(function_at(profile, stack))];
  };
  clear_calls(profile, [&](StackId stack) {
    return role_at(role_at(stack) == Role::runtime ? profile[stack].caller : stack) == Role::caseprof;
  });
}

profile::Profile without_builtins(profile::Profile profile) {
  const std::vector<Role> roles = roles_of(profile);
  const auto is_folded = [&](profile::FunctionId id) { return is_builtin(profile[id], roles[index_of(id)]); };
  clear_calls(profile, [&](StackId stack) { return is_folded(function_at(profile, stack)); });
  profile::Profile folded = profile::fold_into_callers(profile, is_folded);
  folded.notes.emplace_back(
      "Frames of the kernel, the interpreter and the C and C++ libraries are folded into their callers.");
  return folded;
}

}  // namespace caseprof::analysis
