#include "results/notice_migration.hpp"

#include <array>
#include <utility>

namespace caseprof::results {

Notice notice_of_old_warning(std::string sentence) {
  // Those that behaviour depends on. They are words of the past, and do not follow notice_table.cpp.
  constexpr auto old_starts = std::to_array<std::pair<std::string_view, NoticeCode>>({
      {"Too few samples", NoticeCode::few_samples},
      {"Allocations were only partly observed", NoticeCode::incomplete},
      {"Some calls were not counted", NoticeCode::incomplete},
  });
  for (const auto& [start, code] : old_starts) {
    if (sentence.starts_with(start)) return notice(code, std::move(sentence));
  }
  return notice(NoticeCode::other, std::move(sentence));
}

}  // namespace caseprof::results
