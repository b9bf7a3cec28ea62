#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "suites/suite.hpp"

namespace caseprof::suites {

// Follows a process that runs many cases, by the report that its framework writes meanwhile. The recording
// can be cut wherever a piece of that report ends.
class RunReader {
 public:
  // An index into SharedRun::cases, or `shared` for the work that is no case's.
  using Owner = std::size_t;
  static constexpr Owner shared = SIZE_MAX;

  struct Reading {
    std::optional<Owner> stretch_of;  // if the time since the last edge ends here
    // A case without a verdict is in doubt, and is to run in a process of its own.
    std::vector<std::pair<Owner, std::optional<Verdict>>> ended;
    std::optional<std::string> shared_failure;
    bool may_begin_unreported_case = false;
  };

  virtual ~RunReader() = default;

  // The next piece, and what the process has printed since the last one.
  Reading read(std::string_view report, std::string_view output);
  // For the process's end. A case that was cut short is not among those that ended, but is still `running`.
  Reading finish(std::string_view report, std::string_view output);
  // As far as the report tells.
  Owner running() const { return running_; }
  // If not, a death by a signal may only be how the framework takes a test's call of `exit`.
  virtual bool are_signals_crashes() const { return true; }
  // If not, the report may have fallen silent, and a later case be running.
  virtual bool is_sure_of_running() const { return true; }
  // How many cases may have begun while it was silent.
  virtual std::size_t most_unreported() const { return 0; }
  // Whether the framework itself ends so, after cases with these statuses.
  virtual bool accounts_for(int exit_code, std::span<const results::Status> statuses) const;
  std::string take_output(Owner owner);

 protected:
  // Each may leave the end of `unread_` for later.
  virtual void read_report() = 0;
  virtual void read_end() {}

  // Nothing if no whole line is left.
  std::optional<std::string> take_line();
  // The time since the last edge, and `printed_`, were `owner`'s.
  void edge(Owner owner, Owner next);
  void end(Owner index, std::optional<Verdict> verdict);
  void fail_shared(std::string reason);
  void suspect_unreported_case() { reading_.may_begin_unreported_case = true; }
  void add_output(Owner owner, std::string_view text) { outputs_[owner] += text; }
  // As `append_to_output` does.
  void add_lines(Owner owner, std::string_view text);

  std::string unread_;
  std::string printed_;  // and not yet given to anybody
  Owner running_ = shared;

 private:
  Reading reading_;
  std::vector<Owner> uncut_;  // whose edges came in one piece
  std::map<Owner, std::string> outputs_;
};

// The first ones, as far as their names fit into one argument.
std::vector<const Case*> within_one_argument(std::vector<const Case*> cases);

}  // namespace caseprof::suites
