#include "report/page_profile.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <array>
#include <iterator>

#include "analysis/names.hpp"
#include "analysis/own_code.hpp"
#include "formats/packed.hpp"
#include "os/parallel.hpp"
#include "profile/thread_groups.hpp"
#include "report/page_json.hpp"

namespace caseprof::report {
namespace {

using analysis::Role;
using profile::index_of;
using PageThreads = profile::Interner<std::size_t, profile::Thread>;

// The inside of a JSON array. A large profile has too many numbers for a tree of values.
class NumberList {
 public:
  void add(const auto&... numbers) {
    constexpr std::size_t longest = 21;
    std::array<char, longest * sizeof...(numbers)> digits;
    char* end = digits.data();
    ((*end++ = ',', end = fmt::format_to(end, FMT_COMPILE("{}"), static_cast<std::int64_t>(numbers))), ...);
    text_.append(digits.data(), end - digits.data());
  }
  std::string_view text() const { return std::string_view(text_).substr(text_.empty() ? 0 : 1); }

 private:
  std::string text_;
};

// The stacks and samples of a StoredStacks.
std::string tree_text(const profile::Profile& profile, PageThreads threads) {
  NumberList stacks;
  for (std::size_t index = 1; index < profile.stacks().size(); ++index)
    stacks.add(index - index_of(profile.stacks()[index].caller), profile.stacks()[index].frame);
  std::vector<std::size_t> thread_numbers;
  thread_numbers.reserve(profile.threads().size());
  for (const profile::Thread& thread : profile.threads()) thread_numbers.push_back(threads.intern(thread));
  NumberList samples;
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const profile::Sample& sample = profile.samples()[index];
    samples.add(sample.stack, thread_numbers[index_of(sample.thread)]);
    for (const std::int64_t value : profile.values(index)) samples.add(value);
  }
  return fmt::format(R"("stacks":[{}],"samples":[{}])", stacks.text(), samples.text());
}

std::string frames_text(const profile::Profile& profile, const std::vector<Role>& roles,
                        PageFunctions& functions) {
  std::vector<std::size_t> numbers;
  numbers.reserve(roles.size());
  for (const profile::Function& function : profile.functions())
    numbers.push_back(functions.intern({function, roles[numbers.size()]}));
  NumberList frames;
  for (const profile::Frame& frame : profile.frames())
    frames.add(numbers[index_of(frame.function)], frame.line, frame.inlined);
  return fmt::format(R"("frames":[{}])", frames.text());
}

// The page takes a function's role from the whole profile, so only the frames that the view adds need one.
Role role_in_own_view(const profile::Function& function) {
  if (function.name == analysis::framework_frame) return Role::framework;
  if (function.name == analysis::start_and_exit_frame) return Role::start;
  if (function.name == profile::kernel_module) return Role::kernel;
  if (analysis::is_wait(function.name)) return Role::wait;
  return analysis::is_incidental(function.name) ? Role::caseprof : Role::own;
}

PageJson description_json(const profile::Profile& profile, PageThreads& threads) {
  const profile::ThreadGroups groups = profile::group_threads(profile);
  PageJson json{{"defaultMetric", profile.default_metric},
                {"notes", profile.notes},
                {"threadGroups", groups.titles},
                {"isByThread", profile::is_viewed_by_thread(profile)},
                {"threads", PageJson::array()}};
  for (const profile::Metric& metric : profile.metrics()) {
    const profile::Meaning& meaning = metric.meaning;
    json["metrics"].push_back({{"name", metric.name},
                               {"unit", metric.unit},
                               {"title", meaning.title.empty() ? metric.name : meaning.title},
                               {"addsUp", meaning.adds == profile::Adds::sum},
                               {"countsCalls", meaning.counts == profile::Counts::calls}});
  }
  std::vector<bool> is_listed(profile.threads().size());
  for (const profile::Sample& sample : profile.samples()) {
    if (is_listed[index_of(sample.thread)]) continue;
    is_listed[index_of(sample.thread)] = true;
    const profile::Thread& thread = profile[sample.thread];
    threads.intern(thread);
    json["threads"].push_back({{"pid", thread.pid},
                               {"tid", thread.tid},
                               {"process", thread.process_name},
                               {"name", thread.thread_name},
                               {"group", groups.of_thread[index_of(sample.thread)]}});
  }
  return json;
}

}  // namespace

std::string packed_profile(const profile::Profile& profile, PageFunctions& functions,
                           const profile::Profile* known_own) {
  PageThreads threads;
  const std::string description = page_text(description_json(profile, threads));
  std::optional<profile::Profile> made_own;
  std::string own_text;
  std::string whole_tree;
  std::string whole_frames;
  constexpr std::size_t many_stacks = 20'000;
  os::in_parallel(2, profile.stacks().size() > many_stacks ? 1 : 2, [&](std::size_t task) {
    if (task == 0) {
      whole_tree = tree_text(profile, threads);
      return;
    }
    const profile::Profile& own =
        known_own != nullptr ? *known_own : made_own.emplace(analysis::own_view_of(profile));
    std::vector<Role> own_roles;
    std::ranges::transform(own.functions(), std::back_inserter(own_roles), role_in_own_view);
    whole_frames = frames_text(profile, analysis::roles_of(profile), functions);
    own_text = fmt::format("{},{}", frames_text(own, own_roles, functions), tree_text(own, threads));
  });
  return formats::packed(fmt::format(R"({{"description":{},"whole":{{{},{}}},"own":{{{}}}}})", description,
                                     whole_frames, whole_tree, own_text));
}

}  // namespace caseprof::report
