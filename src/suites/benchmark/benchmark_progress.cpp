#include "suites/benchmark/benchmark_progress.hpp"

#include <algorithm>
#include <utility>

namespace caseprof::suites {
namespace {

class BenchmarkProgress final : public RunReader {
 public:
  BenchmarkProgress(std::vector<const Case*> cases, JudgeRows judge)
      : cases_(std::move(cases)), judge_(std::move(judge)) {}

 private:
  void read_report() override {
    if (!has_begun_ && unread_.ends_with("\"benchmarks\": [\n")) {
      has_begun_ = true;
      unread_.clear();
      return edge(shared, 0);
    }
    if (running_ == shared || !unread_.ends_with("\n    }")) return;
    const std::string text = std::exchange(unread_, {});
    const auto rows =
        read_benchmark_report(R"({"benchmarks": [)" + text.substr(text.starts_with(',') ? 1 : 0) + "]}");
    const Owner own = running_;
    const auto is_own = [&](const BenchmarkRow& row) { return row.case_name == cases_[own]->id.name; };
    if (!rows || rows->empty() || !std::ranges::all_of(*rows, is_own)) {
      end(own, std::nullopt);
      return edge(shared, shared);
    }
    edge(own, own + 1 < cases_.size() ? own + 1 : shared);
    end(own, judge_(*cases_[own], *rows));
  }

  std::vector<const Case*> cases_;
  JudgeRows judge_;
  bool has_begun_ = false;
};

}  // namespace

std::shared_ptr<RunReader> benchmark_progress_reader(std::vector<const Case*> cases, JudgeRows judge) {
  return std::make_shared<BenchmarkProgress>(std::move(cases), std::move(judge));
}

}  // namespace caseprof::suites
