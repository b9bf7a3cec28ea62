#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "capture/section_options.hpp"
#include "results/result_folder.hpp"

namespace caseprof::capture {

// The case that `caseprof run` is running.
struct EnclosingCase {
  results::ResultFolder folder;
  std::filesystem::path draft;
};

// One run of a section, as it can be read back. It is kept because another process may replace the files.
struct StoredSection {
  std::filesystem::path folder;
  std::vector<std::string> pprofs;
  std::vector<std::string> missing;  // why some of its profilers made no profile
};

// Where sections go: into the enclosing case if there is one, else, or as well, into a result folder.
class SectionStore {
 public:
  explicit SectionStore(std::optional<EnclosingCase> enclosing) : enclosing_(std::move(enclosing)) {}

  // Throws if the section could not be stored, which is better known before it runs.
  void open(const SectionOptions& options, pid_t pid);
  // `round` is the run's number if every run is kept.
  StoredSection store(const SectionOptions& options, Capture& capture, const results::CaseRecord& record,
                      std::optional<std::int64_t> round);
  // The result folders written to since the last call, whose pages are out of date.
  std::vector<results::ResultFolder> take_changed_folders();

 private:
  struct OwnFolder {
    results::ResultFolder folder;
    bool has_changed = false;
  };

  bool uses_own_folder(const SectionOptions& options) const;

  std::optional<EnclosingCase> enclosing_;
  std::map<std::filesystem::path, OwnFolder> folders_;
};

}  // namespace caseprof::capture
