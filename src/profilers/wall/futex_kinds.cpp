#include "profilers/wall/futex_kinds.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "analysis/roles.hpp"
#include "profile/fold.hpp"
#include "record/blocked/system_calls.hpp"

namespace caseprof::profilers {
namespace {

// Empty unless waiting is what the function is for.
std::string_view wait_within(const std::string& function) {
  static const RE2 mutex(
      R"(^(_*(GI_+)?(pthread_mutex_|mtx_)|std::(__1::)?\w*mutex::|<?std::sys\w*::.*[Mm]utex>?::lock))",
      RE2::Latin1);
  static const RE2 condition(
      R"(^(_*(GI_+)?(pthread_cond_|cnd_)|std::(__1::)?condition_variable::|<?std::sys\w*::.*Condvar>?::))",
      RE2::Latin1);
  static const RE2 join(R"(^(_*(GI_+)?(pthread_\w*join|thrd_join)|std::(__1::)?thread::join))", RE2::Latin1);
  if (RE2::PartialMatch(function, mutex)) return record::mutex_frame;
  if (RE2::PartialMatch(function, condition)) return record::condition_frame;
  return RE2::PartialMatch(function, join) ? record::join_frame : "";
}

}  // namespace

profile::Profile with_futex_kinds(profile::Profile profile) {
  using profile::StackId;
  constexpr std::string_view futex_frame = "[futex]";
  if (std::ranges::count(profile.functions(), futex_frame, &profile::Function::name) == 0) return profile;
  const std::vector<analysis::Role> roles = analysis::roles_of(profile);
  const auto function_at = [&profile](StackId stack) { return profile[profile[stack].frame].function; };
  profile::Profile told = profile.empty_copy();
  const std::vector<StackId> stacks = profile::copy_stacks(profile, told);
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const profile::Sample& sample = profile.samples()[index];
    std::string_view kind;
    if (sample.stack != StackId::empty && profile[function_at(sample.stack)].name == futex_frame) {
      // The innermost counts, since a condition ends by taking its mutex.
      for (StackId stack = profile[sample.stack].caller;
           kind.empty() && stack != StackId::empty &&
           !analysis::is_own(roles[profile::index_of(function_at(stack))]);
           stack = profile[stack].caller)
        kind = wait_within(profile[function_at(stack)].name);
    }
    const StackId stack = stacks[profile::index_of(sample.stack)];
    told.add(
        {kind.empty() ? stack : told.push(told[stack].caller, kind), told.intern(profile[sample.thread])},
        profile.values(index));
  }
  return told;
}

}  // namespace caseprof::profilers
