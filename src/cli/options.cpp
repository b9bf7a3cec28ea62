#include "cli/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cli/values.hpp"
#include "formats/writers.hpp"
#include "os/edit_distance.hpp"
#include "profilers/registry.hpp"

namespace caseprof::cli {
namespace {

using Text = const std::string&;

std::int64_t parse_kib(Text text) {
  constexpr std::int64_t kib = 1024;
  constexpr std::int64_t largest_kib = std::int64_t{4} << 20;
  const std::int64_t size_kib = parse_size(text, kib) / kib;
  if (size_kib < 4 || size_kib > largest_kib) throw BadValue("a size from 4KiB to 4GiB");
  return size_kib;
}

Choices profiler_choices() {
  Choices names = profilers::profiler_names();
  names.emplace_back("none");
  return names;
}

Choices format_choices() {
  Choices names;
  for (const formats::Writer& writer : formats::writers()) names.emplace_back(writer.name);
  return names;
}

Choices builtins_choices() { return {"show", "fold"}; }
Choices clock_choices() { return {"wall", "cpu"}; }
Choices engine_choices() { return {"auto", "perf", "timer"}; }
Choices count_choices() { return {"allocations", "caches", "branches"}; }
Choices fail_on_choices() { return {"regression", "suspect", "undecided"}; }
Choices rerun_choices() { return {"overwrite", "keep", "merge", "first"}; }
Choices sort_choices() { return {"self", "inclusive"}; }
Choices threads_choices() { return {"all", "current"}; }

void set_profilers(capture::Choice& options, Text text) {
  auto chosen = parse_choices(text, profiler_choices());
  if (std::erase(chosen, "none") > 0 && !chosen.empty())
    throw BadValue("either none or some profilers, not both");
  options.profilers = chosen;
}

void set_counted(capture::Choice& options, Text text) {
  const Choices chosen = parse_choices(text, count_choices());
  const auto has = [&chosen](const char* name) { return std::ranges::count(chosen, name) > 0; };
  options.settings.counted = {has("allocations"), has("caches"), has("branches")};
}

void set_jobs(RunOnly& options, Text text) {
  constexpr int most_jobs = 4096;
  try {
    options.jobs = text == "auto" ? std::nullopt : std::optional(parse_integer(text, 1, most_jobs));
  } catch (const BadValue& expected) {
    throw BadValue(std::string(expected.what()) + ", or auto");
  }
}

void set_timeout(runner::Execution& options, Text text) { options.timeout = parse_time(text); }

void set_frequency(capture::Choice& options, Text text) {
  // A sample costs up to 25 µs, so beyond this a program would do little but be sampled.
  constexpr int highest_hz = 25'000;
  options.settings.frequency_hz = static_cast<int>(parse_integer(text, 1, highest_hz));
}

void set_formats(capture::Choice& options, Text text) {
  options.extra_formats = parse_choices(text, format_choices());
}

void set_rerun(sections::Conduct& options, Text text) {
  options.rerun = parse_enumerator<sections::Rerun>(text, rerun_choices());
}

void set_engine(capture::Choice& options, Text text) {
  options.settings.engine = parse_enumerator<record::EngineChoice>(text, engine_choices());
}

void set_shard(runner::SelectionOptions& options, Text text) {
  constexpr int most_shards = 1'000'000;
  const std::size_t slash = text.find('/');
  try {
    const auto count =
        parse_integer(slash == std::string::npos ? "" : text.substr(slash + 1), 1, most_shards);
    const auto number = parse_integer(text.substr(0, slash), 1, count);
    options.shard = {static_cast<std::size_t>(number), static_cast<std::size_t>(count)};
  } catch (const BadValue&) {
    throw BadValue(
        fmt::format("like 2/8: a number from 1 to N, a slash, and N, which is at most {}", most_shards));
  }
}

void set_repeat(RunOnly& options, Text text) {
  constexpr int most_rounds = 10'000;
  options.rounds = parse_integer(text, 1, most_rounds);
}

void set_name(capture::Caller& options, Text text) {
  if (text.empty()) throw BadValue("a name");
  options.name = text;
}

constexpr unsigned for_viewing = for_top | for_convert;
constexpr unsigned for_pairs = for_compare | for_bisect;
constexpr unsigned for_commits = for_pairs | for_history;
constexpr unsigned for_cases = for_run | for_commits;
constexpr unsigned for_profiling = for_cases | for_section;

constexpr std::array specs{
    OptionSpec{"output", 'o', "DIR", for_profiling | for_attach | for_report | for_viewing,
               "result folder (default caseprof-out); for convert, the file to write",
               [](OutputOption& options, Text text) { options.output = parse_path(text); }},
    OptionSpec{"profile", 'p', "LIST", for_profiling | for_attach | for_viewing,
               "any of {} (default: the first; to compare, also instructions)", set_profilers,
               profiler_choices},
    OptionSpec{"filter", 'k', "REGEX", for_cases | for_viewing, "only cases whose name contains a match",
               [](runner::SelectionOptions& options, Text text) {
                 options.filter = text.empty() ? std::nullopt : std::optional(text);
               }},
    OptionSpec{"jobs", 'j', "N", for_run, "cases at once, or auto (default 1)", set_jobs},
    OptionSpec{"one-process", 0, "", for_run, "start a test program once, not once for each case",
               [](RunOnly& options, Text text) { options.one_process = parse_switch(text); }},
    OptionSpec{"timeout", 0, "TIME", for_cases, "limit per case, like 500ms, 30s or 2m (default 0: none)",
               set_timeout},
    OptionSpec{"min-time", 0, "TIME", for_cases, "repeat a short test until it has run this long",
               [](runner::Execution& options, Text text) { options.min_time = parse_time(text); }},
    OptionSpec{"frequency", 0, "HZ", for_profiling | for_attach,
               "samples per second of CPU time (default 999)", set_frequency},
    OptionSpec{"engine", 0, "KIND", for_profiling | for_attach,
               "auto (default), perf, or timer, which needs no perf events", set_engine, engine_choices},
    OptionSpec{"heap-exact", 0, "", for_profiling, "count every allocation instead of sampling",
               [](capture::Choice& options, Text text) { options.settings.heap_exact = parse_switch(text); }},
    OptionSpec{"count", 0, "LIST", for_cases, "what `instructions` also counts or simulates: {}", set_counted,
               count_choices},
    OptionSpec{"clock", 0, "WHICH", for_profiling, "what `calls` times functions by: wall (default) or cpu",
               [](capture::Choice& options, Text text) {
                 options.settings.clock = parse_enumerator<profilers::Clock>(text, clock_choices());
               },
               clock_choices},
    OptionSpec{"tracepoint", 0, one_per_line, for_profiling | for_attach,
               "what `ftrace` records, like syscalls or 'syscalls:sys_enter_write if fd == 2'; repeatable",
               [](capture::Choice& options, Text text) { options.settings.tracepoints.push_back(text); }},
    OptionSpec{
        "buffer-size", 0, "SIZE", for_profiling | for_attach,
        "of `ftrace`, for each CPU, like 4MiB; a plain number is KiB (default 1408)",
        [](capture::Choice& options, Text text) { options.settings.trace_buffer_kib = parse_kib(text); }},
    OptionSpec{
        "machine-wide", 0, "", for_profiling | for_attach, "`ftrace` records every process",
        [](capture::Choice& options, Text text) { options.settings.machine_wide = parse_switch(text); }},
    OptionSpec{"separate-passes", 0, "", for_cases,
               "run each case once for each profiler, so that none distorts another",
               [](runner::Execution& options, Text text) { options.separate_passes = parse_switch(text); }},
    OptionSpec{"threads", 0, "WHICH", for_profiling | for_top,
               "all, or current: the main thread, or the one that begins a section",
               [](capture::Choice& options, Text text) {
                 options.current_thread_only = parse_choice(text, threads_choices()) == "current";
               },
               threads_choices},
    OptionSpec{"builtins", 0, "HOW", for_profiling | for_attach | for_viewing,
               "show libc, libstdc++ and kernel frames, or fold them into their callers",
               [](capture::Choice& options, Text text) {
                 options.fold_builtins = parse_choice(text, builtins_choices()) == "fold";
               },
               builtins_choices},
    OptionSpec{"format", 0, "LIST", for_profiling | for_attach, "further files for each profile: {}",
               set_formats, format_choices},
    OptionSpec{"no-source", 0, "", for_profiling | for_attach, "keep no source lines in the results",
               [](capture::Choice& options, Text text) { options.keeps_source = !parse_switch(text); }},
    OptionSpec{"debuginfod", 0, "", for_profiling | for_attach,
               "fetch missing debug information from the servers in DEBUGINFOD_URLS",
               [](capture::Choice& options, Text text) { options.asks_debuginfod = parse_switch(text); }},
    OptionSpec{
        "rerun", 0, "HOW", for_profiling,
        "for a section that runs again: overwrite (default; merge for `profiled`), keep, merge or first",
        set_rerun, rerun_choices},
    OptionSpec{"strict", 0, "", for_profiling, "a section that cannot be profiled fails instead of warning",
               [](sections::Conduct& options, Text text) { options.strict = parse_switch(text); }},
    OptionSpec{"enable", 0, "", for_profiling,
               "turn on caseprof::start; --enable=false turns off sections too",
               [](sections::Conduct& options, Text text) { options.enable = parse_switch(text); }},
    OptionSpec{"whole-case", 0, "", for_cases, "profile all of a benchmark, not only its timed loop",
               [](capture::Choice& options, Text text) { options.whole_case = parse_switch(text); }},
    OptionSpec{"framework", 0, "KIND", for_cases, "{} (default: the first)",
               [](runner::SelectionOptions& options, Text text) {
                 options.framework = parse_choice(text, suites::framework_names());
               },
               suites::framework_names},
    OptionSpec{
        "split-programs", 0, "", for_cases,
        "open a CTest or Meson test that runs a whole test program into that program's cases",
        [](runner::SelectionOptions& options, Text text) { options.splits_programs = parse_switch(text); }},
    OptionSpec{"suites", 0, several_paths, for_run,
               "several programs or build folders, in place of a command",
               [](RunOnly& options, Text text) { options.suites.push_back(parse_path(text)); }},
    OptionSpec{"repeat", 0, "N", for_run, "run each case N times, and keep each round", set_repeat},
    OptionSpec{"wrap", 0, "COMMAND", for_cases,
               "run each case under this command, like 'valgrind --error-exitcode=9'",
               [](runner::Execution& options, Text text) { options.wrapper = parse_words(text); }},
    OptionSpec{"shard", 0, "I/N", for_run, "only the I-th of N equal parts of the cases, from 1", set_shard},
    OptionSpec{"duration", 0, "TIME", for_attach, "stop after this long (default 0: no limit)",
               [](AttachOnly& options, Text text) { options.duration = parse_time(text); }},
    OptionSpec{"no-children", 0, "", for_attach, "leave out the processes' children",
               [](AttachOnly& options, Text text) { options.no_children = parse_switch(text); }},
    OptionSpec{"name", 0, "NAME", for_run | for_attach,
               "store the one case under this name, beside the others", set_name},
    OptionSpec{"suite", 0, "SUITE", for_run | for_attach, "store the cases under this suite",
               [](capture::Caller& options, Text text) { options.suite = text; }},
    OptionSpec{"no-index", 0, "", for_run | for_attach, "leave index.html to a later `caseprof report`",
               [](IndexOption& options, Text text) { options.no_index = parse_switch(text); }},
    OptionSpec{"verdict-file", 0, "FILE", for_run | for_attach,
               "take the one case's status from this file, if it exists at the end",
               [](capture::Caller& options, Text text) { options.verdict_file = parse_path(text); }},
    OptionSpec{"pid-file", 0, "FILE", for_run, "write the one case's process id here once it is started",
               [](capture::Caller& options, Text text) { options.pid_file = parse_path(text); }},
    OptionSpec{"no-budgets", 0, "", for_run, "do not check the budgets in caseprof.toml",
               [](RunOnly& options, Text text) { options.no_budgets = parse_switch(text); }},
    OptionSpec{"threshold", 0, "PERCENT", for_commits, "the smallest change that counts (default 3%)",
               [](runner::PairingOptions& options, Text text) { options.threshold = parse_share(text); }},
    OptionSpec{"max-time", 0, "TIME", for_pairs,
               "limit on the rounds of each case (default 20s, or none with --total-time)",
               [](runner::PairingOptions& options, Text text) { options.max_time = parse_time(text); }},
    OptionSpec{"total-time", 0, "TIME", for_pairs,
               "limit on a whole comparison, whose time goes to the undecided cases",
               [](runner::PairingOptions& options, Text text) { options.total_time = parse_time(text); }},
    OptionSpec{"fail-on", 0, "WHAT", for_pairs,
               "the least that gives a status other than 0: regression, suspect (default) or undecided",
               [](Findings& options, Text text) {
                 options.fail_on = parse_enumerator<FailOn>(text, fail_on_choices());
               },
               fail_on_choices},
    OptionSpec{"revisions", 0, "RANGE", for_commits,
               "commits to build, like main..HEAD; main.. ends at the working tree",
               [](RevisionOptions& options, Text text) { options.revisions = text; }},
    OptionSpec{"build", 0, "COMMAND", for_commits,
               "shell command that builds a revision, at the root of its checkout",
               [](RevisionOptions& options, Text text) { options.build = text; }},
    OptionSpec{"json", 0, "FILE", for_pairs, "write the findings as JSON; - is standard output",
               [](Findings& options, Text text) { options.json = parse_path(text); }},
    OptionSpec{"markdown", 0, "FILE", for_compare, "write them as Markdown, for a pull request",
               [](Findings& options, Text text) { options.markdown = parse_path(text); }},
    OptionSpec{"metric", 0, "NAME", for_viewing | for_compare,
               "which of a profile's metrics or events, like alloc_objects",
               [](MetricOption& options, Text text) { options.metric = text; }},
    OptionSpec{"limit", 'n', "N", for_top, "rows to show, or 0 for all (default 25)",
               [](TopOnly& options, Text text) { options.limit = parse_integer(text, 0, 1'000'000'000); }},
    OptionSpec{"sort", 0, "BY", for_top, "self (default) or inclusive",
               [](TopOnly& options, Text text) {
                 options.by_inclusive = parse_choice(text, sort_choices()) != "self";
               },
               sort_choices},
    OptionSpec{"tree", 0, "", for_top, "show the call tree",
               [](TopOnly& options, Text text) { options.tree = parse_switch(text); }},
    OptionSpec{"callers", 0, "FUNCTION", for_top, "show this function's callers and callees",
               [](TopOnly& options, Text text) { options.callers = text; }},
    OptionSpec{"list", 0, "", for_run, "print the selected cases and run none",
               [](RunOnly& options, Text text) { options.list = parse_switch(text); }},
};

}  // namespace

std::string OptionSpec::help() const {
  return fmt::format(fmt::runtime(help_pattern), choices != nullptr ? join(choices(), ", ") : "");
}

std::span<const OptionSpec> option_specs() { return specs; }

std::string unknown_option_text(std::string_view name, std::string_view prefix, unsigned scope) {
  std::string text = fmt::format("unknown option '{}{}'", prefix, name);
  for (const OptionSpec& spec : specs) {
    const bool is_near =
        os::edit_distance(name, spec.name) <= 2 || (name.size() > 2 && spec.name.starts_with(name));
    if ((spec.scope & scope) != 0 && is_near)
      return text + fmt::format(" (did you mean '{}{}'?)", prefix, spec.name);
  }
  return text;
}

}  // namespace caseprof::cli
