#include "results/merge.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "os/error.hpp"
#include "os/files.hpp"
#include "results/json.hpp"
#include "results/merged_runs.hpp"
#include "results/packed_rounds.hpp"
#include "results/profile_file.hpp"

namespace caseprof::results {
namespace {

namespace fs = std::filesystem;

struct Input {
  fs::path path;
  FolderContent content;
  bool is_output = false;
  bool is_named = true;
};

struct Candidate {
  const Input* input;
  const StoredCase* stored;

  fs::path folder() const { return input->path / stored->folder; }
};

// A file that case.json promises and the folder does not hold whole, as after a download that was cut short.
std::optional<std::string> first_flaw(const fs::path& root, const StoredCase& stored) {
  const fs::path folder = root / stored.folder;
  std::vector<fs::path> files;
  for (const ProfileSummary& summary : stored.record.profiles) {
    for (const std::string& name : summary.files) files.push_back(folder / fs::path(name).filename());
  }
  std::ranges::copy_if(files_in(folder), std::back_inserter(files), [](const fs::path& file) {
    return is_irregular(file) || file.filename() == packed_rounds_file;
  });
  for (const fs::path& file : files) {
    if (const std::string flaw = flaw_of_stored_file(file); !flaw.empty()) return file.string() + ' ' + flaw;
  }
  std::vector<std::string> problems;
  const std::vector<StoredCase> rounds = ResultFolder::read_rounds(root, stored.folder, problems);
  if (!problems.empty())
    return "a round is unreadable. " + problems.front().substr(0, problems.front().size() - 1);
  for (const auto* parts : {&stored.sections, &rounds}) {
    for (const StoredCase& part : *parts) {
      if (auto flaw = first_flaw(root, part)) return flaw;
    }
  }
  return std::nullopt;
}

auto precedence(const Candidate& candidate) {
  const CaseRecord& record = candidate.stored->record;
  return std::tuple(record.status != Status::interrupted, std::string_view(record.finished),
                    !first_flaw(candidate.input->path, *candidate.stored), candidate.input->is_output);
}

void copy_without_links(const fs::path& from, const fs::path& to, std::vector<std::string>& warnings) {
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(from)) {
    const fs::path target = to / entry.path().lexically_relative(from);
    const fs::file_status status = entry.symlink_status();
    if (fs::is_directory(status)) {
      fs::create_directory(target);
    } else if (fs::is_regular_file(status) && target.filename() == case_file) {
      os::write_file(target, copy_of_case_json(os::read_file(entry.path())));
    } else if (fs::is_regular_file(status)) {
      fs::copy_file(entry.path(), target);
    } else {
      warnings.push_back(
          fmt::format("Left out {}: it is a link, or not a regular file.", entry.path().string()));
    }
  }
}

void copy_case(const Candidate& candidate, const ResultFolder& output, std::vector<std::string>& warnings) {
  CaseDraft draft = output.draft();
  try {
    copy_without_links(candidate.folder(), draft.path(), warnings);
  } catch (const fs::filesystem_error& error) {
    const fs::path file = error.path2().empty() ? candidate.folder() : error.path1();
    throw os::system_error(fmt::format("cannot copy {} to {}", file.string(), output.path().string()),
                           error.code().value());
  }
  output.adopt(std::move(draft), candidate.stored->record.id);
}

// Reading a folder passes over these, which in a merge would lose cases in silence.
void note_linked_cases(const fs::path& root, std::vector<std::string>& problems) {
  std::error_code ignored;
  if (fs::is_symlink(root / "cases", ignored)) {
    problems.emplace_back("Left out cases: it is a link.");
    return;
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(root / "cases", ignored)) {
    if (entry.is_symlink(ignored))
      problems.push_back(fmt::format("Left out cases/{}: it is a link.", entry.path().filename().string()));
  }
}

// The output is left out: it is read once it is locked.
std::vector<Input> read_inputs(const std::vector<fs::path>& paths, const fs::path& output,
                               bool& names_output) {
  std::error_code ignored;
  const fs::path real_output = fs::weakly_canonical(fs::absolute(output), ignored);
  std::vector<Input> inputs;
  std::set<fs::path> seen;
  for (const fs::path& path : paths) {
    FolderContent content = ResultFolder::read_existing(path);
    const fs::path real = fs::canonical(path);
    if (fs::equivalent(path, output, ignored)) {
      names_output = true;
    } else if (real_output.string().starts_with((real / "cases/").string())) {
      throw os::Error(
          fmt::format("cannot write to {}: it is among the cases of {}. Choose another folder with --output.",
                      output.string(), path.string()));
    } else if (seen.insert(real).second) {
      note_linked_cases(path, content.problems);
      inputs.push_back({path, std::move(content)});
    }
  }
  return inputs;
}

std::map<CaseId, Candidate> choose_cases(const std::vector<Input>& inputs,
                                         std::vector<std::string>& warnings) {
  std::map<CaseId, std::vector<Candidate>> candidates;
  for (const Input& input : inputs) {
    for (const StoredCase& stored : input.content.cases)
      candidates[stored.record.id].push_back({&input, &stored});
  }
  std::map<CaseId, Candidate> chosen;
  for (const auto& [id, rivals] : candidates) {
    const Candidate best = *std::ranges::max_element(rivals, {}, precedence);
    const CaseRecord& kept = best.stored->record;
    chosen.emplace(id, best);
    for (const Candidate& rival : rivals) {
      const CaseRecord& dropped = rival.stored->record;
      // A copy of the same result is no conflict, nor is replacing what an earlier merge left.
      if (!rival.input->is_named || (dropped.finished == kept.finished && dropped.status == kept.status))
        continue;
      const bool by_status = dropped.status == Status::interrupted && kept.status != Status::interrupted;
      warnings.push_back(fmt::format(
          "{} is in two folders. Kept the one in {} ({}), as the one in {} {}.", id.name,
          best.input->path.string(), name_of(kept.status), rival.input->path.string(),
          by_status ? "was interrupted" : fmt::format("({}) finished earlier", name_of(dropped.status))));
    }
  }
  return chosen;
}

std::vector<SourceRun> runs_of(const FolderContent& content) {
  if (!content.merged_from.empty()) return content.merged_from;
  if (!content.context.started.empty()) return {{content.run, content.context}};
  if (content.cases.empty()) return {};
  // Without a run.json, all that is known is that the run had started when its first case finished.
  const auto first = std::ranges::min_element(
      content.cases, {}, [](const StoredCase& stored) { return stored.record.finished; });
  return {{.context = {.started = first->record.finished}}};
}

MergedRuns describe_merge(const std::vector<Input>& inputs, const std::map<CaseId, Candidate>& chosen) {
  std::vector<SourceRun> named;
  std::vector<SourceRun> earlier;
  for (const Input& input : inputs) {
    const auto is_from_input = [&input](const auto& entry) { return entry.second.input == &input; };
    if (!input.is_named && std::ranges::none_of(chosen, is_from_input)) continue;
    std::ranges::copy(runs_of(input.content), std::back_inserter(input.is_named ? named : earlier));
  }
  return merge_runs(named, earlier);
}

}  // namespace

