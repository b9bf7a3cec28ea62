#include "sections/sections.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>

#include <algorithm>

#include "capture/program_of.hpp"
#include "os/clock.hpp"
#include "os/proc.hpp"
#include "record/address_space.hpp"
#include "record/reminders.hpp"
#include "sections/read_back.hpp"
#include "sections/section_run.hpp"

namespace caseprof::sections {
namespace {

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

// As results::utc_now gives it.
std::string utc_at(std::int64_t calendar_ns) {
  return fmt::format("{:%FT%T}.{:06}Z", fmt::gmtime(calendar_ns / os::ns_per_second),
                     calendar_ns % os::ns_per_second / 1000);
}

// Whose rights the section's output is written with. Throws if it asks for more than its user has.
os::User writer_for(const SectionOptions& options, pid_t pid) {
  const bool traces = any_has(options.choice.profilers, &profilers::Traits::traces_kernel);
  if (!options.output_is_named_in_code && !(traces && options.tracing_is_chosen_in_code))
    return {::geteuid()};
  const auto user = os::user_of_process(pid);
  if (!user) throw os::Error("cannot tell which user runs the section.");
  if (traces && !os::is_trusted(user->id)) {
    throw os::Error(fmt::format(
        "cannot trace on the word of {}, whose rights are not caseprof's. Give the tracing options "
        "to `caseprof run`, and leave them and `output` out of the section's.",
        os::describe_user(user->id)));
  }
  return *user;
}

}  // namespace

Sections::Sections(record::Recording& recording, SectionHost host, FindEnclosing enclosing)
    : recording_(recording),
      probes_(recording.source<record::Probes>()),
      host_(std::move(host)),
      enclosing_(std::move(enclosing)),
      is_only_listener_(!enclosing_),
      created_(results::utc_now()) {
  probes_.add(*this);
  recording.source<record::Reminders>().add([this] {
    noting_problems(
        [this] { store_sums([](const History& history) { return os::now_ns() >= history.next_store_ns; }); });
  });
}

Sections::HistoryKey Sections::key_of(const results::CaseRecord& record, const Destination& destination) {
  const SectionOptions& options = destination.options;
  return {record.id.name,
          record.program,
          options.rerun,
          options.rerun == Rerun::merge ? options.choice.profilers : std::vector<std::string>(),
          options.output,
          destination.writer.id,
          destination.enclosing ? destination.enclosing->draft : ""};
}

Sections::~Sections() = default;

void Sections::leave_case(const std::filesystem::path& draft) {
  for (auto entry = histories_.begin(); entry != histories_.end();) {
    History& history = entry->second;
    if (std::get<std::tuple_size_v<HistoryKey> - 1>(entry->first) != draft) {
      ++entry;
      continue;
    }
    if (waiting_.contains(&history)) noting_problems([&] { store_sum(history, /*is_late=*/true); });
    entry = histories_.erase(entry);
  }
}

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
        store_sums([](const History&) { return true; });
        store_.update_pages(host_.write_pages);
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
  const auto [kind, executed_ns] = required(request.payload.take<BeginSection>());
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
  Program& program = programs_[&process];
  if (program.path.empty()) program.path = capture::program_of(process.pid());
  fields.first_run_only = options.rerun == Rerun::first && begun_.contains({name, program.path});
  if (fields.first_run_only) return;

  const auto vacant = std::ranges::find_if(program.open, [](const Open& open) { return !open.run; });
  if (vacant == program.open.end()) {
    throw os::Error(
        fmt::format("cannot open more than {} sections at once. End some of them.", program.open.size()));
  }
  fields.value = vacant - program.open.begin();
  wire::SectionWindow& edges = process.channel().sections[fields.value];
  edges.start_ns = edges.end_ns = 0;
  const Destination destination{options, writer_for(options, process.pid()),
                                is_only_listener_ ? utc_at(os::calendar_ns(executed_ns)) : created_,
                                enclosing_ ? std::optional(enclosing_(process.pid())) : std::nullopt};
  const results::CaseRecord record{.id = {.name = name}, .framework = "section", .program = program.path};
  const pid_t only_thread = fields.current_thread_only ? request.tid : 0;
  store_.open(destination, process.pid());

  const auto overlapping = std::ranges::find_if(program.open, [&](const Open& open) {
    return options.rerun == Rerun::merge && open.run && open.run->window().only_thread() == only_thread &&
           key_of(open.run->record(), open.run->destination()) == key_of(record, destination);
  });
  std::shared_ptr<SectionRun> run = overlapping != program.open.end() ? overlapping->run : nullptr;
  if (!run) {
    probes_.catch_up(process);
    recording_.pump();
    run = std::make_shared<SectionRun>(recording_, StampedWindow(process.pid(), only_thread), destination,
                                       record);
  }
  const std::vector<std::string> failures = run->capture().failures();
  if (!failures.empty()) answer.text = failures.front();
  if (failures.size() == options.choice.profilers.size() || (options.strict && !failures.empty()))
    throw os::Error(answer.text);

  run->window().add(edges);
  *vacant = {std::move(run), kind == BeginSection::application};
  begun_.emplace(name, program.path);
  ++open_count_;
  fields.status = SectionAnswer::done;
  fields.reads_stacks =
      is_only_listener_ && any_has(options.choice.profilers, &profilers::Traits::reads_blocked_stacks);
}

