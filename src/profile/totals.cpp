#include "profile/totals.hpp"

#include <algorithm>

#include "profile/stack_walk.hpp"

namespace caseprof::profile {

std::vector<FunctionTotal> function_totals(const Profile& profile, std::size_t metric) {
  std::vector<std::string_view> names;
  names.reserve(profile.functions().size());
  for (const Function& function : profile.functions()) names.emplace_back(function.name);
  return function_totals(profile, self_by_stack(profile, metric), names);
}

std::vector<FunctionTotal> function_totals(const Profile& profile, const std::vector<std::int64_t>& self,
                                           const std::vector<std::string_view>& names) {
  std::vector<FunctionTotal> rows;
  std::vector<std::size_t> row_of_function;
  tsl::robin_map<std::string_view, std::size_t> row_of_name;
  for (const std::string_view name : names) {
    const auto [entry, added] = row_of_name.try_emplace(name, rows.size());
    if (added) rows.push_back({std::string(name)});
    row_of_function.push_back(entry->second);
  }

  const std::vector<std::int64_t> inclusive = with_callees(profile, self);
  std::vector<std::uint32_t> depths(rows.size());
  const auto row_of = [&](StackId stack) {
    return row_of_function[index_of(profile[profile[stack].frame].function)];
  };
  std::uint32_t depth = 0;
  const auto enter = [&](StackId stack) {
    FunctionTotal& row = rows[row_of(stack)];
    const std::int64_t cost = inclusive[index_of(stack)];
    row.self += self[index_of(stack)];
    if (depths[row_of(stack)]++ == 0 && cost != 0) {
      row.inclusive += cost;
      if (profile[profile[stack].frame].inlined) row.inlined += cost;
      row.depth = std::max(row.depth, depth);
    }
    ++depth;
  };
  walk_stacks(profile, enter, [&](StackId stack) {
    --depths[row_of(stack)];
    --depth;
  });

  std::erase_if(rows, [](const FunctionTotal& row) { return row.self == 0 && row.inclusive == 0; });
  std::ranges::sort(rows, [](const FunctionTotal& left, const FunctionTotal& right) {
    return std::tie(right.self, right.inclusive, left.name) < std::tie(left.self, left.inclusive, right.name);
  });
  return rows;
}

}  // namespace caseprof::profile
