#include "cli/budget_config.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "cli/toml_file.hpp"
#include "cli/values.hpp"
#include "os/error.hpp"
#include "profilers/registry.hpp"
#include "runner/name_filter.hpp"

namespace caseprof::cli {
namespace {

using Limit = profilers::BudgetLimit;

double parse_limit(Limit limit, std::string_view text) {
  if (limit == Limit::time) return static_cast<double>(parse_time(text).count());
  if (limit == Limit::size) return static_cast<double>(parse_size(text, 1));
  return static_cast<double>(parse_integer(text, 0, std::numeric_limits<std::int64_t>::max()));
}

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
    std::vector<std::string> keys{"cases"};
    for (const profilers::ProfilerKind& kind : profilers::profiler_kinds()) {
      for (const profilers::BudgetKey& key : kind.budget_keys) {
        keys.emplace_back(key.name);
        if (key.name != budget.title) continue;
        budget.profiler = kind.name;
        budget.metric = key.metric;
        return key.limit == Limit::count_by_function ? add_functions(std::move(budget), node)
                                                     : add(std::move(budget), key.limit, node);
      }
    }
    throw fault(node,
                fmt::format("a budget has no key '{}', only {}. Options belong above the first [[budget]]",
                            budget.title, join(keys, ", ")));
  }

  void add_functions(compare::Budget budget, const toml::node& node) {
    if (!node.is_table()) {
      throw fault(node,
                  fmt::format("{0} must give a limit for each function, like {0} = {{ \"parse\" = 10 }}",
                              budget.title));
    }
    for (const auto& [function, limit] : *node.as_table()) {
      if (function.str().empty())
        throw fault(limit, fmt::format("a function in {} has no name", budget.title));
      budget.function = function.str();
      add(budget, Limit::count, limit);
    }
  }

  void add(compare::Budget budget, Limit limit, const toml::node& node) {
    const std::string text =
        text_of(node, fmt::format("{} in {},", budget.title, file_.place_of(node.source())));
    try {
      budget.limit = parse_limit(limit, text);
    } catch (const BadValue& expected) {
      throw fault(node, fmt::format("{} is '{}', but must be {}", budget.title, text, expected.what()));
    }
    budget.origin = fmt::format("{}:{}", file_.path.filename().string(), node.source().begin.line);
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
