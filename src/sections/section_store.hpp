#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "os/users.hpp"
#include "results/result_folder.hpp"
#include "sections/section_options.hpp"

namespace caseprof::sections {

// The case that `caseprof run` is running.
struct EnclosingCase {
  results::ResultFolder folder;
  std::filesystem::path draft;
};

// One run of a section, as it can be read back. It is kept because another process may replace the files.
struct StoredSection {
  struct Part {
    std::optional<std::string> pprof;  // if there is none, the first notice says why
    results::Notices notices;
  };

  std::filesystem::path folder;
  std::vector<Part> parts;  // one for each profiler
  bool folds_builtins = false;
};

struct Destination {
  SectionOptions options;
  os::User writer;    // who chose `options.output`
  std::string since;  // when the execution began, as `results::utc_now` gives it
  std::optional<EnclosingCase> enclosing;
};

// Runs that stay together in one case folder, as rounds or as their sum.
struct Series {
  std::int64_t times_stored = 0;
  std::map<std::filesystem::path, int> occurrences;  // by the folder that holds it
};

// Where sections go: into the enclosing case if there is one, else, or as well, into a result folder.
class SectionStore {
 public:
  SectionStore() = default;
  SectionStore(const SectionStore&) = delete;
  SectionStore& operator=(const SectionStore&) = delete;
  ~SectionStore();

  // Throws if the section could not be stored, which is better known before it runs.
  void open(const Destination& destination, pid_t pid);
  // False once somebody has removed the result folder that was opened.
  bool is_intact(const Destination& destination) const;
  // `series` is null for a run that overwrites the one before.
  StoredSection store(const Destination& destination, capture::Capture& capture,
                      const results::CaseRecord& record, Series* series);
  // For each result folder written to since the last call.
  void update_pages(const std::function<void(const results::ResultFolder&)>& write_pages);

 private:
  struct OwnFolder {
    results::ResultFolder folder;
    os::User writer;
    bool has_changed = false;
  };
  using Folders = std::map<std::pair<std::filesystem::path, uid_t>, OwnFolder>;

  void close(Folders::iterator own);

  Folders folders_;
};

}  // namespace caseprof::sections
