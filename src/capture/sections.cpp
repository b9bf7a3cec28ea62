#include "capture/sections.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "capture/read_back.hpp"
#include "capture/stamped_window.hpp"
#include "os/clock.hpp"
#include "os/proc.hpp"

namespace caseprof::capture {
namespace {

using results::Status;
using wire::BeginSection;
using wire::EndSection;
using wire::SectionAnswer;

// How the C++ API passes on a fault in its arguments, so that `strict` and `enable` decide what comes of it.
constexpr std::string_view refusal_prefix = "refuse=";

template <typename Value>
Value required(std::optional<Value> value) {
  if (!value) throw os::Error("the library's request was damaged. Look for a stray pointer in the program.");
  return std::move(*value);
}

void set_outcome(results::CaseRecord& record, EndSection::Outcome outcome, bool is_application) {
  if (outcome == EndSection::failed || outcome == EndSection::threw) record.status = Status::failed;
  if (outcome == EndSection::skipped) record.status = Status::skipped;
  if (outcome == EndSection::threw) record.reason = "an exception left the section";
  if (outcome == EndSection::open_at_exit && !is_application) {
    record.status = Status::interrupted;
    record.reason = "the program exited inside the section";
  }
}

void add_earlier_runs(results::CaseRecord& record, const results::CaseRecord& earlier) {
  record.runs += earlier.runs;
  record.wall_ns += earlier.wall_ns;
  record.user_ns += earlier.user_ns;
  record.system_ns += earlier.system_ns;
  if (record.status != Status::passed) return;
  record.status = earlier.status;
  record.reason = earlier.reason;
}

}  // namespace

struct Sections::Run {
  Run(record::Recording& recording, StampedWindow edges, SectionOptions chosen)
      : window(std::move(edges)), options(std::move(chosen)), capture(recording, window, options.choice) {}

