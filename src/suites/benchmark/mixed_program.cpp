#include "suites/benchmark/mixed_program.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "suites/benchmark/benchmark_listing.hpp"

namespace caseprof::suites {
namespace {

using Adjustment = os::Command (*)(os::Command);

os::Command unadjusted(os::Command command) { return command; }

// For a `main` in which another framework reads the arguments first, and refuses Google Benchmark's.
os::Command with_benchmark_variables(os::Command command) {
  std::erase_if(command.arguments, [&command](const std::string& argument) {
    const std::size_t equals = argument.find('=');
    if (equals == std::string::npos ||
        !(argument.starts_with("--benchmark_") || argument.starts_with("--v=")))
      return false;
    std::string name = argument.substr(2, equals - 2);
    for (char& c : name) c = static_cast<char>(std::toupper(static_cast<unsigned char>(c)));
    command.environment[name] = argument.substr(equals + 1);
    return true;
  });
  return command;
}

// A listing runs nothing even if `main` sets the filter, and it must not empty the user's report.
os::Command only_listing_benchmarks(os::Command command) {
  command.arguments.insert(command.arguments.end(),
                           {"--benchmark_list_tests=true", "--benchmark_out=/dev/null"});
  return command;
}

os::Command without_benchmarks(os::Command command) {
  command.arguments.emplace_back(no_benchmark_flag);
  return only_listing_benchmarks(std::move(command));
}

// For a `main` that takes a filter as the order to run benchmarks instead of tests.
os::Command without_benchmarks_by_variables(os::Command command) {
  command.environment["BENCHMARK_LIST_TESTS"] = "true";
  command.environment["BENCHMARK_OUT"] = "/dev/null";
  return command;
}

// Such a `main` lists no benchmark without one.
Invocation with_benchmark_filter(const Invocation& invocation) {
  if (last_flag(invocation.arguments(), "--benchmark_filter") || invocation.variable("BENCHMARK_FILTER"))
    return invocation;
  std::vector<std::string> arguments(invocation.own_arguments().begin(), invocation.own_arguments().end());
  arguments.emplace_back("--benchmark_filter=.");
  return invocation.replacing_own_arguments(arguments);
}

RunCommand adjusting(const RunCommand& run, Adjustment adjust) {
  return [&run, adjust](const os::Command& command, const std::filesystem::path& output_file) {
    return run(adjust(command), output_file);
  };
}

// One framework's cases, with the other kept from running.
class ProgramPart final : public Suite {
 public:
  ProgramPart(std::unique_ptr<Suite> suite, Adjustment adjust) : suite_(std::move(suite)), adjust_(adjust) {}

  std::string_view framework() const override { return suite_->framework(); }
  const LoopSymbols* loop_symbols() const override { return suite_->loop_symbols(); }
  std::size_t loop_threads(const Case& selected) const override {
    return suite_->loop_threads(own_cases_.at(selected.id));
  }
  CountedPart counted_part() const override { return suite_->counted_part(); }
  bool repeats_in_process() const override { return suite_->repeats_in_process(); }
  bool is_filtered() const override { return suite_->is_filtered(); }

  std::vector<Case> list(const RunCommand& run) override { return suite_->list(adjusting(run, adjust_)); }
  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    return adjust_(suite_->command_for(own_cases_.at(selected.id), attempt));
  }
  bool can_share_process() const override { return suite_->can_share_process(); }
  SharedRun share_process(std::vector<const Case*> cases, const Attempt& attempt) const override {
    std::map<const Case*, const Case*> listed_as;
    for (const Case*& each : cases) each = listed_as.emplace(&own_cases_.at(each->id), each).first->first;
    SharedRun run = suite_->share_process(std::move(cases), attempt);
    for (const Case*& each : run.cases) each = listed_as.at(each);
    run.command = adjust_(std::move(run.command));
    return run;
  }
  os::Command rerun_command(const Case& selected) const override {
    return adjust_(suite_->rerun_command(own_cases_.at(selected.id)));
  }
  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    Attempt own = attempt;
    own.ask = adjusting(attempt.ask, adjust_);
    return suite_->judge(own_cases_.at(selected.id), own, exit);
  }

  // A test and a benchmark may have the same name, so the program numbers its cases anew.
  void adopt(const results::CaseId& id, Case own) { own_cases_.emplace(id, std::move(own)); }
  bool has(const Case& listed) const { return own_cases_.contains(listed.id); }

