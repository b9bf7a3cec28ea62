#pragma once

#include <tsl/robin_map.h>

#include <cstdint>
#include <optional>
#include <string>

#include "record/probe/process_code.hpp"
#include "record/python/interpreters.hpp"

namespace caseprof::record {

// Without the probe's own frames.
using ProbedStack = python::WovenStack;

// Supplies the rules by which one probe walks its stacks, and reads the stacks that it sends.
class SiteTable {
 public:
  SiteTable(Recording& recording, ProbedProcess& process)
      : recording_(recording),
        process_(process),
        interpreters_(recording.source<python::Interpreters>()),
        shared_(process.channel().stacks),
        code_(recording, process) {}

  ProcessCode& code() { return code_; }

  // For a process that has just joined, and is waiting anyway: reads its mappings, and gives it the sites
  // that earlier processes have met there.
  void prepare();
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
  std::optional<ModuleId> hidden_module() const;
  std::optional<ProbedStack> read_sites(std::span<const std::byte> ids, bool is_whole);
  std::optional<ProbedStack> read_copy(Payload copy);

  Recording& recording_;
  ProbedProcess& process_;
  python::Interpreters& interpreters_;
  wire::StackState& shared_;
  ProcessCode code_;
  std::uint64_t checked_version_ = 0;
  tsl::robin_map<wire::SiteId, Site> sites_;

  // Whole stacks as they were sent: a program allocates from the same few again and again.
  tsl::robin_map<std::string, ProbedStack> known_stacks_;
  std::size_t known_bytes_ = 0;
  std::string sent_stack_;
  std::vector<CodeAddress> natives_;
  python::Frames python_frames_;
  std::optional<ModuleId> probe_module_;
};

}  // namespace caseprof::record
