#pragma once

#include <cstdint>
#include <vector>

#include "profile/profile.hpp"

namespace caseprof::profile {

// Who calls whom, by function name. Its nodes and edges are the same for every metric of a profile.
struct CallGraph {
  // A stack counts once, however often it holds the function or the call.
  struct Cost {
    std::int64_t self = 0;
    std::int64_t inclusive = 0;
    // Zero unless the profile counts calls.
    std::int64_t calls = 0;
    std::int64_t outermost_calls = 0;  // those not made within another of the same
  };
  struct Node {
    FunctionId function{};   // the first of that name
    std::uint32_t line = 0;  // the lowest known
    Cost cost;
    std::int64_t as_root = 0;  // the part of its inclusive cost that has no caller
  };
  struct Edge {
    std::uint32_t caller = 0;
    std::uint32_t callee = 0;
    std::uint32_t line = 0;  // of the first such call, in the caller
    Cost cost;               // of the callee
    // The inclusive cost where the callee was not yet running. A function's edges and `as_root` add up to its
    // own.
    std::int64_t entering = 0;
    std::int64_t entering_calls = 0;
  };

  std::vector<Node> nodes;
  std::vector<Edge> edges;
  std::vector<std::uint32_t> node_of_function;
};

CallGraph build_call_graph(const Profile& profile, std::size_t metric);

}  // namespace caseprof::profile
