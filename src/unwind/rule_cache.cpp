#include <tsl/robin_map.h>

#include "unwind/rule.hpp"
#include "unwind/unwind.hpp"

namespace caseprof::unwind {

// Rules of freed tables are never asked for again, so the cache starts afresh at this size.
constexpr std::size_t most_cached_rules = 120'000;

struct RuleKey {
  std::uint64_t table;
  std::uint64_t address;
  bool operator==(const RuleKey&) const = default;
};

struct RuleKeyHash {
  std::size_t operator()(RuleKey key) const {
    constexpr std::uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    return (key.address + (key.table << 28)) * golden_ratio >> 32;
  }
};

struct RuleCache::Entries {
  tsl::robin_map<RuleKey, Rule, RuleKeyHash> rules;
};

RuleCache::RuleCache() : entries_(std::make_unique<Entries>()) {}
RuleCache::RuleCache(RuleCache&&) noexcept = default;
RuleCache& RuleCache::operator=(RuleCache&&) noexcept = default;
RuleCache::~RuleCache() = default;

const Rule& RuleCache::find(const UnwindTable& table, std::uint64_t address) {
  auto& rules = entries_->rules;
  const RuleKey key{table.id(), address};
  if (const auto found = rules.find(key); found != rules.end()) return found->second;
  if (rules.size() == most_cached_rules) rules.clear();
  return rules.try_emplace(key, table.rule_at(address)).first->second;
}

}  // namespace caseprof::unwind
