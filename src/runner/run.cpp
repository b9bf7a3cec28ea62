#include "runner/run.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <mutex>
#include <thread>

#include "os/interrupt.hpp"
#include "os/proc.hpp"
#include "os/work_queue.hpp"
#include "runner/name_filter.hpp"

namespace caseprof::runner {
namespace {

// Enough to keep cases running while the first one's analysis waits for debug information.
constexpr std::size_t max_cases_awaiting_analysis = 128;

// Keeps the first exception of several threads.
class FirstError {
 public:
  void guard(const std::function<void()>& work) {
    try {
      work();
    } catch (...) {
      if (!happened_.exchange(true)) error_ = std::current_exception();
    }
  }
  bool happened() const { return happened_; }
  // Only once the threads have been joined.
  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<bool> happened_ = false;
  std::exception_ptr error_;
};

bool has_finished_result(const results::ResultFolder& folder, const results::CaseId& id) {
  return std::ranges::any_of(folder.read().cases, [&id](const results::StoredCase& stored) {
    return stored.record.id == id && stored.record.status != results::Status::interrupted;
  });
}

// Dealt out in the order of their ids, which no machine or listing changes.
void keep_shard(std::vector<suites::Case>& cases, Shard shard) {
  std::vector<results::CaseId> ids;
  for (const suites::Case& listed : cases) ids.push_back(listed.id);
  std::ranges::sort(ids);
  std::erase_if(cases, [&](const suites::Case& listed) {
    const auto rank = static_cast<std::size_t>(std::ranges::lower_bound(ids, listed.id) - ids.begin());
    return rank % shard.count != shard.number - 1;
  });
}

}  // namespace

Run::Run(const std::vector<std::string>& command, RunOptions options)
    : options_(std::move(options)),
      workspace_(options_.cases.choice.settings.frequency_hz),
      first_runner_(workspace_, options_.cases),
      suite_(suites::open_suite(command, options_.framework)) {
  const auto is_selected = name_filter(options_.filter.value_or(""));
  cases_ = suite_->list([this](const os::Command& listing, const std::filesystem::path& output_file) {
    return first_runner_.run_unprofiled(listing, output_file);
  });
  if (cases_.empty()) {
    throw os::Error(fmt::format("{} lists no cases. {}", command.front(),
                                suite_->is_filtered()
                                    ? "The filter in its own arguments or variables matches nothing."
                                    : "To profile it as one case, use --framework command."));
  }
  const std::size_t listed = cases_.size();
  const std::string example = cases_.front().id.name;
  std::erase_if(cases_, [&](const suites::Case& candidate) { return !is_selected(candidate.id.name); });
  if (cases_.empty()) {
    throw os::Error(fmt::format(
        "the filter '{}' matches none of the {} cases, which have names like {}. See them all with --list.",
        *options_.filter, listed, example));
  }
  const capture::Caller& caller = options_.cases.caller;
  if (cases_.size() > 1 && (caller.name || caller.verdict_file || caller.pid_file)) {
    throw os::Error(
        fmt::format("--name, --verdict-file and --pid-file are for one case, but {} has {}. Choose one with "
                    "--filter, or run them as one with --framework command.",
                    command.front(), cases_.size()));
  }
  if (options_.shard) keep_shard(cases_, *options_.shard);
}

void Run::check_profilers() {
  unwind::RuleCache rules;
  const Measurement trial(workspace_, rules, options_.cases.choice);
}

std::size_t Run::job_count() const {
  // Benchmarks get half of the CPUs, so that the analysis and their neighbours disturb them less.
  const std::size_t suitable = os::usable_cpu_count() / (suite_->is_benchmark() ? 2 : 1);
  return std::clamp<std::size_t>(options_.jobs.value_or(suitable), 1,
                                 std::max<std::size_t>(cases_.size(), 1));
}

bool Run::execute(const results::ResultFolder& folder, const Progress& progress) {
  const os::Latch& interrupt = os::interrupt_latch();
  std::atomic<std::size_t> next_case = 0;
  std::atomic<bool> none_failed = true;
  FirstError error;
  {
    os::WorkQueue analysis((job_count() + 1) / 2, max_cases_awaiting_analysis);
    const auto run_cases = [&](CaseRunner& runner) {
      for (std::size_t index = 0;
           !error.happened() && !interrupt.is_set() && (index = next_case++) < cases_.size();) {
        const results::CaseId id = options_.cases.caller.identify(cases_[index].id);
        progress.started(id);
        auto finished = std::make_shared<FinishedCase>(runner.run(*suite_, cases_[index], folder));
        const results::Status status = finished->record.status;
        if (status != results::Status::passed && status != results::Status::skipped) none_failed = false;
        if (status == results::Status::interrupted && has_finished_result(folder, id)) {
          progress.kept_earlier(id);
          return;
        }
        analysis.add([&, finished = std::move(finished)] {
          error.guard([&] { progress.stored(std::move(*finished).store(folder)); });
        });
      }
    };
    std::vector<std::jthread> other_jobs;
    while (other_jobs.size() + 1 < job_count()) {
      other_jobs.emplace_back([&] {
        error.guard([&] {
          CaseRunner runner(workspace_, options_.cases);
          run_cases(runner);
        });
      });
    }
    error.guard([&] { run_cases(first_runner_); });
  }
  error.rethrow();

  if (!interrupt.is_set() && !options_.filter && !options_.shard && !options_.cases.caller.name &&
      !suite_->is_filtered()) {
    std::set<results::CaseId> current;
    for (const suites::Case& listed : cases_) current.insert(options_.cases.caller.identify(listed.id));
    folder.keep_only(current);
  }
  return none_failed;
}

}  // namespace caseprof::runner
