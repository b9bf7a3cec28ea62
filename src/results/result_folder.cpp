#include "results/result_folder.hpp"

#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>
#include <set>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/guarded_paths.hpp"
#include "results/json.hpp"

namespace caseprof::results {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view run_file = "run.json";

void make_real_folder(const fs::path& path) {
  if (os::guarded_mkdir(path) == 0) return;
  if (errno != EEXIST) throw os::system_error("cannot create " + path.string());
  if (is_real_folder(path)) return;
  throw os::Error(
      fmt::format("cannot use {}: it is a file or a link, not a folder. Remove it, or choose another folder "
                  "with --output.",
                  path.string()));
}

std::string publish(CaseDraft&& draft, const CaseRecord& record, const fs::path& parent,
                    EarlierRounds rounds) {
  const auto write = draft.is_shown() ? os::write_file_atomically : os::write_file;
  write(draft.path() / case_file, write_case_json(record));
  return place_case(std::move(draft), record, parent, rounds);
}

std::optional<std::string> read_run_text(const fs::path& root) {
  return is_irregular(root / run_file) ? std::nullopt : os::try_read_file(root / run_file);
}

// For a folder without a readable run.json.
bool holds_results(const fs::path& path, bool has_other_run_file) {
  if (is_real_folder(path / drafts_folder)) return true;
  // Copying may drop the hidden mark, and cases may have been gathered without their run.json.
  const auto is_own_case = [](const fs::path& folder) { return id_of_own_case(folder).has_value(); };
  return !has_other_run_file && std::ranges::any_of(case_folders_in(path / cases_folder), is_own_case);
}

void require_result_folder(const fs::path& path) {
  // Listed before the mark is looked for: whatever another writer adds comes after its mark.
  std::vector<fs::path> entries = entries_of(path);
  std::erase(entries, path / "lost+found");
  if (entries.empty()) return;

  const auto run_text = read_run_text(path);
  const auto run = run_text ? read_run_json(*run_text) : std::nullopt;
  if (run && run->format > current_format) {
    throw os::Error(
        fmt::format("cannot write to {}: its results have format {}, and this caseprof writes format {}. "
                    "Upgrade caseprof, or "
                    "choose another folder with --output.",
                    path.string(), run->format, current_format));
  }
  if (run || holds_results(path, run_text.has_value())) return;
  throw os::Error(
      fmt::format("cannot write to {}: it is not empty (it holds {}) and is not a caseprof result folder. "
                  "Choose a new or empty "
                  "folder with --output.",
                  path.string(), entries.front().filename().string()));
}

}  // namespace

std::vector<std::string> FolderContent::caveats() const {
  std::vector<std::string> sentences = merge_warnings;
  const auto earlier =
      std::ranges::count_if(cases, [this](const StoredCase& stored) { return is_from_earlier_run(stored); });
  if (earlier > 0 && earlier < std::ssize(cases)) {
    sentences.push_back(
        fmt::format("An earlier run, perhaps of another build, left {} of the {} cases. Leave them out with "
                    "--filter, or record all again.",
                    earlier, cases.size()));
  }
  return sentences;
}

std::vector<std::string> FolderContent::drop_earlier_suites() {
  std::set<std::string> current;
  for (const StoredCase& stored : cases) {
    if (!is_from_earlier_run(stored)) current.insert(stored.record.id.suite);
  }
  std::vector<std::string> dropped;
  std::erase_if(cases, [&](const StoredCase& stored) {
    const CaseId& id = stored.record.id;
    if (current.empty() || current.contains(id.suite)) return false;
    add_new_texts(dropped, {id.suite.empty() ? id.name : id.suite});
    return true;
  });
  return dropped;
}

struct ResultFolder::OpenRun {
  RunRecord record;
  RunContext context;
  std::atomic<bool> is_described = false;
};

ResultFolder::ResultFolder(fs::path path, std::shared_ptr<DraftArea> drafts)
    : path_(std::move(path)), drafts_(std::move(drafts)) {}

ResultFolder ResultFolder::open_for_writing(const fs::path& path) {
  const fs::path named = path.has_filename() ? path : path.parent_path();
  if (const os::Location place = os::locate(named, os::Access::write); place.folder)
    os::refuse_if_planted(place, path);
  std::error_code error;
  fs::create_directories(path, error);
  fs::path root = error ? fs::path() : fs::canonical(path, error);
  if (error)
    throw os::system_error(fmt::format("cannot create the result folder '{}'", path.string()), error.value());
  require_result_folder(root);
  make_real_folder(root / drafts_folder);
  make_real_folder(root / cases_folder);
  auto drafts = std::make_shared<DraftArea>(root / drafts_folder);
  return {std::move(root), std::move(drafts)};
}

FolderContent ResultFolder::read_existing(const fs::path& path) {
  std::error_code error;
  const fs::directory_iterator listing(path, error);
  if (error)
    throw os::system_error(fmt::format("cannot read the result folder '{}'", path.string()), error.value());
  const auto run_text = read_run_text(path);
  const auto run = run_text ? read_run_json(*run_text) : std::nullopt;
  if (run && run->format > current_format) {
    throw os::Error(
        fmt::format("cannot read {}: it has format {}, and this caseprof reads format {}. Upgrade caseprof.",
                    (path / run_file).string(), run->format, current_format));
  }
  if (!run && !holds_results(path, /*has_other_run_file=*/false)) {
    throw os::Error(
        fmt::format("'{}' is not a caseprof result folder: it has neither caseprof's {} nor a case in {}/. "
                    "Name a folder that "
                    "was given to --output.",
                    path.string(), run_file, cases_folder));
  }
  return ResultFolder(path, nullptr).read();
}

