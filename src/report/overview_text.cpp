#include "report/overview_text.hpp"

#include <fmt/format.h>

#include "analysis/names.hpp"
#include "report/phrases.hpp"
#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::report {

std::string overview_advice(const analysis::Overview& overview) {
  return overview.has_unexplained_waiting() ? "To see what the cases wait for, add -p cpu,wall." : "";
}

std::string overview_text(const analysis::Overview& overview, bool shows_suites) {
  if (!overview.is_worth_showing()) return "";
  constexpr std::size_t function_columns = 60;
  const auto row = [&overview](std::int64_t time_ns, const std::string& what) {
    return fmt::format(
        "  {:>8} {:>6}  {}\n", text::format_time(time_ns),
        text::format_share(static_cast<double>(time_ns), static_cast<double>(overview.wall_ns())), what);
  };
  std::string text = fmt::format("The slowest cases, of {} in all with {} of CPU time:\n",
                                 text::format_time(overview.wall_ns()), text::format_time(overview.cpu_ns()));
  for (const analysis::Overview::Case& slow : overview.slowest_cases())
    text += row(slow.wall_ns,
                text::printable((shows_suites ? slow.id.suite + ": " : "") + display_name(slow.id)));
  const auto costs = overview.largest_costs();
  if (!costs.empty()) text += "The largest costs:\n";
  for (const analysis::Overview::Cost& cost : costs) {
    text += row(cost.time_ns, fmt::format("{:<9}  {}, in {}", cost.is_waiting ? "waiting" : "computing",
                                          analysis::short_name(cost.function, function_columns),
                                          text::counted(cost.cases, "case")));
  }
  if (const std::string advice = overview_advice(overview); !advice.empty()) text += advice + '\n';
  return text + '\n';
}

}  // namespace caseprof::report
