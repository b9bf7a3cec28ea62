#include "suites/boost/boost_log.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <utility>

#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

class BoostLog final : public RunReader {
 public:
  BoostLog(const std::vector<BoostTree::Test>& tests, bool is_verbose) : is_verbose_(is_verbose) {
    for (const BoostTree::Test& test : tests) {
      unbegun_.emplace(test.path, expected_failures_.size());
      expected_failures_.push_back(test.expected_failures);
    }
  }

  // With a log in a file, its destructors crash at an early exit. It catches the signals of tests itself.
  bool are_signals_crashes() const override { return false; }

  // A test can turn the log off. Boost.Test sets a signal stack for each body and fixture, and then removes
  // it.
  bool is_sure_of_running() const override { return signal_stack_changes_ <= 1; }
  std::size_t most_unreported() const override { return unreported_ + later_bodies_; }

  bool accounts_for(int exit_code, std::span<const results::Status> statuses) const override {
    constexpr int after_exception = 200;
    constexpr int after_failure = 201;
    return (exit_code == after_exception || exit_code == after_failure) &&
           std::ranges::any_of(statuses, results::is_failure);
  }

 private:
  void read_report() override {
    static const RE2 unit(R"re((Entering|Leaving) test (suite|case) "(.*)"(?:; testing time: .*)?\n)re",
                          RE2::Latin1);
    static const RE2 error(R"((?:^|\): )(fatal )?error: in "(.*))", RE2::Latin1);
    while (const auto line = take_line()) {
      if (line->ends_with(wire::signal_stack_set) || line->ends_with(wire::signal_stack_restored)) {
        read_signal_stack_change();
        continue;
      }
      std::string verb;
      std::string kind;
      std::string name;
      std::string fatal;
      std::string place;
      const bool is_of_unit = RE2::PartialMatch(*line, unit, &verb, &kind, &name);
      // A message may quote another program's error. An exception names the function that threw it.
      const bool is_error = !is_of_unit && RE2::PartialMatch(*line, error, &fatal, &place) &&
                            (!fatal.empty() || !is_in_case_ || place.starts_with(BoostTree::name_of(path_)));
      // An error goes on over the lines that are written with it.
      is_in_error_ = is_error || (is_in_error_ && !is_of_unit);
      if (is_verbose_ || is_in_error_) printed_ += *line;
      if (is_error) read_error(*line, !fatal.empty());
      if (verb == "Entering") enter(name, kind == "case");
      if (verb == "Leaving") leave(name, kind == "case");
    }
    is_in_error_ = false;
  }

  void read_signal_stack_change() {
    const bool begins_body = signal_stack_changes_++ % 2 == 0;
    if (!is_in_case_ || !begins_body || is_sure_of_running()) return;
    ++later_bodies_;
    suspect_unreported_case();
  }

  void read_error(const std::string& line, bool is_fatal) {
    if (!is_in_case_) return fail_shared(one_line(line));
    if (errors_++ == 0 || (is_fatal && !is_aborted_)) error_lines_ += line;
    is_aborted_ = is_aborted_ || is_fatal;
  }

  void enter(const std::string& name, bool is_case) {
    path_.push_back(name);
    if (!is_case) return;
    unreported_ += std::exchange(later_bodies_, 0);
    const auto found = unbegun_.extract(path_);
    edge(running_, found ? found.mapped() : shared);
    is_in_case_ = true;
    is_aborted_ = false;
    signal_stack_changes_ = 0;
    errors_ = 0;
    error_lines_.clear();
  }

  void leave(const std::string& name, bool is_case) {
    const Owner own = running_;
    if (is_case) edge(own, shared);
    const bool is_as_entered = !path_.empty() && name == path_.back();
    if (is_as_entered) later_bodies_ = 0;  // they were its fixtures
    if (is_case && own != shared) end(own, is_as_entered ? std::optional(verdict_for(own)) : std::nullopt);
    is_in_case_ = false;
    if (!path_.empty()) path_.pop_back();
  }

  Verdict verdict_for(Owner own) const {
    const bool has_passed = !is_aborted_ && errors_ <= expected_failures_[own];
    return has_passed ? Verdict{} : boost_failure_in(error_lines_, BoostTree::name_of(path_));
  }

  bool is_verbose_;
  std::map<std::vector<std::string>, Owner> unbegun_;
  std::vector<std::size_t> expected_failures_;
  std::vector<std::string> path_;
  bool is_in_case_ = false;
  bool is_in_error_ = false;
  bool is_aborted_ = false;
  std::size_t signal_stack_changes_ = 0;
  std::size_t later_bodies_ = 0;  // since a case was last entered, beyond the first
  std::size_t unreported_ = 0;    // before that
  std::size_t errors_ = 0;
  std::string error_lines_;
};

}  // namespace

// Boost.Test catches signals, and reports them as it does a failed check.
Verdict boost_failure_in(const std::string& output, const std::string& name) {
  std::string message = "the test failed";
  RE2::PartialMatch(output, RE2("error: in \"" + RE2::QuoteMeta(name) + "\": ([^\n]*)", RE2::Latin1),
                    &message);
  Verdict verdict = failure(one_line(message));
  if (message.starts_with("memory access violation") || message.starts_with("signal: "))
    verdict.status = results::Status::crashed;
  return verdict;
}

std::shared_ptr<RunReader> boost_log_reader(const std::vector<BoostTree::Test>& tests, bool is_verbose) {
  return std::make_shared<BoostLog>(tests, is_verbose);
}

}  // namespace caseprof::suites
