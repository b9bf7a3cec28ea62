#pragma once

#include <map>

#include "record/probe/probes.hpp"
#include "record/python/stack_weaver.hpp"

namespace caseprof::record::python {

// The CPython interpreters among a recording's probed processes, for every source whose stacks pass through
// them.
class Interpreters : public Source, private ProbeListener {
 public:
  struct Interpreter {
    explicit Interpreter(ProbedProcess* joined) : process(joined) {}

    ProbedProcess* process;
    CodeTable codes;
    std::map<pid_t, std::uint64_t> thread_states;  // as last found

    // Whether a thread that waits on this address waits for the GIL.
    bool is_gil(std::uint64_t address) const;
  };

  explicit Interpreters(Recording& recording);

  // Null unless the probe reads a Python's frames there.
  Interpreter* find(pid_t pid);
  Interpreter& of(ProbedProcess& process);
  StackWeaver& weaver() { return weaver_; }

  // The walk as a stack, with the frames if there are any.
  WovenStack stack_of(ProbedProcess& process, const unwind::Walk& walk, const AddressSpace& space,
                      Frames& frames);
  // From outside, of a thread that does not run. `stack` is a part of its native one.
  Frames read_blocked(Interpreter& interpreter, pid_t tid, unwind::StackCopy stack);

 private:
  void on_joined(ProbedProcess& process) override { of(process); }
  void on_forgotten(ProbedProcess& process) override { interpreters_.erase({process.pid(), &process}); }
  void on_event(ProbedProcess& process, wire::EventKind kind, Payload payload) override;

  Recording& recording_;
  StackWeaver weaver_;
  std::map<std::pair<pid_t, const ProbedProcess*>, Interpreter> interpreters_;
  pid_t last_author_ = 0;
};

}  // namespace caseprof::record::python
