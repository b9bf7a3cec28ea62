#include "compare/function_shares.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <numeric>
#include <set>

#include "analysis/main_thread.hpp"
#include "analysis/own_code.hpp"
#include "analysis/roles.hpp"
#include "profile/totals.hpp"

namespace caseprof::compare {
namespace {

std::vector<FunctionShare> shares_in(const profile::Profile& profile, std::size_t metric,
                                     const std::string& program, Names& names) {
  const std::vector<std::int64_t> self = analysis::measured_by_stack(profile, metric);
  const auto whole = static_cast<double>(std::reduce(self.begin(), self.end()));
  if (whole <= 0) return {};
  const std::vector<analysis::Role> roles = analysis::roles_of(profile);
  std::vector<std::string> matched;
  std::set<std::string> own;
  for (std::size_t index = 0; index < roles.size(); ++index) {
    matched.push_back(matching_name(profile.functions()[index], program));
    if (analysis::is_own(roles[index])) own.insert(matched.back());
  }
  const auto share = [whole](std::int64_t part) { return static_cast<double>(part) / whole; };
  std::vector<FunctionShare> shares;
  for (const auto& total : profile::function_totals(profile, self, {matched.begin(), matched.end()})) {
    shares.push_back({names.intern({total.name}), share(total.self), share(total.inclusive),
                      share(total.inlined), total.depth, own.contains(total.name)});
  }
  shares.shrink_to_fit();
  return shares;
}

}  // namespace

std::string matching_name(const profile::Function& function, const std::string& program) {
  const std::string file = std::filesystem::path(function.module).filename();
  if (!function.name.starts_with(file + "+0x")) return function.name;
  return fmt::format("[nameless code in {}]", program.ends_with(file) ? "the program" : file);
}

FunctionShares split_by_function(const profile::Profile& profile, std::size_t metric,
                                 const std::string& program, Names& names) {
  FunctionShares shares{
      shares_in(analysis::own_code_of(profile, analysis::Waits::merged), metric, program, names),
      shares_in(profile, metric, program, names)};
  if (profile.period > 0) {
    const std::vector<std::int64_t> self = analysis::measured_by_stack(profile, metric);
    shares.samples =
        static_cast<double>(std::reduce(self.begin(), self.end())) / static_cast<double>(profile.period);
  }
  return shares;
}

}  // namespace caseprof::compare
