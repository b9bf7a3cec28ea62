#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::cli {

// Which part of an input is wanted.
struct InputChoice {
  template <typename Options>
  explicit InputChoice(const Options& options)
      : filter(options.filter), metric(options.metric), folds_builtins(options.fold_builtins) {
    if (options.given.contains("profile")) profilers = options.profilers;
  }

  std::optional<std::vector<std::string>> profilers;  // none for the first that has stacks
  std::optional<std::string> filter;
  std::optional<std::string> metric;
  bool folds_builtins;
};

struct ProfileInput {
  profile::Profile profile;  // its default metric is the chosen one
  std::string title;
  // Those of the profile's notes that say what it lacks. Only a result folder can tell them from the others.
  std::optional<std::vector<std::string>> caveats;
};

// What becomes of a metric with negative values.
enum class Differences : std::uint8_t { refused, split, kept };

// Of a profile that counts every thread's time, running or not: all, or only each case's main thread.
enum class Threads : bool { all, measured };

// A file, "-", the folder of a case, or the sum of a result folder's cases. Prints a warning for each skipped
// line.
ProfileInput load_profile_input(const std::string& path, const InputChoice& choice,
                                Differences differences = Differences::refused,
                                Threads threads = Threads::all);

}  // namespace caseprof::cli