void Sections::end(record::ProbedProcess& process, record::Payload payload) {
  const auto ending = required(payload.take<EndSection>());
  Program& program = programs_[&process];
  const std::size_t window = ending.window % program.open.size();
  const Open& open = program.open[window];
  if (!open.run) throw os::Error("cannot end a section that is not open.");
  probes_.catch_up(process);
  open.run->count(ending, open.is_application);
  close(process, program, window);
}

void Sections::close(record::ProbedProcess& process, Program& program, std::size_t window) {
  const std::shared_ptr<SectionRun> run = std::move(program.open[window].run);
  --open_count_;
  run->window().release(process.channel().sections[window]);
  if (run->window().is_open()) return;
  recording_.pump();
  run->stop();
  if (enclosing_) run->move_into(enclosing_(process.pid()));

  const std::string& name = run->record().id.name;
  const SectionOptions& options = run->destination().options;
  // So that neither an older sum nor a failure below is read back as this run.
  if (options.rerun != Rerun::merge)
    store_sums([&](const History& history) { return history.sum->record().id.name == name; });
  program.last_stored.erase(name);
  if (options.rerun == Rerun::overwrite) {
    program.last_stored[name] = store_.store(run->destination(), run->capture(), run->record(), nullptr);
    return;
  }
  History& history = histories_[key_of(run->record(), run->destination())];
  if (options.rerun != Rerun::merge) {
    program.last_stored[name] =
        store_.store(run->destination(), run->capture(), run->record(), &history.series);
    return;
  }
  if (history.sum) run->add(*history.sum);
  history.sum = run;
  history.readers.insert(&program);
  waiting_.insert(&history);
  if (!options.is_added_up || os::now_ns() >= history.next_store_ns) store_sum(history, /*is_late=*/false);
}

// A sum grows with its calls, so writing it after each would come to take longer than they do.
void Sections::store_sum(History& history, bool is_late) {
  constexpr std::int64_t allowance_ns = 250'000'000;
  constexpr std::int64_t rest_per_effort = 10;
  waiting_.erase(&history);
  const std::set<Program*> readers = std::exchange(history.readers, {});
  // After a failure the next call tries again, and so the program hears of it.
  history.next_store_ns = 0;
  SectionRun& sum = *history.sum;
  const std::int64_t start_ns = os::now_ns();
  // A folder that the program has removed since the call returned is not missed.
  Destination destination = sum.destination();
  if (is_late && !store_.is_intact(destination)) {
    if (is_only_listener_) return;
    destination.options.output_is_named_in_code = false;
  }
  const StoredSection stored = store_.store(destination, sum.capture(), sum.record(), &history.series);
  for (Program* reader : readers) reader->last_stored[sum.record().id.name] = stored;
  const std::int64_t effort_ns = os::now_ns() - start_ns;
  history.storing_ns += effort_ns;
  if (history.storing_ns > allowance_ns) history.next_store_ns = os::now_ns() + rest_per_effort * effort_ns;
}

void Sections::store_sums(const std::function<bool(const History&)>& condition) {
  for (History* history : std::set(waiting_)) {
    if (condition(*history)) store_sum(*history, /*is_late=*/true);
  }
}

void Sections::read(record::ProbedProcess& process, record::Payload payload, Answer& answer) {
  const auto wanted = required(payload.take<wire::ReadSection>());
  const bool self_only = wanted.extent == wire::ReadSection::self;
  const std::string name = required(payload.take_text());
  const std::string metric = required(payload.take_text());
  const std::string function = required(payload.take_text());
  const Program& program = programs_[&process];
  for (const Open& open : program.open) {
    if (metric.empty() || !open.run || open.run->record().id.name != name || open.run->record().runs == 0)
      continue;
    throw os::Error(
        "some of its finished calls overlap one that is still running, so their sum is not known yet. "
        "Read it once all have returned.");
  }
  store_sums([&name](const History& history) { return history.sum->record().id.name == name; });
  const auto& stored = program.last_stored;
  const auto section = stored.find(name);
  if (section == stored.end()) {
    throw os::Error(fmt::format(
        "this process has stored no section called '{}'. Check the name, and read it after its end.", name));
  }
  const auto mapped_code = [&] {
    // Makes the libraries known that no stack has touched.
    record::AddressSpace().read_from_proc(process.pid(), recording_.tree());
    return recording_.tree().program();
  };
  const ReadBack asked{metric, function, self_only ? profile::Extent::self : profile::Extent::inclusive,
                       mapped_code, wanted.is_defined != 0};
  if (payload.take_text() == "stack") {
    answer.text = read_heaviest_stack(section->second, asked);
  } else if (metric.empty()) {
    answer.text = section->second.folder.string();
  } else {
    answer.fields.value = read_total(section->second, asked);
  }
}

void Sections::on_gone(record::ProbedProcess& process) {
  auto gone = programs_.extract(&process);
  if (!gone) return;
  Program& program = gone.mapped();
  for (std::size_t window = 0; window < program.open.size(); ++window) {
    if (!program.open[window].run) continue;
    program.open[window].run->count_abandoned(!os::memory_maps(process.pid()).empty());
    noting_problems([&] { close(process, program, window); });
  }
  for (History* history : std::set(waiting_)) {
    if (history->readers.contains(&program)) noting_problems([&] { store_sum(*history, /*is_late=*/true); });
  }
  noting_problems([this] { store_.update_pages(host_.write_pages); });
}

void Sections::noting_problems(const std::function<void()>& work) {
  try {
    work();
  } catch (const std::runtime_error& error) {
    results::add_new_texts(problems_, {std::string("A section was lost: ") + error.what()});
  }
}

}  // namespace caseprof::sections
