#pragma once

#include <tsl/robin_map.h>

#include <map>
#include <set>
#include <string>
#include <vector>

#include "profile/profile.hpp"
#include "record/call_tree.hpp"
#include "symbols/perf_map.hpp"

namespace caseprof::record {

// Turns stacks of addresses into a profile's stacks of names, inline frames included. The tree must not
// grow meanwhile.
class StackNamer {
 public:
  StackNamer(CallTree& tree, profile::Profile& profile, std::size_t expected_stacks);

  profile::StackId name(CallPath path);
  // Why some of the stacks named so far have frames without names.
  std::vector<std::string> warnings() const;

 private:
  // A part of `frames_`.
  struct Frames {
    std::uint32_t first = 0;
    std::uint32_t count = 0;
    bool is_merged = false;  // the code of several functions
  };

  std::span<const profile::FrameId> frames_at_end_of(CallPath path);
  Frames told_apart(CallPath path, Frames merged);
  void add_frames_at(CodeAddress code);
  // Of code that is not in a readable file.
  std::string plain_name(CodeAddress code);
  const symbols::PerfMap& perf_map(ModuleId id);

  CallTree& tree_;
  profile::Profile& profile_;
  std::vector<profile::StackId> stacks_;  // by path; empty until it is named
  std::vector<CallPath> unnamed_;         // only keeps its memory from call to call
  std::vector<Frames> by_place_;
  std::map<std::pair<std::size_t, std::size_t>, Frames> by_call_;  // for merged code, by both places
  std::vector<profile::FrameId> frames_;
  tsl::robin_pg_map<const profile::Function*, profile::FunctionId> functions_;
  std::map<ModuleId, symbols::PerfMap> perf_maps_;
  std::set<std::string> refused_maps_;  // a sentence for each
  std::set<ModuleId> modules_seen_;
};

}  // namespace caseprof::record
