#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "results/case_record.hpp"
#include "results/drafts.hpp"
#include "results/folder_name.hpp"
#include "results/placement.hpp"
#include "results/run_record.hpp"
#include "results/stored_case.hpp"

namespace caseprof::results {

inline constexpr std::string_view cases_folder = "cases";

// Whether a run describes itself in run.json in place of an earlier one, or only if there is none.
enum class RunRole : bool { joins, leads };

struct FolderContent {
  RunRecord run;
  RunContext context;
  std::vector<SourceRun> merged_from;
  std::vector<std::string> merge_warnings;
  std::vector<StoredCase> cases;      // ordered by id
  std::vector<std::string> problems;  // one sentence for each case folder that could not be read

  bool is_from_earlier_run(const StoredCase& stored) const {
    return stored.record.finished < context.started;
  }
  // Why `cases` may not be those of one whole run.
  std::vector<std::string> caveats() const;
  // Leaves out the suites of which only earlier runs have cases, and returns their names.
  std::vector<std::string> drop_earlier_suites();
};

// Format 1. Threads and processes may add cases to one folder at the same time.
class ResultFolder {
 public:
  // Creates the folder if need be. Refuses a non-empty one that is not a result folder, or is of a newer
  // format.
  static ResultFolder open_for_writing(const std::filesystem::path& path);

  // Changes nothing. Refuses a folder that is missing, is not a result folder, or is of a newer format.
  static FolderContent read_existing(const std::filesystem::path& path);

  // Likewise, but the folder of one case, round or section reads as a result folder with only that.
  static FolderContent read_case_or_all(const std::filesystem::path& path);
  // The kept rounds of the case in root/case_folder. Two cases with as many rounds have them in the same
  // order.
  static std::vector<StoredCase> read_rounds(const std::filesystem::path& root,
                                             const std::filesystem::path& case_folder,
                                             std::vector<std::string>& problems);

  // Absolute.
  const std::filesystem::path& path() const { return path_; }

  // False once somebody has removed the folder or its content.
  bool is_intact() const;
  bool has_run() const;
  // Every case stored from now on names this run. An earlier run.json stays until the first of them, so that
  // a run which is refused changes nothing.
  void begin_run(RunRecord run, RunRole role = RunRole::leads);
  // Likewise, for a run that was begun in another folder.
  void share_run(const ResultFolder& other);
  // Writes run.json now, for a run that has no case to store.
  void describe_run() const;
  // Of the run that was begun.
  const std::string& started() const;
  void write_merged_run(const MergedRuns& merged) const;
  CaseDraft draft() const;
  // A draft that readers see as `so_far` until it is committed, here or elsewhere. It replaces nothing.
  CaseDraft shown_draft(CaseRecord so_far) const;
  // Like `commit`, for a draft that already has its case.json.
  void adopt(CaseDraft draft, const CaseId& id) const;
  // Writes case.json, then puts the draft in the place of its program's earlier result of that case, in one
  // step. If it throws, the draft is still the caller's.
  StoredCase commit(CaseDraft&& draft, CaseRecord record,
                    EarlierRounds rounds = EarlierRounds::removed) const;
  // Likewise, but into a case that is still a draft. Returns the section's folder.
  static std::filesystem::path commit_section(const std::filesystem::path& parent_draft, CaseDraft section,
                                              const CaseRecord& record,
                                              EarlierRounds rounds = EarlierRounds::removed);
  // Likewise, as rounds/<number>/. The folders of what it returns are relative to `parent_draft`.
  static StoredCase commit_round(const std::filesystem::path& parent_draft, CaseDraft round,
                                 const CaseRecord& record, std::size_t number);
  // Whether there is a result of the case that was not interrupted, or that has a finished round.
  bool has_finished(const CaseId& id) const;
  // Copies the files of a committed case or section to rounds/<number>/ within it.
  void keep_as_round(const std::filesystem::path& case_folder, std::int64_t number) const;
  FolderContent read() const;
  // Held from `read` until a page is written, it makes the last page written the most complete.
  FolderLock lock_pages() const;

 private:
  ResultFolder(std::filesystem::path path, std::shared_ptr<DraftArea> drafts);

  struct OpenRun;

  void stamp(CaseRecord& record) const;

  std::filesystem::path path_;
  std::shared_ptr<DraftArea> drafts_;
  std::shared_ptr<OpenRun> run_;  // null until one is begun
};

}  // namespace caseprof::results
