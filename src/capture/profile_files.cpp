#include "capture/profile_files.hpp"

#include <algorithm>
#include <functional>

#include "analysis/headline.hpp"
#include "analysis/own_code.hpp"
#include "analysis/recent_profiles.hpp"
#include "capture/hot_source.hpp"
#include "formats/writers.hpp"
#include "os/files.hpp"
#include "os/parallel.hpp"
#include "results/stored_case.hpp"

namespace caseprof::capture {

void store_profile(const std::filesystem::path& case_folder, profile::Profile profile,
                   const std::string& title, const Choice& choice, results::ProfileSummary& summary) {
  profile::Profile own = profile.empty_copy();
  std::string pprof;
  std::vector<std::string> names;
  std::vector<std::function<void()>> tasks;
  for (const formats::Writer& writer : formats::writers()) {
    const bool is_read_back = writer.extension == results::profile_extension;
    const bool is_wanted =
        writer.is_always_stored || std::ranges::count(choice.extra_formats, writer.name) > 0;
    if (choice.is_record_only ? !is_read_back : !is_wanted) continue;
    const auto file = case_folder / names.emplace_back(summary.profiler + std::string(writer.extension));
    tasks.emplace_back([&, file, write = writer.write, is_read_back] {
      std::string bytes = write(profile, title);
      os::write_file(file, bytes);
      if (is_read_back) pprof = std::move(bytes);
    });
  }
  tasks.emplace_back([&] {
    own = analysis::own_view_of(profile);
    analysis::summarize(profile, own, summary);
    if (choice.keeps_source && !choice.is_record_only)
      store_hot_source(case_folder, summary.profiler, profile, own);
  });

  // For a small profile, a thread would cost more than it saves.
  constexpr std::size_t many_stacks = 20'000;
  os::in_parallel(tasks.size(), profile.stacks().size() > many_stacks ? 1 : tasks.size(),
                  [&tasks](std::size_t index) { tasks[index](); });
  summary.files.insert(summary.files.begin(), names.begin(), names.end());
  analysis::remember_profile(
      std::move(pprof),
      std::make_shared<analysis::ViewedProfile>(analysis::ViewedProfile{std::move(profile), std::move(own)}));
}

}  // namespace caseprof::capture
