#pragma once

#include <string>
#include <vector>

#include "results/case_record.hpp"

namespace caseprof::results {

// The case's own and its profiles'.
Notices all_notices_of(const CaseRecord& record);

// Once a summary is the sum of several, makes its notices speak of all of them, and not only of those that
// had the notice.
void settle_notices(ProfileSummary& sum);

// Each notice once, added up over the cases or rounds that have it.
class NoticeTally {
 public:
  struct Entry {
    Notice sum;
    std::vector<std::string> holders;
  };

  void add(const std::string& holder, const Notices& notices);
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  std::vector<Entry> entries_;
};

}  // namespace caseprof::results
