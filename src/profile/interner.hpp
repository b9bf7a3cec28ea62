#pragma once

#include <tsl/robin_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <tuple>
#include <vector>

namespace caseprof::profile {

template <typename Id>
constexpr std::size_t index_of(Id id) {
  return static_cast<std::size_t>(id);
}

// Hashes a type by the tuple that its `key()` returns. The table keeps only low bits, so they are mixed well.
struct KeyHash {
  template <typename Value>
  std::size_t operator()(const Value& value) const {
    std::uint64_t hash = 0;
    const auto mix = [&hash]<typename Part>(const Part& part) {
      hash = (hash ^ std::hash<Part>{}(part)) * 0x9e3779b97f4a7c15;
      hash ^= hash >> 32;
    };
    std::apply([&mix](const auto&... parts) { (mix(parts), ...); }, value.key());
    return hash;
  }
};

// Numbers distinct values from zero, in order of first appearance.
template <typename Id, typename Value>
class Interner {
 public:
  Id intern(const Value& value) {
    // The table holds numbers under hashes, not second copies of the values. A collision tries the next hash.
    for (std::uint64_t hash = KeyHash{}(value);; ++hash) {
      const auto [entry, added] = ids_.try_emplace(hash, static_cast<Id>(values_.size()));
      if (added) values_.push_back(value);
      if (added || values_[index_of(entry->second)] == value) return entry->second;
    }
  }
  const Value& operator[](Id id) const { return values_[index_of(id)]; }
  const std::vector<Value>& values() const { return values_; }

 private:
  tsl::robin_map<std::uint64_t, Id> ids_;
  std::vector<Value> values_;
};

// The same for the nodes of a tree, each of which names its `caller`. Most have one callee, so a node's first
// is kept beside it, and only further ones are hashed. The root is number zero.
template <typename Id, typename Node>
class TreeInterner {
 public:
  explicit TreeInterner(const Node& root) : nodes_{root} {}

  Id intern(const Node& node) {
    const auto next = static_cast<Id>(nodes_.size());
    Id& first = first_callees_[index_of(node.caller)];
    if (first == Id{}) {
      first = next;
    } else if (nodes_[index_of(first)] == node) {
      return first;
    } else if (const auto [entry, added] = later_callees_.try_emplace(node, next); !added) {
      return entry->second;
    }
    nodes_.push_back(node);
    first_callees_.emplace_back();
    return next;
  }
  void reserve(std::size_t count) {
    nodes_.reserve(count);
    first_callees_.reserve(count);
  }
  const Node& operator[](Id id) const { return nodes_[index_of(id)]; }
  const std::vector<Node>& values() const { return nodes_; }

 private:
  std::vector<Node> nodes_;
  std::vector<Id> first_callees_ = std::vector<Id>(1);
  tsl::robin_map<Node, Id, KeyHash> later_callees_;
};

}  // namespace caseprof::profile