 private:
  std::unique_ptr<Suite> suite_;
  Adjustment adjust_;
  std::map<results::CaseId, Case> own_cases_;
};

class MixedProgram final : public Suite {
 public:
  MixedProgram(Invocation invocation, Mixture mixture)
      : invocation_(std::move(invocation)), mixture_(mixture) {}

  std::string_view framework() const override { return mixture_.tests->name; }
  bool is_filtered() const override {
    return (tests_.part && tests_.part->is_filtered()) ||
           (benchmarks_.part && benchmarks_.part->is_filtered());
  }

  std::vector<Case> list(const RunCommand& run) override {
    tests_ =
        list_part(*mixture_.tests, invocation_, run, {without_benchmarks, without_benchmarks_by_variables});
    if (mixture_.lists_benchmarks) {
      const Invocation idle = tests_.part
                                  ? mixture_.tests->without_tests(invocation_, adjusting(run, tests_.adjust))
                                  : invocation_;
      benchmarks_ = list_part(benchmark_framework, with_benchmark_filter(idle), run,
                              {unadjusted, with_benchmark_variables});
    }
    if (!(mixture_.lists_tests && tests_.part) && !benchmarks_.part) {
      const bool blames_tests =
          !mixture_.lists_benchmarks || (mixture_.lists_tests && mixture_.is_mainly_tests);
      throw os::Error(blames_tests ? tests_.error : benchmarks_.error);
    }

    std::vector<Case> cases;
    if (mixture_.lists_tests) add_cases(tests_, cases);
    add_cases(benchmarks_, cases);
    if (mixture_.lists_tests && !tests_.part) warn_of_unlisted("tests", mixture_.tests->name, cases);
    if (mixture_.lists_benchmarks && !benchmarks_.part)
      warn_of_unlisted("benchmarks", benchmark_framework.name, cases);
    return cases;
  }

  const Suite& suite_of(const Case& listed) const override {
    return tests_.part && tests_.part->has(listed) ? *tests_.part : *benchmarks_.part;
  }
  os::Command command_for(const Case& selected, const Attempt& attempt) const override {
    return suite_of(selected).command_for(selected, attempt);
  }
  os::Command rerun_command(const Case& selected) const override {
    return suite_of(selected).rerun_command(selected);
  }
  Verdict judge(const Case& selected, const Attempt& attempt, os::Exit exit) const override {
    return suite_of(selected).judge(selected, attempt, exit);
  }

 private:
  struct Listed {
    std::unique_ptr<ProgramPart> part;  // null if it gave no list
    Adjustment adjust = unadjusted;
    std::vector<Case> cases;
    std::string error;
  };

  // With the first adjustment under which the program answers.
  static Listed list_part(const Framework& framework, const Invocation& invocation, const RunCommand& run,
                          std::initializer_list<Adjustment> adjustments) {
    std::string first_error;
    for (const Adjustment adjust : adjustments) {
      auto part = std::make_unique<ProgramPart>(framework.open(invocation), adjust);
      try {
        std::vector<Case> cases = part->list(run);
        return {std::move(part), adjust, std::move(cases)};
      } catch (const NoListing& error) {
        if (first_error.empty()) first_error = error.what();
      }
    }
    return {.error = first_error};
  }

  static void add_cases(Listed& listed, std::vector<Case>& cases) {
    std::map<std::string, int> taken;
    for (const Case& earlier : cases)
      taken[earlier.id.name] = std::max(taken[earlier.id.name], earlier.id.occurrence);
    for (Case& own : listed.cases) {
      Case& numbered = cases.emplace_back(own);
      numbered.id.occurrence += taken[own.id.name];
      listed.part->adopt(numbered.id, std::move(own));
    }
  }

  static void warn_of_unlisted(std::string_view kind, std::string_view framework, std::vector<Case>& cases) {
    for (Case& listed : cases) {
      listed.warnings.push_back(
          fmt::format("The program also holds {}, but with these arguments it does not list them. "
                      "--framework {} shows its answer.",
                      kind, framework));
    }
  }

  Invocation invocation_;
  Mixture mixture_;
  Listed tests_;
  Listed benchmarks_;
};

}  // namespace

std::unique_ptr<Suite> open_mixed_program(Invocation invocation, Mixture mixture) {
  return std::make_unique<MixedProgram>(std::move(invocation), mixture);
}

}  // namespace caseprof::suites