  StampedWindow window;
  SectionOptions options;
  Capture capture;
  results::CaseRecord record{.framework = "section", .runs = 1};
  bool is_application = false;
  std::optional<os::TaskEvents> events;
};

Sections::Sections(record::Recording& recording, SectionHost host, std::optional<EnclosingCase> enclosing)
    : recording_(recording),
      probes_(recording.source<record::Probes>()),
      host_(std::move(host)),
      is_only_listener_(!enclosing),
      store_(std::move(enclosing)) {
  probes_.add(*this);
}

Sections::~Sections() = default;

std::optional<std::string> Sections::on_request(record::ProbedProcess& process,
                                                record::ProbeRequest request) {
  Answer answer;
  try {
    switch (request.kind) {
      case wire::RequestKind::begin_section:
        begin(process, request, answer);
        break;
      case wire::RequestKind::end_section:
        end(process, request.payload);
        break;
      case wire::RequestKind::read_section:
        read(process, request.payload, answer);
        break;
      case wire::RequestKind::exiting:
        write_pages();
        break;
      default:
        return std::nullopt;
    }
  } catch (const std::runtime_error& error) {
    answer.fields.status = SectionAnswer::failed;
    answer.text = error.what();
  }
  if (is_only_listener_) recording_.set_idle(open_count_ == 0 && request.kind != wire::RequestKind::exiting);
  return record::bytes_of(answer.fields) + answer.text;
}

void Sections::begin(record::ProbedProcess& process, record::ProbeRequest request, Answer& answer) {
  const BeginSection::Kind kind = required(request.payload.take<BeginSection>()).kind;
  const std::string name = required(request.payload.take_text());
  std::vector<std::string> assignments;
  std::string refusal;
  while (auto assignment = request.payload.take_text()) {
    if (assignment->starts_with(refusal_prefix)) {
      refusal = assignment->substr(refusal_prefix.size());
    } else {
      assignments.push_back(std::move(*assignment));
    }
  }
  SectionOptions options = host_.configure(assignments);
  // A path in the code is relative to where the program is now, like any other path in it.
  if (options.output_is_named_in_code) options.output = os::working_folder(process.pid()) / options.output;

  SectionAnswer& fields = answer.fields;
  fields = {.status = SectionAnswer::inactive,
            .strict = options.strict,
            .is_enabled = options.enable.value_or(kind == BeginSection::section),
            .sections_are_off = options.enable == false,
            .current_thread_only = options.choice.current_thread_only};
  if (!fields.is_enabled || kind == BeginSection::nothing || options.choice.profilers.empty()) return;
  if (!refusal.empty()) throw os::Error(refusal);
  fields.first_run_only = options.rerun == Rerun::first && histories_[name].runs_begun > 0;
  if (fields.first_run_only) return;

  auto& open = programs_[&process].open;
  const auto vacant = std::find(open.begin(), open.end(), nullptr);
  if (vacant == open.end()) {
    throw os::Error(fmt::format("cannot open more than {} sections at once. End some of them.", open.size()));
  }
  fields.value = vacant - open.begin();
  wire::SectionWindow& edges = process.channel().sections[fields.value];
  edges.start_ns = edges.end_ns = 0;
  store_.open(options, process.pid());
  probes_.catch_up(process);
  recording_.pump();
  auto run = std::make_unique<Run>(
      recording_, StampedWindow(edges, process.pid(), fields.current_thread_only ? request.tid : 0), options);
  const std::vector<std::string> failures = run->capture.failures();
  if (!failures.empty()) answer.text = failures.front();
  if (failures.size() == options.choice.profilers.size() || (options.strict && !failures.empty()))
    throw os::Error(answer.text);

  run->record.id.name = name;
  run->is_application = kind == BeginSection::application;
  *vacant = std::move(run);
  ++histories_[name].runs_begun;
  ++open_count_;
  fields.status = SectionAnswer::done;
  fields.reads_stacks = is_only_listener_ && std::ranges::count(options.choice.profilers, "wall") > 0;
}

void Sections::end(record::ProbedProcess& process, record::Payload payload) {
  const auto ending = required(payload.take<EndSection>());
  Program& program = programs_[&process];
  std::unique_ptr<Run> run = std::move(program.open[ending.window % program.open.size()]);
  if (!run) throw os::Error("cannot end a section that is not open.");
  probes_.catch_up(process);
  set_outcome(run->record, ending.outcome, run->is_application);
  run->record.peak_memory_bytes = ending.peak_memory_bytes;
  run->record.system_ns =
      std::clamp<std::int64_t>(ending.system_ns, 0, std::max<std::int64_t>(ending.cpu_ns, 0));
  if (ending.minor_faults >= 0)
    run->events = {ending.minor_faults, ending.major_faults, ending.context_switches};
  finish(std::move(run), ending.cpu_ns >= 0 ? std::optional(ending.cpu_ns) : std::nullopt, program);
}

void Sections::finish(std::unique_ptr<Run> run, std::optional<std::int64_t> cpu_ns, Program& program) {
  --open_count_;
  recording_.pump();
  results::CaseRecord& record = run->record;
  record.wall_ns =
      std::max<std::int64_t>(std::min(run->window.end_ns(), os::now_ns()) - run->window.start_ns(), 0);
  record.user_ns = cpu_ns.value_or(0) - record.system_ns;
  run->capture.stop({record.wall_ns, cpu_ns, record.system_ns, 0, run->events});

  History& history = histories_[record.id.name];
  const std::unique_ptr<Run> earlier = std::move(history.merged);
  const bool merges = run->options.rerun == Rerun::merge;
  if (merges && earlier && earlier->options.choice.profilers == run->options.choice.profilers) {
    run->capture.absorb(earlier->capture);
    add_earlier_runs(record, earlier->record);
  } else if (merges && earlier) {
    record.warnings.emplace_back("Earlier runs had other profilers, and are not merged into this one.");
  }
  Run& finished = *run;
  if (merges) history.merged = std::move(run);

  const auto round =
      finished.options.rerun == Rerun::keep ? std::optional(history.runs_stored++) : std::nullopt;
  program.last_stored.erase(record.id.name);  // so that a failure below is not read back as this run
  program.last_stored[record.id.name] = store_.store(finished.options, finished.capture, record, round);
}

void Sections::read(record::ProbedProcess& process, record::Payload payload, Answer& answer) {
  const bool self_only = required(payload.take<wire::ReadSection>()).extent == wire::ReadSection::self;
  const std::string name = required(payload.take_text());
  const std::string metric = required(payload.take_text());
  const std::string function = required(payload.take_text());
  const auto& stored = programs_[&process].last_stored;
  const auto section = stored.find(name);
  if (section == stored.end()) {
    throw os::Error(fmt::format(
        "this process has stored no section called '{}'. Check the name, and read it after its end.", name));
  }
  if (metric.empty()) {
    answer.text = section->second.folder.string();
  } else {
    answer.fields.value = read_back(section->second, metric, function, self_only);
  }
}

void Sections::on_gone(record::ProbedProcess& process) {
  auto program = programs_.extract(&process);
  if (!program) return;
  const auto noting_problems = [this](const std::function<void()>& work) {
    try {
      work();
    } catch (const std::runtime_error& error) {
      problems_.push_back(std::string("A section was lost: ") + error.what());
    }
  };
  for (std::unique_ptr<Run>& run : program.mapped().open) {
    if (!run) continue;
    const bool lives_on = !os::memory_maps(process.pid()).empty();
    run->record.status = lives_on ? Status::interrupted : Status::crashed;
    run->record.reason =
        lives_on ? "the process executed another program, or its recording ended, inside the section"
                 : "the process ended inside the section, or executed a program that ended at once";
    noting_problems([&] { finish(std::move(run), std::nullopt, program.mapped()); });
  }
  noting_problems([this] { write_pages(); });
}

void Sections::write_pages() {
  for (const results::ResultFolder& folder : store_.take_changed_folders()) host_.write_pages(folder);
}

}  // namespace caseprof::capture
