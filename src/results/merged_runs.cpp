#include "results/merged_runs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <set>

namespace caseprof::results {
namespace {

constexpr std::size_t most_listed = 8;
// These say where a result goes or what it is called, not how it was measured.
constexpr std::array<std::string_view, 7> bookkeeping_options{"output",   "shard",        "name",    "suite",
                                                              "no-index", "verdict-file", "pid-file"};

std::string option_of(const SourceRun& source, const std::string& name) {
  const auto found = source.run.options.find(name);
  return found == source.run.options.end() ? "" : found->second;
}

bool has_record(const SourceRun& source) { return !source.context.caseprof_version.empty(); }

// Host names are not compared: a CI matrix has a new one for each job.
std::string machine_of(const SourceRun& source) {
  const RunContext& context = source.context;
  return fmt::format("{}, {} CPUs, {}, Linux {}", context.cpu_model, context.cpus, context.architecture,
                     context.kernel_version);
}

template <typename Describe>
void warn_of_difference(MergedRuns& merged, const std::string& what, Describe describe) {
  std::set<std::string> values;
  for (const SourceRun& source : merged.sources) {
    if (has_record(source)) values.insert(describe(source));
  }
  if (values.size() < 2) return;
  std::string list;
  for (const std::string& value : values)
    list += (list.empty() ? "" : "; ") + (value.empty() ? "not set" : value);
  merged.warnings.push_back(
      fmt::format("The merged runs differ in {} ({}). Their cases may not be comparable.", what, list));
}

void warn_of_missing_shards(MergedRuns& merged) {
  std::map<std::size_t, std::set<std::size_t>> present;  // by the number of shards
  for (const SourceRun& source : merged.sources) {
    const std::string shard = option_of(source, "shard");
    const std::size_t slash = shard.find('/');
    if (slash == std::string::npos) continue;
    std::size_t index = 0;
    std::size_t count = 0;
    std::from_chars(shard.data(), shard.data() + slash, index);
    std::from_chars(shard.data() + slash + 1, shard.data() + shard.size(), count);
    if (index >= 1 && index <= count) present[count].insert(index);
  }
  for (const auto& [count, indices] : present) {
    const std::size_t missing = count - indices.size();
    if (missing == 0) continue;
    std::string list;
    for (std::size_t index = 1, listed = 0; listed < std::min(missing, most_listed); ++index) {
      if (!indices.contains(index)) list += fmt::format("{}{}/{}", listed++ == 0 ? "" : ", ", index, count);
    }
    if (missing > most_listed) list += fmt::format(" and {} more", missing - most_listed);
    merged.warnings.push_back(fmt::format("{} {} {} missing, so this report is incomplete.",
                                          missing == 1 ? "Shard" : "Shards", list,
                                          missing == 1 ? "is" : "are"));
  }
}

SourceRun common_part(const std::vector<SourceRun>& sources) {
  const auto recorded = std::ranges::find_if(sources, has_record);
  SourceRun common = recorded == sources.end() ? SourceRun{} : *recorded;
  if (!sources.empty()) common.context.started = sources.front().context.started;
  for (const SourceRun& source : sources) {
    if (!has_record(source)) continue;
    if (source.run.command != common.run.command) common.run.command.clear();
    if (source.context.host != common.context.host) common.context.host = "several hosts";
    std::erase_if(common.run.options,
                  [&source](const auto& option) { return option_of(source, option.first) != option.second; });
  }
  return common;
}

}  // namespace

MergedRuns merge_runs(const std::vector<SourceRun>& runs, const std::vector<SourceRun>& earlier) {
  MergedRuns merged{.sources = runs};
  for (const SourceRun& old : earlier) {
    const auto repeats = [&old](const SourceRun& source) {
      const auto is_same = [&](const char* option) {
        return option_of(source, option) == option_of(old, option);
      };
      return has_record(old) && source.run.command == old.run.command &&
             source.context.started >= old.context.started &&
             std::ranges::all_of(std::array{"shard", "filter", "name", "suite"}, is_same);
    };
    if (std::ranges::none_of(runs, repeats)) merged.sources.push_back(old);
  }
  const auto identity = [](const SourceRun& source) {
    return std::tie(source.context.started, source.context.host, source.run.options);
  };
  std::ranges::sort(merged.sources, {}, identity);
  const auto is_same_run = [&identity](const SourceRun& a, const SourceRun& b) {
    return identity(a) == identity(b);
  };
  merged.sources.erase(std::unique(merged.sources.begin(), merged.sources.end(), is_same_run),
                       merged.sources.end());
  merged.common = common_part(merged.sources);

  warn_of_missing_shards(merged);
  warn_of_difference(merged, "their machines", machine_of);
  warn_of_difference(merged, "the version of caseprof",
                     [](const SourceRun& source) { return source.context.caseprof_version; });
  std::set<std::string> names;
  for (const SourceRun& source : merged.sources) {
    for (const auto& option : source.run.options) names.insert(option.first);
  }
  for (const std::string& name : names) {
    if (std::ranges::find(bookkeeping_options, name) == bookkeeping_options.end())
      warn_of_difference(merged, "--" + name,
                         [&name](const SourceRun& source) { return option_of(source, name); });
  }
  return merged;
}

}  // namespace caseprof::results
