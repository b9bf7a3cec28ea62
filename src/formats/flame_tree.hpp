#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::formats {

// Stacks merged by function name. Refers to the profile's strings.
struct FlameTree {
  struct Name {
    std::string_view text;
    bool kernel = false;
  };
  struct Box {
    std::uint32_t name = 0;  // index in `names`
    std::uint32_t depth : 31 = 0;
    bool inlined : 1 = false;  // in every stack that it stands for
    std::int64_t total = 0;
    std::int64_t self = 0;
  };

  std::vector<Name> names;
  // The root, "all", comes first; each box is followed by its callees, ordered by name.
  std::vector<Box> boxes;
  bool omits_negative_values = false;
};

// A function called `leftmost` comes before its siblings.
FlameTree build_flame_tree(const profile::Profile& profile, std::size_t metric,
                           std::string_view leftmost = {});

}  // namespace caseprof::formats
