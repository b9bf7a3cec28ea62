#include "profilers/locks/lock_totals.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

#include "analysis/names.hpp"
#include "analysis/roles.hpp"
#include "formats/sample_types.hpp"
#include "record/stack_namer.hpp"

namespace caseprof::profilers {
namespace {

using analysis::Role;
using profile::StackId;

// Most projects have a mutex and a guard of their own, which would otherwise hold every lock.
bool wraps_a_lock(const std::string& function) {
  static const RE2 wrapper(
      R"(.*(Mutex|Lock|Locker|Guard|CondVar|Cond|Condition|ConditionVariable|(\b|_)(mutex|lock|locker|lock_guard|condition_variable))(Base|Impl|_t)?::[^:]*)"
      R"(|(.*::)?(try_|un)?lock|(?i:.*(mutex|rwlock|spin)_?(try|un|rd|wr|timed)*_?lock|.*cond_?(timed)?_?wait))",
      RE2::Latin1);
  return RE2::FullMatch(analysis::bare_name(function), wrapper);
}

// Names stacks that end in a call of a locking function.
class LockNamer {
 public:
  LockNamer(record::Recording& recording, const std::vector<record::CallPath>& paths)
      : recording_(recording) {
    record::StackNamer namer(recording.tree(), named_, paths.size());
    for (const record::CallPath path : paths) stacks_[path] = namer.name(path);
    problems = namer.warnings();
    const std::vector<Role> roles = analysis::roles_of(named_);
    for (std::size_t index = 0; index < roles.size(); ++index) {
      is_plumbing_.push_back(roles[index] == Role::runtime || roles[index] == Role::caseprof ||
                             wraps_a_lock(named_.functions()[index].name));
    }
  }

  const profile::Profile& named() const { return named_; }

  // Up to the function that the lock is for.
  StackId stack_of(record::CallPath path) const {
    for (StackId stack = stacks_.at(path); stack != StackId::empty; stack = named_[stack].caller) {
      const profile::FunctionId function = named_[named_[stack].frame].function;
      if (named_[function].name == profile::truncated_frame) break;
      if (!is_plumbing_[profile::index_of(function)]) return stack;
    }
    return stacks_.at(path);
  }

  std::string place_of(StackId stack) const {
    if (stack == StackId::empty) return std::string(profile::no_stack_frame);
    const profile::Frame& frame = named_[named_[stack].frame];
    const profile::Function& function = named_[frame.function];
    const std::string name = analysis::bare_name(function.name);
    return frame.line == 0 ? name
                           : fmt::format("{} ({}:{})", name,
                                         function.file.substr(function.file.rfind('/') + 1), frame.line);
  }

  std::string name_of(const record::LockOrigin& lock) const {
    const auto variable =
        lock.variable ? recording_.tree()[lock.variable->module].object->variable_at(lock.variable->address)
                      : std::nullopt;
    std::string name = variable ? variable->name : "lock";
    // A function's static variable has a number in C.
    RE2::Replace(&name, R"(\.\d+$)", "");
    RE2::GlobalReplace(&name, R"(\(anonymous namespace\)::)", "");
    if (variable && variable->size < 2U * lock.size) return name;
    // A larger variable may hold several.
    return fmt::format("{} first taken in {}", variable ? name + ',' : name,
                       place_of(stack_of(lock.first_taken)));
  }

  std::string describe(const record::Deadlock& cycle) const {
    constexpr std::size_t most_frames = 12;
    std::string text = "deadlock:";
    for (std::size_t index = 0; index < cycle.size(); ++index) {
      const record::LockWait& wait = cycle[index];
      text += fmt::format("\n  thread {} holds {} and waits for {}", wait.tid,
                          name_of(cycle[(index + cycle.size() - 1) % cycle.size()].lock), name_of(wait.lock));
      std::size_t shown = 0;
      for (StackId stack = stack_of(wait.waiter.stack); stack != StackId::empty && shown < most_frames;
           stack = named_[stack].caller) {
        if (shown > 0 && is_hidden(stack)) continue;
        text += "\n    in " + place_of(stack);
        ++shown;
      }
    }
    return text;
  }

