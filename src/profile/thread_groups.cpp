#include "profile/thread_groups.hpp"

namespace caseprof::profile {
namespace {

struct ThreadKind {
  std::string name;
  bool is_main = false;

  auto key() const { return std::tie(name, is_main); }
  bool operator==(const ThreadKind&) const = default;
};

std::string title_of(const ThreadKind& kind, std::size_t count) {
  const std::string noun = kind.is_main ? "main thread" : "thread";
  const std::string counted = count == 1 ? noun : std::to_string(count) + " " + noun + "s";
  return kind.name.empty() ? counted : counted + " - " + kind.name;
}

}  // namespace

ThreadGroups group_threads(const Profile& profile) {
  ThreadGroups groups{.of_thread = std::vector<std::size_t>(profile.threads().size())};
  Interner<std::size_t, ThreadKind> kinds;
  std::vector<std::size_t> counts;
  std::vector<bool> is_counted(profile.threads().size());
  for (const Sample& sample : profile.samples()) {
    const std::size_t index = index_of(sample.thread);
    if (is_counted[index]) continue;
    is_counted[index] = true;
    const Thread& thread = profile[sample.thread];
    groups.of_thread[index] = kinds.intern({thread.thread_name, thread.tid != 0 && thread.tid == thread.pid});
    counts.resize(kinds.values().size());
    ++counts[groups.of_thread[index]];
  }
  for (std::size_t group = 0; group < counts.size(); ++group)
    groups.titles.push_back(title_of(kinds[group], counts[group]));
  return groups;
}

bool is_viewed_by_thread(const Profile& profile) {
  return profile.metrics().at(profile.default_metric).meaning.splits == Splits::elapsed_time &&
         !profile.samples().empty() && profile.samples().front().thread != ThreadId::unknown;
}

Profile under_thread_titles(const Profile& profile, const ThreadGroups& groups) {
  Profile result = profile.empty_copy();
  std::vector<FrameId> frames;
  for (const Frame& frame : profile.frames())
    frames.push_back(result.intern(Frame{result.intern(profile[frame.function]), frame.line, frame.inlined}));
  for (std::size_t index = 0; index < profile.samples().size(); ++index) {
    const Sample& sample = profile.samples()[index];
    StackId stack = result.push(StackId::empty, groups.titles[groups.of_thread[index_of(sample.thread)]]);
    for (const FrameId frame : profile.frames_of(sample.stack))
      stack = result.push(stack, frames[index_of(frame)]);
    result.add({stack}, profile.values(index));
  }
  return result;
}

}  // namespace caseprof::profile
