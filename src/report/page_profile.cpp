#include "report/page_profile.hpp"

#include <fmt/format.h>

#include <optional>

#include "analysis/own_code.hpp"
#include "profile/thread_groups.hpp"
#include "report/metric_look.hpp"
#include "report/page_json.hpp"

namespace caseprof::report {
namespace {

using profile::index_of;
using PageThreads = profile::Interner<std::size_t, profile::Thread>;

// The inside of a JSON array. A large profile has too many numbers for a tree of values.
class NumberList {
 public:
  void add(const auto&... numbers) { (append(static_cast<std::int64_t>(numbers)), ...); }
  std::string_view text() const { return std::string_view(text_).substr(text_.empty() ? 0 : 1); }

 private:
  void append(std::int64_t number) {
    const fmt::format_int digits(number);
    (text_ += ',').append(digits.data(), digits.size());
  }

  std::string text_;
};

std::string stacks_text(const profile::Profile& profile, PageFunctions& functions, PageThreads& threads) {
  const std::vector<analysis::Role> roles = analysis::roles_of(profile);
  std::vector<std::size_t> function_numbers;
  for (const profile::Function& function : profile.functions())
    function_numbers.push_back(functions.intern({function, roles[function_numbers.size()]}));
  NumberList frames;
  for (const profile::Frame& frame : profile.frames())
    frames.add(function_numbers[index_of(frame.function)], frame.line, frame.inlined);
  NumberList stacks;
  for (std::size_t index = 1; index < profile.stacks().size(); ++index)
    stacks.add(index - index_of(profile.stacks()[index].caller), profile.stacks()[index].frame);
  NumberList samples;
  std::vector<std::optional<std::size_t>> thread_numbers(profile.threads().size());
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const profile::Sample& sample = profile.samples()[index];
    std::optional<std::size_t>& thread = thread_numbers[index_of(sample.thread)];
    if (!thread) thread = threads.intern(profile[sample.thread]);
    samples.add(sample.stack, *thread);
    for (const std::int64_t value : profile.values(index)) samples.add(value);
  }
  return fmt::format(R"({{"frames":[{}],"stacks":[{}],"samples":[{}]}})", frames.text(), stacks.text(),
                     samples.text());
}

PageJson description_json(const profile::Profile& profile, PageThreads& threads) {
  const profile::ThreadGroups groups = profile::group_threads(profile);
  PageJson json{{"defaultMetric", profile.default_metric},
                {"notes", profile.notes},
                {"threadGroups", groups.titles},
                {"isByThread", profile::is_viewed_by_thread(profile)},
                {"threads", PageJson::array()}};
  for (const profile::Metric& metric : profile.metrics()) {
    const MetricLook look = look_of_metric(metric.name);
    json["metrics"].push_back({{"name", metric.name},
                               {"unit", metric.unit},
                               {"title", look.title},
                               {"addsUp", look.adds_up},
                               {"countsCalls", look.counts_calls}});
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

std::string packed_profile(const profile::Profile& profile, PageFunctions& functions) {
  PageThreads threads;
  const std::string description = page_text(description_json(profile, threads));
  const std::string whole = stacks_text(profile, functions, threads);
  const std::string own =
      stacks_text(analysis::own_code_of(profile, analysis::Waits::named), functions, threads);
  return packed(fmt::format(R"({{"description":{},"whole":{},"own":{}}})", description, whole, own));
}

}  // namespace caseprof::report