Merge merge_folders(const std::vector<fs::path>& paths, const fs::path& output) {
  bool names_output = false;
  std::vector<Input> inputs = read_inputs(paths, output, names_output);
  Merge merge{ResultFolder::open_for_writing(output)};
  const FolderLock one_merge_at_a_time = merge.folder.lock_pages();
  inputs.push_back({output, merge.folder.read(), /*is_output=*/true, names_output});
  const FolderContent& own = inputs.back().content;

  std::vector<std::string> found;
  const std::map<CaseId, Candidate> chosen = choose_cases(inputs, found);
  merge.cases = std::ssize(chosen);
  for (const auto& [id, candidate] : chosen) {
    if (const auto flaw = first_flaw(candidate.input->path, *candidate.stored))
      found.push_back(fmt::format("{} is incomplete: {}.", id.name, *flaw));
    if (!candidate.input->is_output) copy_case(candidate, merge.folder, found);
  }
  if (inputs.size() == 1) {
    merge.warnings = own.merge_warnings;
    for (std::string& warning : found) merge.warnings.push_back(std::move(warning));
  } else {
    MergedRuns merged = describe_merge(inputs, chosen);
    for (const Input& input : inputs) {
      if (input.is_output) continue;
      for (const std::string& problem : input.content.problems)
        merged.warnings.push_back(fmt::format("{}: {}", input.path.string(), problem));
    }
    for (std::string& warning : found) merged.warnings.push_back(std::move(warning));
    merge.folder.write_merged_run(merged);
    merge.warnings = std::move(merged.warnings);
  }
  for (const std::string& problem : inputs.size() == 1 ? own.problems : merge.folder.read().problems)
    merge.warnings.push_back(fmt::format("{}: {}", output.string(), problem));
  return merge;
}

}  // namespace caseprof::results
