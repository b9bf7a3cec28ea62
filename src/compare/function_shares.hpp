#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "profile/interner.hpp"
#include "profile/profile.hpp"

namespace caseprof::compare {

enum class NameId : std::uint32_t {};

struct FunctionName {
  std::string text;

  auto key() const { return std::tie(text); }
  bool operator==(const FunctionName&) const = default;
};
using Names = profile::Interner<NameId, FunctionName>;

// What a function is matched by. Nameless ones are known by addresses, which move, so each file's are one.
std::string matching_name(const profile::Function& function, const std::string& program);

// Parts of a measure, from 0 to 1.
struct FunctionShare {
  NameId name{};
  double self = 0;
  double inclusive = 0;
  double inlined = 0;  // of `inclusive`, the part in which it was inlined into its caller
  std::uint32_t depth = 0;
  bool is_own = false;
};

struct FunctionShares {
  std::vector<FunctionShare> own;  // with what they spend in libraries and the kernel as self cost
  std::vector<FunctionShare> all;
  double samples = 0;  // behind them, if they are sampled
};

FunctionShares split_by_function(const profile::Profile& profile, std::size_t metric,
                                 const std::string& program, Names& names);

}  // namespace caseprof::compare
