#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "report/page.hpp"
#include "results/stored_case.hpp"

namespace caseprof::report {

// Cases' parts of the index, made while later cases still run. Safe from any thread.
class EarlyDetails {
 public:
  // Does nothing once many are held.
  void prepare(const std::filesystem::path& root, const results::StoredCase& stored);
  // Nothing unless that very result was prepared.
  std::optional<PagePart> take(const results::StoredCase& stored);

 private:
  std::mutex mutex_;
  std::map<std::pair<std::filesystem::path, std::string>, PagePart>
      parts_;  // by folder and time of finishing
  std::size_t bytes_ = 0;
};

}  // namespace caseprof::report
