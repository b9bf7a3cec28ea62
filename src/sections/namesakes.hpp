#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "results/case_record.hpp"

namespace caseprof::sections {

// The results that a folder holds of one section of one program. They decide what a new one may replace.
// Nobody else may store a section there meanwhile.
class Namesakes {
 public:
  // Those that were stored from `since` on, as `results::utc_now` gives it, are of the same execution.
  Namesakes(const std::filesystem::path& parent, const results::CaseRecord& section, std::string since);

  // The first that holds nothing that would be lost.
  int occurrence_for(const results::CaseRecord& section) const;
  // Of those that overwrite each other, in this execution.
  std::int64_t runs_so_far() const;
  // Once `stored` is in its place: removes what it outdates, and tells the others how many runs there are.
  void update(const results::CaseRecord& stored);

 private:
  struct Entry {
    std::filesystem::path folder;
    results::CaseRecord record;
  };

  bool is_current(const results::CaseRecord& record) const;

  std::string since_;
  std::vector<Entry> entries_;  // by occurrence
};

}  // namespace caseprof::sections
