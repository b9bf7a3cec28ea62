#include "capture/attachment.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/clock.hpp"
#include "os/error.hpp"
#include "profilers/registry.hpp"
#include "text/quantity.hpp"

namespace caseprof::capture {
namespace {

constexpr std::int64_t shortest_ledger_pause_ns = 20'000'000;
constexpr std::int64_t ledger_pause_per_cost = 50;

void require_attachable(const Choice& choice) {
  for (const std::string& name : choice.profilers) {
    if (profilers::traits_of(name).attaches) continue;
    const auto others =
        profilers::profiler_names([](const profilers::ProfilerKind& kind) { return kind.traits.attaches; });
    throw os::Error(
        fmt::format("the {0} profiler cannot attach to a running process. Choose from {1}, or start the "
                    "program with `caseprof run -p {0}`.",
                    name, text::listed(others)));
  }
  if (choice.settings.engine == record::EngineChoice::timer) {
    throw os::Error(
        "the timer engine cannot attach to a running process. Use --engine perf, or start the program with "
        "`caseprof run`.");
  }
}

}  // namespace

Attachment::Attachment(const std::vector<pid_t>& pids, bool with_children, Choice choice)
    : with_children_(with_children),
      workspace_(choice.settings.frequency_hz, record::Workspace::Targets::any) {
  require_attachable(choice);
  choice.settings.engine = record::EngineChoice::perf;
  choice.is_attached = true;
  try {
    workspace_.rings();
  } catch (const os::Error& error) {
    throw os::Error(
        fmt::format("{} Attaching needs perf events; `caseprof run` works without them.", error.what()));
  }
  targets_ = choose_attach_targets(pids, with_children);
  if (targets_.processes.empty()) {
    std::string text = "there is no process to attach to:";
    for (const std::string& refusal : targets_.refusals) text += "\n  " + refusal;
    throw os::Error(text);
  }
  for (const AttachTargets::Process& process : targets_.processes) named_.insert(process.pid);
  for (const record::Target& target : targets_.roots) recording_.follow(target);
  const record::Window& window = *this;
  capture_.emplace(recording_, window, choice);
  if (const auto failures = capture_->failures(); !failures.empty()) throw os::Error(failures.front());
  if (any_has(choice.profilers, &profilers::Traits::takes_samples))
    recording_.source<record::CpuSamples>().subscribe(*this, choice.settings.frequency_hz);
  ledger_.emplace(targets_.roots);
  start_ns_ = os::now_ns();
}

Attachment::~Attachment() { recording_.source<record::CpuSamples>().unsubscribe(*this); }

void Attachment::on_sample(const record::CpuSample& sample) {
  if (!contains(sample.pid, sample.tid, sample.time_ns)) return;
  sampled_ns_ += sample.cpu_ns;
  if (with_children_) lately_sampled_.insert(sample.pid);
}

void Attachment::record_until(std::span<const int> descriptors, std::optional<std::int64_t> deadline_ns) {
  std::vector<int> waited(descriptors.begin(), descriptors.end());
  for (const AttachTargets::Process& process : targets_.processes) waited.push_back(process.ending.get());
  std::int64_t pause_ns = shortest_ledger_pause_ns;
  while (waited.size() > descriptors.size() && os::now_ns() < deadline_ns.value_or(never)) {
    const auto ready =
        recording_.pump_until(waited, std::min(os::now_ns() + pause_ns, deadline_ns.value_or(never)));
    if (ready && std::ranges::count(descriptors, *ready) > 0) break;
    if (ready) std::erase(waited, *ready);
    const std::int64_t cpu_before_ns = os::now_ns(CLOCK_THREAD_CPUTIME_ID);
    ledger_->update();
    for (const pid_t pid : std::exchange(lately_sampled_, {})) ledger_->notice(pid);
    pause_ns = std::max(shortest_ledger_pause_ns,
                        ledger_pause_per_cost * (os::now_ns(CLOCK_THREAD_CPUTIME_ID) - cpu_before_ns));
  }
  stop();
}

void Attachment::stop() {
  end_ns_ = os::now_ns();
  ledger_->update();
  recording_.release();
  recording_.source<record::CpuSamples>().unsubscribe(*this);
  const CpuLedger::Time used = ledger_->total();
  // The last moments of a process that a stranger waited for are known only from its samples.
  const std::int64_t cpu_ns = std::max(used.cpu_ns, ledger_->has_lost_members() ? sampled_ns_ : 0);
  charge_ = {end_ns_ - start_ns_, cpu_ns, used.system_ns};
  capture_->stop(charge_);
}

void Attachment::write(const std::filesystem::path& case_folder, results::CaseRecord& record) {
  record.runs = 1;
  record.wall_ns = charge_.wall_ns;
  record.user_ns = charge_.cpu_ns.value_or(0) - charge_.system_ns;
  record.system_ns = charge_.system_ns;
  record.peak_memory_bytes = ledger_->peak_memory_bytes();
  for (const std::string& refusal : targets_.refusals)
    record.notices.push_back(notice(results::NoticeCause::process_refused, {.detail = refusal}));
  capture_->write(case_folder, record);
}

}  // namespace caseprof::capture
