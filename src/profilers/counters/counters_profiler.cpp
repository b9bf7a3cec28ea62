#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>

#include "os/files.hpp"
#include "profilers/counters/switch_tally.hpp"
#include "profilers/registry.hpp"
#include "record/perf/counting.hpp"
#include "text/quantity.hpp"

namespace caseprof::profilers {
namespace {

struct CounterKind {
  // In the order of `counter_kinds`.
  enum Index : std::uint8_t {
    task_clock,
    minor_faults,
    major_faults,
    switches,
    migrations,
    cycles,
    instructions
  };

  std::string_view name;
  perf_type_id type;
  std::uint64_t config;
  // Most follow the machine's load and the layout of memory as much as the code.
  profile::Growth growth = profile::Growth::shown;
};

constexpr std::array counter_kinds{
    CounterKind{"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, profile::Growth::ignored},
    CounterKind{"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    CounterKind{"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    CounterKind{"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    CounterKind{"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    CounterKind{"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    CounterKind{"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, profile::Growth::regression},
    CounterKind{"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    CounterKind{"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
};

struct CounterReading {
  std::optional<std::int64_t> value;
  std::string remark;
};

// From the summary's figures, with one remark for each.
void write_counter_table(const std::filesystem::path& case_folder, const std::vector<std::string>& remarks,
                         results::ProfileSummary& summary) {
  text::Table& table = summary.tables.emplace_back(
      text::Table{"Counters", {{"Counter", ""}, {"Value", "count"}, {"Remark", ""}}});
  const auto text_of = [](const results::Figure& figure) {
    return text::format_quantity(static_cast<double>(figure.value.value_or(0)), figure.unit);
  };
  for (std::size_t index = 0; const results::Figure& figure : summary.figures) {
    table.rows.push_back({figure.name, {}, remarks.at(index++)});
    if (figure.value) table.rows.back()[1] = text_of(figure);
  }
  std::vector<std::string> parts;
  for (const auto index : {CounterKind::instructions, CounterKind::minor_faults, CounterKind::switches}) {
    if (const results::Figure& figure = summary.figures.at(index); figure.value)
      parts.push_back(text_of(figure) + " " + figure.name);
  }
  summary.headline = fmt::format("{}", fmt::join(parts, ", "));
  os::write_file(case_folder / summary.files.emplace_back("counters.txt"), text::table_text(table));
}

class CountersProfiler : public Profiler {
 public:
  explicit CountersProfiler(const Context& context) : context_(context) {}
  ~CountersProfiler() override {
    if (group_ != nullptr) counting_->close(*group_);
  }

  void start() override {
    if (context_.settings.engine == record::EngineChoice::timer) {
      refusal_ = "--engine timer uses no perf events.";
      return;
    }
    try {
      sees_kernel_ = context_.recording.workspace().rings().abilities().kernel_samples;
    } catch (const os::Error& error) {
      refusal_ = error.what();
      return;
    }
    std::vector<record::perf::CountedEvent> events;
    events.reserve(counter_kinds.size());
    // Hardware counts leave the kernel out for every user, so that they can be compared.
    for (const CounterKind& kind : counter_kinds)
      events.push_back({kind.type, kind.config, sees_kernel_ && kind.type == PERF_TYPE_SOFTWARE});
    counting_ = &context_.recording.source<record::perf::Counting>();
    group_ = &counting_->open(context_.window, events);
    if (!sees_kernel_ || context_.window.start_ns() != 0) tally_.emplace(context_.recording, context_.window);
  }

  void stop(const Charge& charge) override {
    if (group_ != nullptr) take_counts(counting_->close(*std::exchange(group_, nullptr)));
    if (tally_) {
      const std::string remark = tally_->switches() ? "" : "the kernel's records of switches came too fast";
      readings_[CounterKind::switches] = {tally_->switches(), remark};
      readings_[CounterKind::migrations] = {tally_->migrations(), remark};
      tally_.reset();
    }
    // These end exactly at a section's edges, and include the kernel's part for every user.
    if (charge.cpu_ns && (charge.events || !readings_[CounterKind::task_clock].value))
      readings_[CounterKind::task_clock] = {charge.cpu_ns};
    if (!charge.events) return;
    readings_[CounterKind::minor_faults] = {charge.events->minor_faults};
    readings_[CounterKind::major_faults] = {charge.events->major_faults};
    readings_[CounterKind::switches] = {charge.events->context_switches};
  }

  void absorb(const Profiler& earlier) override {
    for (std::size_t index = 0; index < readings_.size(); ++index) {
      CounterReading& own = readings_[index];
      const CounterReading& other = dynamic_cast<const CountersProfiler&>(earlier).readings_[index];
      if (own.remark.empty()) own.remark = other.remark;
      own.value = own.value && other.value ? std::optional(*own.value + *other.value) : std::nullopt;
    }
  }

  Findings write(const std::filesystem::path& case_folder) override {
    results::ProfileSummary summary;
    std::vector<std::string> remarks;
    for (std::size_t index = 0; index < readings_.size(); ++index) {
      const auto& [value, remark] = readings_[index];
      const std::string name(counter_kinds[index].name);
      const std::string unit = index == CounterKind::task_clock ? "nanoseconds" : "count";
      summary.figures.push_back({name, unit, value, {.growth = counter_kinds[index].growth}});
      remarks.push_back(value || refusal_.empty() ? remark : "needs perf events");
    }
    if (!refusal_.empty())
      summary.notices.push_back(notice(results::NoticeCause::counters_refused, {.detail = refusal_}));
    write_counter_table(case_folder, remarks, summary);
    return {std::nullopt, std::move(summary)};
  }

 private:
  void take_counts(const std::vector<record::perf::Count>& counts) {
    // Some hypervisors accept hardware events and count nothing.
    const bool hardware_counts =
        counts[CounterKind::cycles].value > 0 || counts[CounterKind::instructions].value > 0;
    for (std::size_t index = 0; index < counts.size(); ++index) {
      const record::perf::Count& count = counts[index];
      CounterReading& reading = readings_[index] = {count.value};
      if (counter_kinds[index].type == PERF_TYPE_SOFTWARE) {
        if (!count.value) reading.remark = "it could not be opened on every thread";
        if (count.value && !sees_kernel_ && index != CounterKind::task_clock) reading.remark = "in user code";
      } else if (!count.value || !hardware_counts) {
        reading = {std::nullopt, "this processor or virtual machine does not offer it"};
      } else {
        reading.remark =
            count.is_estimate ? "in user code; estimated from a part of the time" : "in user code";
      }
    }
  }

  Context context_;
  std::string refusal_;  // why there are no perf events
  bool sees_kernel_ = false;
  record::perf::Counting* counting_ = nullptr;
  record::perf::Counting::Group* group_ = nullptr;
  std::optional<SwitchTally> tally_;
  std::array<CounterReading, counter_kinds.size()> readings_;
};

void tabulate_counters_rounds(const RoundSum& sum, results::ProfileSummary& summary) {
  std::vector<std::string> remarks(counter_kinds.size());
  for (const RoundSum::Round& round : sum.rounds) {
    for (std::size_t index = 0; index < remarks.size(); ++index) {
      // The longest tells why a round had no value, or only an estimate.
      const auto& remark = std::get<std::string>(round.summary->tables.at(0).rows.at(index).back());
      if (remark.size() > remarks[index].size()) remarks[index] = remark;
    }
  }
  write_counter_table(sum.folder, remarks, summary);
}

}  // namespace

extern const ProfilerKind counters_profiler_kind{.name = "counters",
                                                 .prepare = prepare<CountersProfiler>,
                                                 .traits = {.attaches = true, .timing = Timing::cpu},
                                                 .tabulate_rounds = tabulate_counters_rounds};

}  // namespace caseprof::profilers
