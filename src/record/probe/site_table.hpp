#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>

#include "record/probe/process_code.hpp"

namespace caseprof::record {

struct ProbedStack {
  CallPath path{};  // without the probe's own frames
  unwind::WalkEnd end = unwind::WalkEnd::reached_root;
};

// Supplies the rules by which one probe walks its stacks, and reads the stacks that it sends.
class SiteTable {
 public:
  SiteTable(Recording& recording, ProbedProcess& process)
      : recording_(recording), shared_(process.channel().stacks), code_(recording, process) {}

  ProcessCode& code() { return code_; }

  // Answers RequestKind::find_rule.
  void find_rule(Payload request);
  // Withdraws the sites of code that is no longer mapped.
  void forget_unloaded();
  // Takes a wire::StackForm and what follows it. Nothing if that is malformed.
  std::optional<ProbedStack> read_stack(Payload stack);

 private:
  struct Site {
    std::uint64_t return_address = 0;
    std::uint64_t address = 0;        // as in unwind::WalkedFrame
    std::optional<CodeAddress> code;  // none if nothing is mapped there
  };

  wire::FrameRule rule_at(std::uint64_t address) const;
  bool is_planted(std::uint64_t return_address) const;
  void learn(const unwind::Walk& walk);
  void add(std::uint64_t return_address, bool is_fiber_root);
  CallPath push(CallPath caller, CodeAddress code);
  std::optional<ProbedStack> read_sites(std::span<const std::byte> bytes, bool is_whole);
  std::optional<ProbedStack> read_copy(Payload copy);

  Recording& recording_;
  wire::StackState& shared_;
  ProcessCode code_;
  std::uint64_t checked_version_ = 0;
  tsl::robin_map<wire::SiteId, Site> sites_;

  // Whole stacks by their site ids as sent: a program allocates from the same few again and again.
  tsl::robin_map<std::string, CallPath> known_stacks_;
  std::string sent_stack_;
  std::optional<ModuleId> probe_module_;
};

}  // namespace caseprof::record
