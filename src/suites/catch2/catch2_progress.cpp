// Catch2 names a test only at the end of each run of its body, and runs it again for each section and
// generated value. So what follows is taken for the next test, until its own end shows whose it was.

#include "suites/catch2/catch2_progress.hpp"

#include <utility>

#include "suites/catch2/catch2_report.hpp"

namespace caseprof::suites {
namespace {

class Catch2Progress final : public RunReader {
 public:
  Catch2Progress(std::vector<ListedTest> tests, bool adds_report_to_output)
      : tests_(std::move(tests)), adds_report_to_output_(adds_report_to_output) {}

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
    if (has_stranger_) return give_up();
    if (phase_ == Phase::starting) edge(shared, 0);
    phase_ = Phase::in_body;
  }

  void read_line(const std::string& line) {
    run_report_ += line;
    if (phase_ == Phase::in_body) return;
    if (line.starts_with("====") && run_report_ == line && begun_ > 0) return give_up();  // the totals
    const auto name = catch2_timed_name(line);
    if (!name) return;
    // Without signal stacks, the first test cannot be told from start-up.
    if (phase_ == Phase::starting) return give_up();
    const auto is = [&](std::size_t index) {
      return index < tests_.size() && trimmed(tests_[index].name) == *name;
    };
    has_stranger_ = !is(begun_) && !is(begun_ - 1);
    if (has_stranger_) return;  // or a section that an exception has ended
    if (is(begun_)) {
      end_last();
      ++begun_;
    }
    const Owner own = begun_ - 1;
    if (run_report_.find("FAILED:\n") != std::string::npos &&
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

  // Catch2 has not seen the end coming, so it is not known which of two tests was running.
  void read_end() override {
    if (phase_ == Phase::dying || phase_ == Phase::over || begun_ == 0) return;
    end(begun_ - 1, std::nullopt);
    if (begun_ < tests_.size()) end(begun_, std::nullopt);
    edge(shared, shared);
  }

  std::vector<ListedTest> tests_;
  bool adds_report_to_output_;
  Phase phase_ = Phase::starting;
  std::size_t begun_ = 0;
  bool has_stranger_ = false;  // the last duration was of no test that is expected
  std::string run_report_;
  std::string test_report_;
};

}  // namespace

std::shared_ptr<RunReader> catch2_progress_reader(std::vector<ListedTest> tests, bool adds_report_to_output) {
  return std::make_shared<Catch2Progress>(std::move(tests), adds_report_to_output);
}

}  // namespace caseprof::suites
