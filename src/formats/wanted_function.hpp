#pragma once

#include <cstddef>
#include <set>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::formats {

// A function's name as a user gives it, in read-back, a budget or `top --callers`: in full, or without any of
// its return type, parameters, template arguments and leading scopes.
class WantedFunction {
 public:
  explicit WantedFunction(std::string text);

  const std::string& text() const { return text_; }
  bool matches(std::string_view name) const;
  // By FunctionId.
  std::vector<bool> matches_in(const profile::Profile& profile) const;

 private:
  friend class NearestFunctions;

  std::string text_;
  std::string plain_;       // as written in source
  std::string identifier_;  // that every matching name holds
};

// What a user may have meant by a name that matches nothing.
class NearestFunctions {
 public:
  explicit NearestFunctions(const WantedFunction& wanted);

  void consider(std::string_view name);
  // "Did you mean ...?", or empty if nothing was near.
  std::string suggestion() const;

 private:
  std::string scoped_;  // without parameters and template arguments
  std::string own_;     // without scopes as well
  std::string text_;
  std::set<std::pair<std::size_t, std::string>> nearest_;  // by distance
};

}  // namespace caseprof::formats
