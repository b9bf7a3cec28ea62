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
#include "results/run_record.hpp"
#include "results/stored_case.hpp"

namespace caseprof::results {

// What becomes of the rounds of an earlier result that is replaced.
enum class EarlierRounds : bool { removed, kept };

struct FolderContent {
  RunRecord run;
  RunContext context;
  std::vector<SourceRun> merged_from;
  std::vector<std::string> merge_warnings;
  std::vector<StoredCase> cases;      // ordered by id
  std::vector<std::string> problems;  // one sentence for each case folder that could not be read

  // A filtered or interrupted run leaves such cases in place.
  bool is_from_earlier_run(const StoredCase& stored) const {
    return stored.record.finished < context.started;
  }
  // Why `cases` may not be those of one whole run.
  std::vector<std::string> caveats() const;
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
  void write_run(const RunRecord& run) const;
  void write_merged_run(const MergedRuns& merged) const;
  CaseDraft draft() const;
  // Like `commit`, for a draft that already has its case.json.
  void adopt(CaseDraft draft, const CaseId& id) const;
  // Writes case.json, then puts the draft in the place of any earlier result of that case, in one step.
  StoredCase commit(CaseDraft draft, const CaseRecord& record,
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
  // Removes the results of every other case, and nothing that caseprof did not write.
  void keep_only(const std::set<CaseId>& current) const;
  FolderContent read() const;
  // Held from `read` until a page is written, it makes the last page written the most complete.
  FolderLock lock_pages() const;

 private:
  ResultFolder(std::filesystem::path path, std::shared_ptr<DraftArea> drafts);

  // Each returns the name that the case got in `parent`.
  static std::string place(CaseDraft draft, const CaseId& id, const std::filesystem::path& parent,
                           EarlierRounds rounds);
  static std::string publish(CaseDraft draft, const CaseRecord& record, const std::filesystem::path& parent,
                             EarlierRounds rounds);

  std::filesystem::path path_;
  std::shared_ptr<DraftArea> drafts_;
};

}  // namespace caseprof::results
