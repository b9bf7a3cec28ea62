#include "profile/totals.hpp"

#include <algorithm>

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

  std::vector<std::size_t> last_counted_in(rows.size(), profile.samples().size());
  for (std::size_t sample = 0; sample < profile.samples().size(); ++sample) {
    const std::int64_t value = profile.values(sample)[metric];
    const StackId leaf = profile.samples()[sample].stack;
    for (StackId stack = leaf; stack != StackId::empty; stack = profile[stack].caller) {
      const std::size_t row = row_of_function[index_of(profile[profile[stack].frame].function)];
      if (stack == leaf) rows[row].self += value;
      if (last_counted_in[row] != sample) rows[row].inclusive += value;
      last_counted_in[row] = sample;
    }
  }

  std::erase_if(rows, [](const FunctionTotal& row) { return row.self == 0 && row.inclusive == 0; });
  std::ranges::sort(rows, [](const FunctionTotal& left, const FunctionTotal& right) {
    return std::tie(right.self, right.inclusive, left.name) < std::tie(left.self, left.inclusive, right.name);
  });
  return rows;
}

}  // namespace caseprof::profile
