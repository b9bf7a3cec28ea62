#include "results/placement.hpp"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/guarded_paths.hpp"
#include "results/folder_name.hpp"
#include "results/json.hpp"
#include "results/stored_case.hpp"

namespace caseprof::results {
namespace {

namespace fs = std::filesystem;

std::optional<CaseRecord> record_in(const fs::path& folder) {
  try {
    return read_case(folder);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

// One file at a time and case.json last, so that the folders within `target` stay where they are.
void replace_files(const fs::path& source, const fs::path& target) {
  std::vector<fs::path> stale = files_in(target);
  std::vector<fs::path> files = files_in(source);
  std::partition(files.begin(), files.end(),
                 [](const fs::path& file) { return file.filename() != case_file; });
  for (const fs::path& file : files) {
    const fs::path replaced = target / file.filename();
    if (os::guarded_rename(file, replaced) != 0)
      throw os::system_error("cannot replace " + replaced.string());
    std::erase(stale, replaced);
  }
  for (const fs::path& file : stale) os::guarded_remove(file);
}

// The ends of the program's path that the newcomer's lacks, shortest first, and last the whole path.
std::vector<std::string> telling_ends(const std::string& program, const std::string& newcomer) {
  std::vector<std::string> ends;
  for (std::size_t slash = program.size(); slash-- > 0;) {
    if (program[slash] == '/' && !newcomer.ends_with(std::string_view(program).substr(slash)))
      ends.push_back(program.substr(slash + 1));
  }
  ends.push_back(program);
  return ends;
}

// When two programs take turns, the one that comes back has an earlier result that made way for the other.
void bring_back_earlier(const fs::path& parent, const CaseRecord& record, const std::string& other_program) {
  CaseId id = record.id;
  for (const std::string& suite : telling_ends(record.program, other_program)) {
    id.suite = suite;
    auto aside = record_in(parent / folder_name(id));
    if (aside && aside->program == record.program && aside->own_suite == record.id.suite)
      return bring_back(parent / folder_name(id), std::move(*aside));
  }
}

bool is_cut_short(const CaseRecord& record) {
  return record.status == Status::interrupted || record.status == Status::crashed;
}

bool move_case(const fs::path& folder, const CaseRecord& renamed) {
  const fs::path target = folder.parent_path() / folder_name(renamed.id);
  if (os::guarded_rename(folder, target) != 0) return false;
  os::write_file_atomically(target / case_file, write_case_json(renamed));
  return true;
}

}  // namespace

bool are_different_programs(const std::string& one, const std::string& other) {
  return !one.empty() && !other.empty() && one != other;
}

// A merge holds the cases' folder for as long as it adds to it, and the result folder is the user's to lock.
FolderLock lock_placement(const fs::path& parent) {
  const fs::path drafts = parent.parent_path() / drafts_folder;
  return FolderLock(is_real_folder(drafts) ? drafts : parent);
}

void bring_back(const fs::path& folder, CaseRecord record) {
  record.id.suite = std::exchange(record.own_suite, std::nullopt).value_or(record.id.suite);
  const fs::path target = folder.parent_path() / folder_name(record.id);
  if (auto other = record_in(target); other && are_different_programs(other->program, record.program))
    set_aside(target, std::move(*other), record.program);
  move_case(folder, record);
}

void set_aside(const fs::path& folder, CaseRecord record, const std::string& newcomer) {
  const std::string own_suite = record.own_suite.value_or(record.id.suite);
  const std::string present_suite = record.id.suite;
  record.own_suite = own_suite;
  for (const std::string& suite : telling_ends(record.program, newcomer)) {
    if (suite == own_suite || suite == present_suite) continue;
    record.id.suite = suite;
    const fs::path target = folder.parent_path() / folder_name(record.id);
    if (const auto earlier = record_in(target)) {
      if (earlier->program != record.program || earlier->own_suite != own_suite) continue;
      if (is_cut_short(record) && !is_cut_short(*earlier)) continue;
      os::guarded_remove(target);  // what this result has replaced
    }
    if (move_case(folder, record)) return;
  }
  throw os::Error("cannot keep " + folder.string() + ", which is a result of " + record.program +
                  ", under another name. Choose another folder with --output.");
}

std::string place_case(CaseDraft&& draft, const CaseRecord& record, const fs::path& parent,
                       EarlierRounds rounds) {
  if (draft.path().parent_path() == parent) {
    draft.leave();
    return draft.path().filename();
  }
  std::string name = folder_name(record.id);
  if (draft.move_to(parent / name)) return name;

  const FolderLock placing = lock_placement(parent);
  if (const auto earlier = record_in(parent / name); earlier && earlier->id != record.id)
    name = hashed_folder_name(record.id);
  // A writer needs no lock to fill a gap, so only what has been looked at is replaced.
  for (;;) {
    if (draft.move_to(parent / name)) return name;
    const std::optional<CaseRecord> earlier = record_in(parent / name);
    if (!earlier || !are_different_programs(earlier->program, record.program)) break;
    set_aside(parent / name, *earlier, record.program);
    if (!is_cut_short(record)) bring_back_earlier(parent, record, earlier->program);
  }
  if (rounds == EarlierRounds::kept && is_real_folder(parent / name)) {
    replace_files(draft.path(), parent / name);
  } else {
    draft.replace(parent / name);
  }
  const CaseDraft replaced = std::move(draft);
  return name;
}

}  // namespace caseprof::results
