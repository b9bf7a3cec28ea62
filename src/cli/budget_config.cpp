#include "cli/budget_config.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>

#include "cli/toml_file.hpp"
#include "cli/values.hpp"
#include "os/error.hpp"
#include "runner/name_filter.hpp"

namespace caseprof::cli {
namespace {

double parse_count_limit(std::string_view text) {
  return static_cast<double>(parse_integer(text, 0, std::numeric_limits<std::int64_t>::max()));
}
double parse_size_limit(std::string_view text) { return static_cast<double>(parse_size(text, 1)); }
double parse_time_limit(std::string_view text) { return static_cast<double>(parse_time(text).count()); }

struct LimitKind {
  std::string_view key;
  std::string_view profiler;
  std::string_view metric;
  double (*parse)(std::string_view);
};

constexpr std::array limit_kinds{
    LimitKind{"cpu-time", "cpu", "cpu", parse_time_limit},
    LimitKind{"allocations", "heap", "alloc_objects", parse_count_limit},
    LimitKind{"allocated-bytes", "heap", "alloc_space", parse_size_limit},
    LimitKind{"peak-bytes", "heap", "peak_space", parse_size_limit},
    LimitKind{"leaked-bytes", "heap", "inuse_space", parse_size_limit},
    LimitKind{"calls", "calls", "calls", parse_count_limit},
};

class BudgetReader {
 public:
  explicit BudgetReader(const TomlFile& file) : file_(file) {}

  std::vector<compare::Budget> read(const toml::node& all) && {
    if (const auto* one = all.as_table()) {
      read_table(*one);
    } else if (all.is_array_of_tables()) {
      for (const toml::node& each : *all.as_array()) read_table(*each.as_table());
    } else {
      throw fault(all, "budget must be a table. Start each one with a line [[budget]]");
    }
    return std::move(budgets_);
  }

 private:
  os::Error fault(const toml::node& node, std::string_view text) const {
    return os::Error(fmt::format("{}: {}.", file_.place_of(node.source()), text));
  }

  void read_table(const toml::table& table) {
    compare::Budget shared{.covers = runner::name_filter("")};
    if (const toml::node* cases = table.get("cases")) {
      shared.pattern = text_of(*cases, fmt::format("cases in {},", file_.place_of(cases->source())));
      try {
        shared.covers = runner::name_filter(shared.pattern);
      } catch (const os::Error& error) {
        throw os::Error(fmt::format("{}: {}", file_.place_of(cases->source()), error.what()));
      }
    }
    const std::size_t earlier = budgets_.size();
    for (const auto& [key, node] : table) {
      shared.title = key.str();
      std::ranges::replace(shared.title, '_', '-');
      if (shared.title != "cases") read_limit(shared, node);
    }
    if (budgets_.size() == earlier)
      throw fault(table, "this budget sets no limit. Add one, like cpu-time = \"50ms\"");
  }

  void read_limit(compare::Budget budget, const toml::node& node) {
    const auto* kind = std::ranges::find(limit_kinds, budget.title, &LimitKind::key);
    if (kind == limit_kinds.end()) {
      std::vector<std::string> keys{"cases"};
      for (const LimitKind& known : limit_kinds) keys.emplace_back(known.key);
      throw fault(node,
                  fmt::format("a budget has no key '{}', only {}. Options belong above the first [[budget]]",
                              budget.title, join(keys, ", ")));
    }
    if (kind->key != "calls") return add(std::move(budget), *kind, node);
    if (!node.is_table())
      throw fault(node, "calls must give a limit for each function, like calls = { \"parse\" = 10 }");
    for (const auto& [function, limit] : *node.as_table()) {
      if (function.str().empty()) throw fault(limit, "a function in calls has no name");
      budget.function = function.str();
      add(budget, *kind, limit);
    }
  }

  void add(compare::Budget budget, const LimitKind& kind, const toml::node& node) {
    const std::string text =
        text_of(node, fmt::format("{} in {},", budget.title, file_.place_of(node.source())));
    try {
      budget.limit = kind.parse(text);
    } catch (const BadValue& expected) {
      throw fault(node, fmt::format("{} is '{}', but must be {}", budget.title, text, expected.what()));
    }
    budget.origin = fmt::format("{}:{}", file_.path.filename().string(), node.source().begin.line);
    budget.profiler = kind.profiler;
    budget.metric = kind.metric;
    budgets_.push_back(std::move(budget));
  }

  const TomlFile& file_;
  std::vector<compare::Budget> budgets_;
};

}  // namespace

std::vector<compare::Budget> read_budgets() {
  const auto file = load_toml_file();
  const toml::node* budgets = file ? file->table.get(budget_key) : nullptr;
  return budgets != nullptr ? BudgetReader(*file).read(*budgets) : std::vector<compare::Budget>();
}

}  // namespace caseprof::cli