  std::vector<std::string> problems;

 private:
  bool is_hidden(StackId stack) const {
    return is_plumbing_[profile::index_of(named_[named_[stack].frame].function)];
  }

  record::Recording& recording_;
  profile::Profile named_{{}};
  std::map<record::CallPath, StackId> stacks_;
  std::vector<bool> is_plumbing_;  // by function
};

}  // namespace

std::string lock_frame(std::string_view lock) { return fmt::format("[lock: {}]", lock); }

void LockTotals::add(const record::LockWait& wait, std::int64_t from_ns, std::int64_t to_ns,
                     record::LockUser unseen) {
  const record::CodeAddress variable = wait.lock.variable.value_or(record::CodeAddress{});
  OfLock& lock = locks_[{variable.module, variable.address, wait.lock.size, wait.lock.first_taken}];
  lock.origin = wait.lock;
  std::int64_t waited_ns = 0;
  std::int64_t start_ns = std::max(wait.start_ns, from_ns);
  for (const record::LockWait::Cause& cause : wait.causes) {
    const std::int64_t end_ns = std::min(cause.until_ns, to_ns);
    if (end_ns <= start_ns) continue;
    const record::LockUser holder = cause.holder.value_or(unseen);
    lock.by_user[{holder.stack, holder.thread}][caused_wait_metric] += end_ns - start_ns;
    waited_ns += end_ns - start_ns;
    start_ns = end_ns;
  }
  auto& own = lock.by_user[{wait.waiter.stack, wait.waiter.thread}];
  own[wait_metric] += waited_ns;
  ++own[contentions_metric];
  ++contentions_;
  lock.longest_ns = std::max(lock.longest_ns, waited_ns);
}

void LockTotals::absorb(const LockTotals& other) {
  for (const auto& [key, added] : other.locks_) {
    OfLock& lock = locks_[key];
    lock.origin = added.origin;
    lock.longest_ns = std::max(lock.longest_ns, added.longest_ns);
    for (const auto& [user, values] : added.by_user) {
      auto& sums = lock.by_user[user];
      std::ranges::transform(sums, values, sums.begin(), std::plus());
    }
  }
  if (deadlocks_.empty()) deadlocks_ = other.deadlocks_;
  contentions_ += other.contentions_;
}

NamedLocks LockTotals::name(record::Recording& recording) const {
  std::vector<record::CallPath> paths;
  for (const auto& [key, lock] : locks_) {
    paths.push_back(lock.origin.first_taken);
    for (const auto& [user, values] : lock.by_user) paths.push_back(user.first);
  }
  for (const record::Deadlock& cycle : deadlocks_) {
    for (const record::LockWait& wait : cycle)
      paths.insert(paths.end(), {wait.waiter.stack, wait.lock.first_taken});
  }
  const LockNamer namer(recording, paths);
  const profile::Profile& stacks = namer.named();
  NamedLocks named{profile::Profile({formats::sample_type("wait", "nanoseconds"),
                                     formats::sample_type("contentions", "count"),
                                     formats::sample_type("caused_wait", "nanoseconds")})};
  profile::Profile& profile = named.profile;
  profile.default_metric = caused_wait_metric;
  for (const auto& [key, lock] : locks_) {
    const std::string name = namer.name_of(lock.origin);
    named.longest[name] = std::max(named.longest[name], lock.longest_ns);
    for (const auto& [user, values] : lock.by_user) {
      StackId stack = profile.push(StackId::empty, lock_frame(name));
      for (const profile::FrameId id : stacks.frames_of(namer.stack_of(user.first))) {
        const profile::Frame& frame = stacks[id];
        stack = profile.push(stack, profile.intern(profile::Frame{profile.intern(stacks[frame.function]),
                                                                  frame.line, frame.inlined}));
      }
      profile.add({stack, profile.intern(recording.threads()[user.second])}, values);
    }
  }
  for (const record::Deadlock& cycle : deadlocks_) named.deadlocks.push_back(namer.describe(cycle));
  for (const std::string& problem : namer.problems)
    named.notices.push_back(notice(results::NoticeCode::unnamed, problem));
  return named;
}

}  // namespace caseprof::profilers
