// Catch2 names a test only at the end of each run of its body, and runs it again for each section and
// generated value. So what follows is taken for the next test, until its own end shows whose it was.

#include "suites/catch2/catch2_progress.hpp"

#include <algorithm>
#include <utility>

#include "suites/catch2/catch2_report.hpp"

namespace caseprof::suites {
namespace {

class Catch2Progress final : public RunReader {
 public:
  Catch2Progress(std::vector<ListedTest> tests, bool adds_report_to_output)
      : tests_(std::move(tests)), adds_report_to_output_(adds_report_to_output) {}

  // Its status after a failure differs between versions.
  bool accounts_for(int exit_code, std::span<const results::Status> statuses) const override {
    const auto is_skip = [](results::Status status) { return status == results::Status::skipped; };
    return has_totals_ && (std::ranges::any_of(statuses, results::is_failure) ||
                           (exit_code == catch2_all_skipped && std::ranges::all_of(statuses, is_skip)));
  }

 private:
  enum class Phase : std::uint8_t { starting, in_body, after_body, dying, over };

  void read_report() override {
    while (const auto line = take_line()) {
      if (phase_ == Phase::dying || phase_ == Phase::over) continue;
      if (line->ends_with(wire::signal_stack_set)) {
        begin_body();
      } else if (line->ends_with(wire::signal_stack_restored)) {
        if (phase_ == Phase::in_body) phase_ = Phase::after_body;
      } else {
        read_line(*line);
      }
    }
  }

  void begin_body() {
    end_run();
    if (timed_name_) return give_up();
    if (phase_ == Phase::starting) edge(shared, 0);
    phase_ = Phase::in_body;
  }

  void read_line(const std::string& line) {
    if (phase_ != Phase::in_body && line.starts_with("====") &&
        (timed_name_ || (run_report_.empty() && begun_ > 0))) {
      has_totals_ = true;
      end_run();
      if (phase_ != Phase::dying) give_up();
      return;
    }
    run_report_ += line;
    if (phase_ == Phase::in_body) return;
    auto name = catch2_timed_name(line);
    if (!name) return;
    // Without signal stacks, the first test cannot be told from start-up.
    if (phase_ == Phase::starting) return give_up();
    timed_name_ = std::move(name);
    // Sections that an exception has ended are timed before their test, and may be named like another.
    if (!has_failure(run_report_) && run_report_.find("SKIPPED:\n") == std::string::npos) end_run();
  }

  static bool has_failure(const std::string& report) { return report.find("FAILED:\n") != std::string::npos; }

  // Leaves a name that is of no expected test.
  void end_run() {
    const auto is = [this](std::size_t index) {
      return index < tests_.size() && trimmed(tests_[index].name) == timed_name_;
    };
    if (!is(begun_) && !is(begun_ - 1)) return;
    if (is(begun_)) {
      end_last();
      ++begun_;
    }
    timed_name_.reset();
    const Owner own = begun_ - 1;
    if (has_failure(run_report_) &&
        run_report_.find("\ndue to a fatal error condition:\n") != std::string::npos)
      phase_ = Phase::dying;
    edge(own, phase_ == Phase::dying || begun_ == tests_.size() ? own : begun_);
    if (adds_report_to_output_) add_lines(own, run_report_);
    test_report_ += std::exchange(run_report_, {});
  }

  void end_last() {
    if (begun_ > 0)
      end(begun_ - 1, judge_catch2_test(std::exchange(test_report_, {}), tests_[begun_ - 1].tags));
  }

  void give_up() {
    edge(shared, shared);
    end_last();
    phase_ = Phase::over;
  }

  // Catch2 has not seen the end coming, so it is not known which of two tests was running. A failure
  // stands either way.
  void read_end() override {
    if (phase_ != Phase::over) end_run();
    if (phase_ == Phase::dying || phase_ == Phase::over || begun_ == 0) return;
    Verdict so_far = judge_catch2_test(test_report_, tests_[begun_ - 1].tags);
    const bool has_failed = has_failure(test_report_) && is_failure(so_far.status);
    end(begun_ - 1, has_failed ? std::optional(std::move(so_far)) : std::nullopt);
    if (begun_ < tests_.size()) end(begun_, std::nullopt);
    edge(shared, shared);
  }

  std::vector<ListedTest> tests_;
  bool adds_report_to_output_;
  Phase phase_ = Phase::starting;
  std::size_t begun_ = 0;
  bool has_totals_ = false;
  std::optional<std::string> timed_name_;  // the last since the body's end
  std::string run_report_;
  std::string test_report_;
};

}  // namespace

std::shared_ptr<RunReader> catch2_progress_reader(std::vector<ListedTest> tests, bool adds_report_to_output) {
  return std::make_shared<Catch2Progress>(std::move(tests), adds_report_to_output);
}

}  // namespace caseprof::suites
