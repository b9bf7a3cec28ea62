#include "profile/totals.hpp"

#include <algorithm>

#include "profile/stack_walk.hpp"

namespace caseprof::profile {

std::vector<FunctionTotal> function_totals(const Profile& profile, std::size_t metric) {
  std::vector<FunctionTotal> rows;
  std::vector<std::size_t> row_of_function;
  tsl::robin_map<std::string_view, std::size_t> row_of_name;
  for (const Function& function : profile.functions()) {
    const auto [entry, added] = row_of_name.try_emplace(function.name, rows.size());
    if (added) rows.push_back({function.name});
    row_of_function.push_back(entry->second);
  }

  const std::vector<std::int64_t> self = self_by_stack(profile, metric);
  const std::vector<std::int64_t> inclusive = with_callees(profile, self);
  std::vector<std::uint32_t> depths(rows.size());
  const auto row_of = [&](StackId stack) {
    return row_of_function[index_of(profile[profile[stack].frame].function)];
  };
  walk_stacks(
      profile,
      [&](StackId stack) {
        const std::size_t row = row_of(stack);
        rows[row].self += self[index_of(stack)];
        if (depths[row]++ == 0) rows[row].inclusive += inclusive[index_of(stack)];
      },
      [&](StackId stack) { --depths[row_of(stack)]; });

  std::erase_if(rows, [](const FunctionTotal& row) { return row.self == 0 && row.inclusive == 0; });
  std::ranges::sort(rows, [](const FunctionTotal& left, const FunctionTotal& right) {
    return std::tie(right.self, right.inclusive, left.name) < std::tie(left.self, left.inclusive, right.name);
  });
  return rows;
}

}  // namespace caseprof::profile
