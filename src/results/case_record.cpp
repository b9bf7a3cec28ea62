#include "results/case_record.hpp"

#include <algorithm>

namespace caseprof::results {

std::string_view name_of(Status status) {
  switch (status) {
    case Status::passed:
      return "passed";
    case Status::failed:
      return "failed";
    case Status::crashed:
      return "crashed";
    case Status::timeout:
      return "timeout";
    case Status::skipped:
      return "skipped";
    case Status::interrupted:
      return "interrupted";
  }
  return {};
}

bool is_failure(Status status) {
  return status == Status::failed || status == Status::crashed || status == Status::timeout;
}

int severity(Status status) {
  constexpr std::array order{Status::skipped, Status::passed,  Status::interrupted,
                             Status::failed,  Status::timeout, Status::crashed};
  return static_cast<int>(std::ranges::find(order, status) - order.begin());
}

}  // namespace caseprof::results
