#include "runner/session/session.hpp"

#include <algorithm>

#include "os/clock.hpp"
#include "os/interrupt.hpp"
#include "os/process_state.hpp"
#include "record/reminders.hpp"
#include "text/quantity.hpp"

namespace caseprof::runner::session {

using namespace std::chrono_literals;
using results::Status;

constexpr pid_t outermost = LaneOwners::outermost;

Session::Session(record::Workspace& workspace, unwind::RuleCache& rules, const CaseOptions& options,
                 const SelectedCase& shared, const results::ResultFolder& folder, const Plan& plan)
    : options_(options),
      folder_(folder),
      plan_(plan),
      recording_(workspace, rules),
      probes_(recording_.source<record::Probes>()),
      owners_(recording_.lineage()),
      shared_(shared, options.choice, Reach::lane),
      naming_(recording_, [this](OpenCase& ended) { plan_.finished(ended.selected(), name(ended)); }),
      sections_(recording_, options.sections, [this](pid_t pid) {
        const Lane& lane = lanes_[owners_.owner_of(pid)];
        return sections::EnclosingCase{
            folder_, (lane.open && lane.activity != Activity::shared ? *lane.open : shared_).draft(folder_)};
      }) {
  shared_.extras.facts.is_shared_work = true;
  probes_.preload();
  probes_.add(*this);
  recording_.source<record::Reminders>().add([this] { on_pump(); });
}

std::filesystem::path Session::file_of(const Lane& lane, std::string_view kind) const {
  return scratch_.path() / (std::to_string(lane.process) + '.' + std::string(kind));
}

void Session::begin_execution(bool is_running) {
  counts_from_greeting_ = is_running;
  begun_earlier_ = begun_;
  had_casualty_ = false;
  of_inner_lanes_ = {};
  Lane& lane = lanes_[outermost] = {.started_ns = os::now_ns()};
  lane.stretch = std::make_unique<Stretch>(recording_, owners_, Stretch::Place{.reach = shared_.reach()},
                                           shared_.choice(), is_running ? lane.started_ns : 0);
  if (const auto failures = lane.stretch->capture().failures(); !failures.empty())
    throw os::Error(failures.front());
}

std::optional<std::string> Session::on_request(record::ProbedProcess& process, record::ProbeRequest request) {
  if (request.kind != wire::RequestKind::cut) return std::nullopt;
  const Cut cut(request.payload);
  const pid_t id = lanes_[outermost].process == process.pid() ? outermost : process.pid();
  if (!cut.has("hello") && !lanes_.contains(id)) return "";
  is_cutting_ = true;
  std::string answer = cut.has("hello") ? greet(process, cut) : word("heard");
  if (!cut.has("hello")) {
    Lane& lane = lanes_.at(id);
    if (cut.has("listed")) list(lane);
    if (lane.open) lane.open->hear(cut);
    if (lane.open && cut.has("output"))
      lane.open->output = os::try_read_file(file_of(lane, "output")).value_or("");
    if (lane.watchdog.is_overdue()) answer += word("overdue");
    if (cut.has("exit") && id == outermost) announced_exit_ = os::Exit{static_cast<int>(cut.number("exit"))};
    if (const auto next = cut.activity()) cut_lane(id, process, cut, *next);
  }
  is_cutting_ = false;
  return answer;
}

std::string Session::greet(record::ProbedProcess& process, const Cut& cut) {
  was_greeted_ = true;
  Lane& first = lanes_[outermost];
  // A script may start one session after another.
  if (first.process != 0 && !os::process_state(first.process)) {
    if (first.open) first.open->cut_short(Status::crashed, "its process ended");
    first.process = process.pid();
    cut_lane(outermost, process, cut, Activity::shared);
  }
  const pid_t id = first.process == 0 || first.process == process.pid() ? outermost : process.pid();
  Lane& lane = lanes_[id];
  lane.process = process.pid();
  if (id == outermost && std::exchange(counts_from_greeting_, false)) lane.spent = spent_at(id, cut);
  if (id != outermost) {
    cut_lane(id, process, cut, Activity::shared);
    owners_.add(id);
  }
  return word("files", file_of(lane, "").string()) + word("folder", folder_.path().string()) +
         word("min_time_ns", std::to_string(options_.min_time.count())) +
         (options_.timeout > 0ns ? word("has_timeout") : "") +
         (options_.choice.whole_case ? word("whole_case") : "") +
         (options_.pace != suites::Pace::usual ? word("brief") : "");
}

void Session::list(Lane& lane) {
  suites::SessionListing listing = shared_.selected().suite->read_listing(file_of(lane, "listing"));
  stops_at_failure_ = listing.stops_at_failure;
  sources_ = std::move(listing.sources);
  lane.listed = plan_.choose(std::move(listing));
  std::string chosen;
  for (const SelectedCase*& selected : lane.listed) {
    if (begun_earlier_.contains(selected)) selected = nullptr;
    if (selected != nullptr && !begun_.contains(selected)) unbegun_.insert(selected);
    chosen += selected != nullptr ? '1' : '0';
  }
  os::write_file(file_of(lane, "chosen"), chosen);
}

Spent Session::spent_at(pid_t id, const Cut& cut) const {
  const pid_t process = lanes_.at(id).process;
  const pid_t top = id == outermost ? recording_.targets().front().pid : process;
  std::vector<pid_t> others =
      record::processes_of({.pid = top, .with_children = top != process || cut.has_children != 0});
  std::erase(others, process);
  Spent spent(cut, others);
  if (id == outermost) spent.leave_out(of_inner_lanes_);
  return spent;
}

// The next stretch is made before this one ends, so that the sources which both use need not stop.
void Session::cut_lane(pid_t id, record::ProbedProcess& process, const Cut& cut, Activity next) {
  Lane& lane = lanes_.at(id);
  const bool ends_case = cut.has("done") || cut.has("hello") || next == Activity::nothing;
  std::unique_ptr<OpenCase> begun;
  if (const auto index = static_cast<std::size_t>(cut.number("case"));
      cut.has("case") && index < lane.listed.size() && lane.listed[index] != nullptr) {
    const SelectedCase& selected = *lane.listed[index];
    begun = std::make_unique<OpenCase>(selected, choice_for(options_, selected.id.name),
                                       cut.has("alone") ? Reach::process : Reach::lane);
  }
  const OpenCase* owner = begun ? begun.get() : ends_case ? nullptr : lane.open.get();
  if (owner == nullptr && next != Activity::nothing) next = Activity::shared;
  if (next == Activity::shared) owner = &shared_;
  // What follows the outermost process's last cut is its exit, unless that is not ours to wait for.
  if (next == Activity::nothing && id == outermost && !cut.has("exit"))
    std::tie(next, owner) = std::pair(Activity::shared, &shared_);

  const Spent spent = spent_at(id, cut);
  if (lane.stretch) lane.stretch->end_at(cut.time_ns);
  // The wait for the last answer was none of its doing.
  if (lane.activity != Activity::shared) lane.started_ns = std::max(lane.started_ns, cut.resumed_ns);
  probes_.catch_up(process);
  recording_.pump();
  std::unique_ptr<Stretch> stretch;
  if (next != Activity::nothing)
    stretch = std::make_unique<Stretch>(recording_, owners_, Stretch::Place{id, lane.process, owner->reach()},
                                        owner->choice());
  end_stretch(id, cut.time_ns, spent);
  if (lane.open && (lane.activity == Activity::test || lane.activity == Activity::timed))
    lane.open->time_used += lane.watchdog.time_used();
  if (ends_case || begun) close_case(lane);
  if (next == Activity::nothing && id != outermost) {
    owners_.remove(id);
    lanes_.erase(id);
    return;
  }
  if (begun) {
    unbegun_.erase(&begun->selected());
    begun_.insert(&begun->selected());
    plan_.started(begun->selected());
    lane.open = std::move(begun);
  }
  lane.activity = next;
  lane.stretch = std::move(stretch);
  lane.spent = spent;
  set_time_limit(lane);
  lane.started_ns = os::now_ns();
  if (lane.stretch) lane.stretch->start_at(lane.started_ns);
}

void Session::end_stretch(pid_t id, std::int64_t end_ns, const std::optional<Spent>& spent) {
  Lane& lane = lanes_.at(id);
  if (!lane.stretch) return;
  profilers::Charge charge = spent ? spent->since(lane.spent, lane.stretch->reach()) : profilers::Charge{};
  const bool is_shared = lane.activity == Activity::shared || !lane.open;
  // Lanes run side by side, and the shared case has one elapsed time.
  if (id == outermost || !is_shared) charge.wall_ns = std::max<std::int64_t>(end_ns - lane.started_ns, 0);
  if (id != outermost && spent) {
    const profilers::Charge whole = spent->since(lane.spent, Reach::lane);
    of_inner_lanes_.cpu_ns =
        of_inner_lanes_.cpu_ns.value_or(0) + whole.cpu_ns.value_or(0) + spent->waiting_ns();
    of_inner_lanes_.system_ns += whole.system_ns;
  }
  (is_shared ? shared_ : *lane.open).sum_for(lane.activity).add(std::move(lane.stretch), charge);
}

void Session::set_time_limit(Lane& lane) const {
  const std::chrono::nanoseconds limit = options_.timeout.value_or(0ns);
  if (!lane.open || limit == 0ns) return lane.watchdog.allow(std::nullopt);
  // A fixture for many tests may take longer than any one of them.
  if (lane.activity == Activity::shared)
    return lane.watchdog.allow(std::max<std::chrono::nanoseconds>(limit, 1min));
  if (lane.activity == Activity::repeats) return lane.watchdog.allow(limit + 5 * options_.min_time);
  lane.watchdog.allow(limit - lane.open->time_used);
}

void Session::on_pump() {
  if (is_cutting_) return;
  for (auto& [id, lane] : lanes_) {
    if (!lane.watchdog.look_at(lane.process) || !lane.open) continue;
    had_casualty_ = true;
    lane.open->cut_short(
        Status::timeout,
        lane.activity == Activity::shared
            ? "a fixture that it shares was still running after --timeout, and after a minute"
            : "still running after " + text::format_time(options_.timeout.value_or(0ns).count()));
  }
  naming_.advance();
}

void Session::close_case(Lane& lane) {
  lane.watchdog.reset();
  if (!lane.open) return;
  some_case_failed_ = some_case_failed_ || lane.open->has_failed();
  if (lane.open->has_draft()) sections_.leave_case(lane.open->draft(folder_));
  if (lane.open->was_interrupted())
    shared_.judge(Status::interrupted, "it was stopped in the middle of a test");
  if (!lane.open->is_withdrawn()) return naming_.add(std::move(lane.open));
  plan_.withdrawn(std::exchange(lane.open, nullptr)->selected());
}

void Session::lose_process(pid_t id, const suites::Verdict& verdict, const std::optional<Spent>& spent) {
  Lane& lane = lanes_.at(id);
  const std::int64_t end_ns = os::now_ns();
  if (lane.stretch) lane.stretch->end_at(end_ns);
  end_stretch(id, end_ns, spent);
  if (lane.open) {
    const bool is_unheard = std::filesystem::exists(file_of(lane, "unheard"));
    had_casualty_ = had_casualty_ || (!is_unheard && is_failure(verdict.status));
    lane.open->cut_short(
        is_unheard ? Status::interrupted : verdict.status,
        is_unheard ? "its process could no longer reach caseprof, so this also holds the tests after it"
                   : verdict.reason);
  }
  close_case(lane);
}

// The outermost one waits for its exit status.
void Session::on_gone(record::ProbedProcess& process) {
  const pid_t id = process.pid();
  if (!lanes_.contains(id)) return;
  const bool is_stopped =
      os::interrupt_latch().is_set() || (options_.deadline_ns && os::now_ns() >= *options_.deadline_ns);
  is_cutting_ = true;
  const std::optional<Spent> spent = Spent::at_death_of(id);
  recording_.pump();
  lose_process(id,
               is_stopped
                   ? interruption()
                   : suites::Verdict{Status::crashed, "its process ended; see the output of the session"},
               spent);
  is_cutting_ = false;
  owners_.remove(id);
  lanes_.erase(id);
}

bool Session::end_execution(const Outcome& outcome) {
  Lane& lane = lanes_.at(outermost);
  const os::Exit exit = outcome.ending.exit;
  const bool was_in_case = lane.open != nullptr;
  const std::string log = os::try_read_file(log_file()).value_or("");
  suites::Verdict verdict = outcome.verdict;
  if (verdict.status == Status::passed && was_in_case) {
    verdict = {exit.signal != 0 ? Status::crashed : Status::failed,
               "its process ended with " + os::describe(exit)};
    note_ending({exit}, lane.open->extras);
  }
  if (was_in_case && lane.open->output.empty()) {
    constexpr std::size_t most_bytes = 64 << 10;
    lane.open->output = log.substr(log.size() - std::min(log.size(), most_bytes));
  }
  std::optional<Spent> spent;
  if (outcome.ending.usage.cpu() > 0ns) spent.emplace(outcome.ending.usage).leave_out(of_inner_lanes_);
  lose_process(outermost, verdict, spent);

  shared_.output += log;
  shared_.extras.peak_memory_bytes =
      std::max(shared_.extras.peak_memory_bytes, outcome.ending.usage.peak_memory_bytes);
  note_ending(outcome.ending, shared_.extras);
  if (verdict.status == Status::passed && !had_casualty_)
    verdict = shared_.selected().suite->judge(shared_.selected().listed,
                                              {.some_case_failed = some_case_failed_}, exit);
  const bool is_blamed_on_case = was_in_case && is_failure(verdict.status);
  if (verdict.status != Status::passed && !is_blamed_on_case) shared_.judge(verdict.status, verdict.reason);
  return had_casualty_ && !unbegun_.empty() && !stops_at_failure_ && outcome.verdict.status == Status::passed;
}

FinishedCase Session::name(OpenCase& ended) {
  FinishedCase finished = ended.name(folder_, options_);
  const auto names_function = [&ended](const compare::Budget& budget) {
    return !budget.function.empty() && budget.covers(ended.selected().id.name);
  };
  if (std::ranges::none_of(options_.budgets, names_function)) return finished;
  symbols::Program& program = finished.part.value().program = recording_.tree().program();
  for (const std::string& source : sources_) program.add_python_file(source);
  return finished;
}

FinishedCase Session::name_shared_case() {
  for (const std::string& problem : sections_.problems())
    shared_.extras.notices.push_back(notice(results::NoticeCode::not_recorded, problem));
  if (!was_greeted_ && !shared_.has_failed())
    shared_.extras.notices.push_back(notice(results::NoticeCause::session_not_cut));
  return name(shared_);
}

}  // namespace caseprof::runner::session
