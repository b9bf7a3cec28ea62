#include "sections/section_store.hpp"

#include <fmt/format.h>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/proc.hpp"
#include "sections/namesakes.hpp"

namespace caseprof::sections {
namespace {

void as_writer(const os::User& writer, const std::function<void()>& work) {
  const os::ActingAs acting(writer);
  if (!acting) {
    throw os::Error(
        fmt::format("cannot write to a section's own output folder for {}, since caseprof cannot assume that "
                    "user's rights. Leave out the section's `output`, or run caseprof as that user.",
                    os::describe_user(writer.id)));
  }
  work();
}

StoredSection read_draft(const results::CaseDraft& draft, const results::CaseRecord& record) {
  StoredSection stored;
  for (const results::ProfileSummary& summary : record.profiles) {
    stored.parts.push_back(
        {os::try_read_file(draft.path() / (summary.profiler + results::profile_extension)), summary.notices});
  }
  return stored;
}

bool uses_own_folder(const Destination& destination) {
  std::error_code ignored;
  const auto& [options, writer, since, enclosing] = destination;
  return !enclosing || (options.output_is_named_in_code &&
                        !std::filesystem::equivalent(options.output, enclosing->folder.path(), ignored));
}

}  // namespace

SectionStore::~SectionStore() {
  while (!folders_.empty()) close(folders_.begin());
}

// Closing removes the drafts.
void SectionStore::close(Folders::iterator own) {
  const os::ActingAs acting(own->second.writer);
  folders_.erase(own);
}

bool SectionStore::is_intact(const Destination& destination) const {
  if (!uses_own_folder(destination)) return true;
  const auto known = folders_.find({destination.options.output, destination.writer.id});
  return known != folders_.end() && known->second.folder.is_intact();
}

void SectionStore::open(const Destination& destination, pid_t pid) {
  // A test may clear its output folder between two sections.
  if (is_intact(destination)) return;
  const Folders::key_type key{destination.options.output, destination.writer.id};
  if (const auto known = folders_.find(key); known != folders_.end()) close(known);
  const std::vector<std::string> command = os::command_line(pid);
  as_writer(destination.writer, [&] {
    auto folder = results::ResultFolder::open_for_writing(destination.options.output);
    folder.begin_run({command}, results::RunRole::joins);
    folders_.emplace(key, OwnFolder{std::move(folder), destination.writer});
  });
}

StoredSection SectionStore::store(const Destination& destination, capture::Capture& capture,
                                  const results::CaseRecord& record, Series* series) {
  const SectionOptions& options = destination.options;
  const std::int64_t round = series != nullptr ? series->times_stored++ : 0;
  const auto earlier_rounds = options.rerun == Rerun::keep && round > 0 ? results::EarlierRounds::kept
                                                                        : results::EarlierRounds::removed;
  StoredSection stored;
  const auto store_in = [&](const results::ResultFolder& folder, const std::filesystem::path& parent,
                            const auto& commit) {
    results::CaseRecord written = record;
    if (options.rerun == Rerun::merge) written.section_runs = {0, record.runs};
    std::optional<Namesakes> namesakes;
    if (series != nullptr && series->occurrences.contains(parent)) {
      written.id.occurrence = series->occurrences.at(parent);
    } else {
      namesakes.emplace(parent, written, destination.since);
      const std::int64_t number = namesakes->runs_so_far() + 1;
      if (series == nullptr) written.section_runs = {number, number};
      written.id.occurrence = namesakes->occurrence_for(written);
    }
    results::CaseDraft draft = folder.draft();
    capture.write(draft.path(), written);
    stored = read_draft(draft, written);
    stored.folds_builtins = capture.choice().fold_builtins;
    stored.folder = commit(std::move(draft), written);
    if (series != nullptr) series->occurrences[parent] = written.id.occurrence;
    if (options.rerun == Rerun::keep) folder.keep_as_round(stored.folder, round);
    if (namesakes) namesakes->update(written);
  };

  if (const auto& enclosing = destination.enclosing) {
    store_in(enclosing->folder, enclosing->draft / results::sections_folder,
             [&](results::CaseDraft draft, const results::CaseRecord& written) {
               return results::ResultFolder::commit_section(enclosing->draft, std::move(draft), written,
                                                            earlier_rounds);
             });
  }
  if (uses_own_folder(destination)) {
    OwnFolder& own = folders_.at({options.output, destination.writer.id});
    own.has_changed = true;
    as_writer(own.writer, [&] {
      const results::FolderLock against_other_processes = own.folder.lock_pages();
      store_in(own.folder, own.folder.path() / results::cases_folder,
               [&](results::CaseDraft draft, const results::CaseRecord& written) {
                 return own.folder.path() /
                        own.folder.commit(std::move(draft), written, earlier_rounds).folder;
               });
    });
  }
  return stored;
}

void SectionStore::update_pages(const std::function<void(const results::ResultFolder&)>& write_pages) {
  for (auto& entry : folders_) {
    OwnFolder& own = entry.second;
    if (std::exchange(own.has_changed, false) && own.folder.is_intact())
      as_writer(own.writer, [&] { write_pages(own.folder); });
  }
}

}  // namespace caseprof::sections
