#pragma once

#include <array>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "results/renewal.hpp"

namespace caseprof::results {

// Where the two builds of a comparison store their rounds, the old one first. An earlier comparison stays in
// its place until this one is whole.
class ComparisonFolders {
 public:
  ComparisonFolders(ResultFolder output, const std::array<RunRecord, 2>& runs);

  // Until `close`.
  const std::vector<ResultFolder>& sides() const { return sides_; }

  struct Closed {
    std::filesystem::path output;                  // the folder that has this comparison
    std::optional<std::filesystem::path> earlier;  // where one that it does not supersede has gone
  };
  // With what each side stored, unless the comparison was cut short.
  Closed close(const std::optional<std::array<std::vector<Renewal>, 2>>& whole);

 private:
  std::filesystem::path take_usual_place();

  ResultFolder output_;
  std::string started_ = utc_now();
  std::optional<ResultFolder> kept_;  // unless the usual place was free
  std::vector<ResultFolder> sides_;
};

}  // namespace caseprof::results
