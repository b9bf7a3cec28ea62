#include "capture/section_store.hpp"

#include "os/files.hpp"
#include "os/proc.hpp"

namespace caseprof::capture {

bool SectionStore::uses_own_folder(const SectionOptions& options) const {
  std::error_code ignored;
  return !enclosing_ || (options.output_is_named_in_code &&
                         !std::filesystem::equivalent(options.output, enclosing_->folder.path(), ignored));
}

void SectionStore::open(const SectionOptions& options, pid_t pid) {
  if (!uses_own_folder(options)) return;
  // A test may clear its output folder between two sections.
  if (const auto known = folders_.find(options.output); known != folders_.end()) {
    if (known->second.folder.is_intact()) return;
    folders_.erase(known);
  }
  auto folder = results::ResultFolder::open_for_writing(options.output);
  folder.begin_run({os::command_line(pid)}, results::RunRole::joins);
  folders_.emplace(options.output, OwnFolder{std::move(folder)});
}

StoredSection SectionStore::store(const SectionOptions& options, Capture& capture,
                                  const results::CaseRecord& record, std::optional<std::int64_t> round) {
  const auto earlier_rounds = round > 0 ? results::EarlierRounds::kept : results::EarlierRounds::removed;
  StoredSection stored;
  const auto store_in = [&](const results::ResultFolder& folder, const auto& commit) {
    results::CaseDraft draft = folder.draft();
    results::CaseRecord written = record;
    capture.write(draft.path(), written);
    stored = {};
    for (const results::ProfileSummary& summary : written.profiles) {
      if (auto pprof = os::try_read_file(draft.path() / (summary.profiler + ".pb.gz"))) {
        stored.pprofs.push_back(std::move(*pprof));
      } else if (!summary.warnings.empty()) {
        stored.missing.push_back(summary.warnings.front());
      }
    }
    stored.folder = commit(std::move(draft), written);
    if (round) folder.keep_as_round(stored.folder, *round);
  };

  if (enclosing_) {
    store_in(enclosing_->folder, [&](results::CaseDraft draft, const results::CaseRecord& written) {
      return results::ResultFolder::commit_section(enclosing_->draft, std::move(draft), written,
                                                   earlier_rounds);
    });
  }
  if (uses_own_folder(options)) {
    OwnFolder& own = folders_.at(options.output);
    own.has_changed = true;
    store_in(own.folder, [&](results::CaseDraft draft, const results::CaseRecord& written) {
      return own.folder.path() / own.folder.commit(std::move(draft), written, earlier_rounds).folder;
    });
  }
  return stored;
}

std::vector<results::ResultFolder> SectionStore::take_changed_folders() {
  std::vector<results::ResultFolder> changed;
  for (auto& [path, own] : folders_) {
    if (std::exchange(own.has_changed, false) && own.folder.is_intact()) changed.push_back(own.folder);
  }
  return changed;
}

}  // namespace caseprof::capture
