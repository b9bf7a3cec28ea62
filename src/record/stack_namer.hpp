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

// Turns stacks of addresses into a profile's stacks of names, inline frames included.
class StackNamer {
 public:
  StackNamer(const CallTree& tree, profile::Profile& profile) : tree_(tree), profile_(profile) {}

  profile::StackId name(CallPath path);
  // Why some of the stacks named so far have frames without names.
  std::vector<std::string> warnings() const;

 private:
  const std::vector<profile::FrameId>& frames_at(CodeAddress code);
  profile::FunctionId function_of(ModuleId id, std::string_view name, std::string_view file);
  // Of code that is not in a readable file.
  std::string plain_name(CodeAddress code);
  const symbols::PerfMap& perf_map(ModuleId id);

  const CallTree& tree_;
  profile::Profile& profile_;
  std::vector<profile::StackId> stacks_;  // by path; empty until it is named
  // These two only keep their memory from call to call.
  std::vector<CallPath> unnamed_;
  profile::Function wanted_;
  tsl::robin_map<CodeAddress, std::vector<profile::FrameId>, profile::KeyHash> frames_;
  std::map<ModuleId, symbols::PerfMap> perf_maps_;
  std::set<ModuleId> modules_seen_;
};

}  // namespace caseprof::record
