#include "capture/profile_files.hpp"

#include <algorithm>
#include <functional>

#include "analysis/headline.hpp"
#include "capture/hot_source.hpp"
#include "formats/writers.hpp"
#include "os/files.hpp"
#include "os/parallel.hpp"

namespace caseprof::capture {

void store_profile(const std::filesystem::path& case_folder, const profile::Profile& profile,
                   const std::string& title, const Choice& choice, results::ProfileSummary& summary) {
  std::vector<std::string> names;
  std::vector<std::function<void()>> tasks;
  for (const formats::Writer& writer : formats::writers()) {
    if (!writer.is_always_stored && std::ranges::count(choice.extra_formats, writer.name) == 0) continue;
    const auto file = case_folder / names.emplace_back(summary.profiler + std::string(writer.extension));
    tasks.emplace_back([&, file, write = writer.write] { os::write_file(file, write(profile, title)); });
  }
  tasks.emplace_back([&] { analysis::summarize(profile, summary); });
  if (choice.keeps_source)
    tasks.emplace_back([&] { store_hot_source(case_folder, summary.profiler, profile); });

  // For a small profile, a thread would cost more than it saves.
  constexpr std::size_t many_stacks = 20'000;
  os::in_parallel(tasks.size(), profile.stacks().size() > many_stacks ? 1 : tasks.size(),
                  [&tasks](std::size_t index) { tasks[index](); });
  summary.files.insert(summary.files.begin(), names.begin(), names.end());
}

}  // namespace caseprof::capture
