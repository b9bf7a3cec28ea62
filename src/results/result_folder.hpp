#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "results/case_record.hpp"

namespace caseprof::results {

// The part of run.json that the caller knows; the machine, the time and the versions are added to it.
struct RunRecord {
  std::vector<std::string> command;
  std::map<std::string, std::string> options;
};

struct StoredCase {
  std::filesystem::path folder;  // relative to the result folder
  CaseRecord record;
  std::vector<StoredCase> sections;
};

struct FolderContent {
  RunRecord run;
  std::vector<StoredCase> cases;      // ordered by id
  std::vector<std::string> problems;  // one sentence for each case folder that could not be read
};

// A case folder being filled, out of the readers' sight. Removed unless it is committed. Movable.
class CaseDraft {
 public:
  // Absolute.
  const std::filesystem::path& path() const;
};

// Format 1. Threads and processes may add cases to one folder at the same time.
class ResultFolder {
 public:
  // Creates the folder if need be. Refuses a non-empty one that is not a result folder, or is of a newer
  // format.
  static ResultFolder open_for_writing(const std::filesystem::path& path);

  // Absolute.
  const std::filesystem::path& path() const;

  void write_run(const RunRecord& run) const;
  CaseDraft draft() const;
  // Writes case.json, then puts the draft in the place of any earlier result of that case, in one step.
  StoredCase commit(CaseDraft draft, const CaseRecord& record) const;
  // Removes the results of every other case, and nothing that caseprof did not write.
  void keep_only(const std::set<CaseId>& current) const;
  FolderContent read() const;
};

// Writes STEM.pb.gz and STEM.svg into a case's folder, and returns their names.
std::vector<std::string> store_profile(const std::filesystem::path& case_folder, const std::string& stem,
                                       const profile::Profile& profile, const std::string& title);

}  // namespace caseprof::results