FolderContent ResultFolder::read_case_or_all(const fs::path& path) {
  if (::access((path / case_file).c_str(), F_OK) != 0) return read_existing(path);
  try {
    return {.cases = {{"", read_case(path)}}};
  } catch (const std::runtime_error& error) {
    throw os::Error(fmt::format("cannot read {}: {}.", (path / case_file).string(), error.what()));
  }
}

std::vector<StoredCase> ResultFolder::read_rounds(const fs::path& root, const fs::path& case_folder,
                                                  std::vector<std::string>& problems) {
  return read_cases(root, case_folder / rounds_folder, problems);
}

bool ResultFolder::is_intact() const {
  return is_real_folder(drafts_->path()) && is_real_folder(path_ / cases_folder);
}

bool ResultFolder::has_run() const { return ::access((path_ / run_file).c_str(), F_OK) == 0; }

void ResultFolder::begin_run(RunRecord run, RunRole role) {
  run_ = std::make_shared<OpenRun>();
  run_->record = std::move(run);
  run_->context = RunContext::here_and_now();
  if (!has_run()) describe_run();
  if (role == RunRole::joins) run_->is_described = true;
}

void ResultFolder::share_run(const ResultFolder& other) {
  run_ = std::make_shared<OpenRun>();
  run_->record = other.run_->record;
  run_->context = other.run_->context;
  describe_run();
}

void ResultFolder::describe_run() const {
  if (!run_ || run_->is_described.exchange(true)) return;
  os::write_file_atomically(path_ / run_file, write_run_json(run_->record, run_->context));
}

const std::string& ResultFolder::started() const { return run_->context.started; }

void ResultFolder::stamp(CaseRecord& record) const {
  describe_run();
  if (run_) record.run = {run_->context.started, run_->record.command};
}

void ResultFolder::write_merged_run(const MergedRuns& merged) const {
  os::write_file_atomically(path_ / run_file, write_run_json(merged));
}

CaseDraft ResultFolder::draft() const { return CaseDraft(drafts_); }

CaseDraft ResultFolder::shown_draft(CaseRecord so_far) const {
  stamp(so_far);
  CaseDraft shown = draft();
  os::write_file(shown.path() / output_file, "");
  os::write_file(shown.path() / case_file, write_case_json(so_far));
  if (!shown.show_at(path_ / cases_folder / folder_name(so_far.id)))
    shown.show_at(path_ / cases_folder / hashed_folder_name(so_far.id));
  return shown;
}

void ResultFolder::adopt(CaseDraft draft, const CaseId& id) const {
  const CaseRecord record{.id = id, .program = read_case(draft.path()).program};
  place_case(std::move(draft), record, path_ / cases_folder, EarlierRounds::removed);
}

StoredCase ResultFolder::commit(CaseDraft&& draft, CaseRecord record, EarlierRounds rounds) const {
  stamp(record);
  if (record.finished.empty()) record.finished = utc_now();
  const fs::path folder =
      fs::path(cases_folder) / publish(std::move(draft), record, path_ / cases_folder, rounds);
  std::vector<std::string> left_to_read;
  return {folder, std::move(record), read_cases(path_, folder / sections_folder, left_to_read)};
}

fs::path ResultFolder::commit_section(const fs::path& parent_draft, CaseDraft section,
                                      const CaseRecord& record, EarlierRounds rounds) {
  const fs::path sections = parent_draft / sections_folder;
  make_real_folder(sections);
  return sections / publish(std::move(section), record, sections, rounds);
}

StoredCase ResultFolder::commit_round(const fs::path& parent_draft, CaseDraft round, const CaseRecord& record,
                                      std::size_t number) {
  const fs::path folder = fs::path(rounds_folder) / std::to_string(number);
  os::write_file(round.path() / case_file, write_case_json(record));
  make_real_folder(parent_draft / rounds_folder);
  round.move_to(parent_draft / folder);
  std::vector<std::string> left_to_read;
  return {folder, record, read_cases(parent_draft, folder / sections_folder, left_to_read)};
}

bool ResultFolder::has_finished(const CaseId& id) const {
  return std::ranges::any_of(
      std::array{folder_name(id), hashed_folder_name(id)}, [&](const std::string& name) {
        const fs::path folder = path_ / cases_folder / name;
        return id_stored_in(folder) == id &&
               (read_case(folder).status != Status::interrupted || is_real_folder(folder / rounds_folder));
      });
}

void ResultFolder::keep_as_round(const fs::path& case_folder, std::int64_t number) const {
  CaseDraft round = draft();
  for (const fs::path& file : files_in(case_folder)) {
    std::error_code error;
    fs::copy_file(file, round.path() / file.filename(), error);
    if (error) throw os::system_error("cannot keep a round of " + case_folder.string(), error.value());
  }
  make_real_folder(case_folder / rounds_folder);
  round.replace(case_folder / rounds_folder / std::to_string(number));
}

FolderContent ResultFolder::read() const {
  FolderContent content;
  if (const auto text = read_run_text(path_)) {
    if (auto stored = read_run_json(*text)) {
      content.run = std::move(stored->run);
      content.context = std::move(stored->context);
      content.merged_from = std::move(stored->merged_from);
      content.merge_warnings = std::move(stored->warnings);
    } else {
      content.problems.push_back(fmt::format("Cannot read {}: it is damaged.", run_file));
    }
  } else if (is_irregular(path_ / run_file)) {
    content.problems.push_back(fmt::format("Cannot read {}: it is a link, or not a regular file.", run_file));
  }
  content.cases = read_cases(path_, cases_folder, content.problems);
  return content;
}

FolderLock ResultFolder::lock_pages() const { return FolderLock(path_ / cases_folder); }

}  // namespace caseprof::results
