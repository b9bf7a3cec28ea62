#include <map>
#include <set>

#include "profilers/latency/latency_report.hpp"
#include "profilers/latency/span_stack.hpp"
#include "profilers/probe_gaps.hpp"
#include "profilers/registry.hpp"
#include "profilers/stored_totals.hpp"

namespace caseprof::profilers {
namespace {

class LatencyProfiler : public Profiler, private record::SpanListener {
 public:
  explicit LatencyProfiler(const Context& context)
      : context_(context),
        probe_gaps_(context.recording),
        source_(context.recording.source<record::Spans>()) {}
  ~LatencyProfiler() override { source_.unsubscribe(*this); }

  void start() override {
    // A case's processes come later, and are seen from their start to their end.
    is_section_ = probe_gaps_.is_process_running();
    probe_gaps_.start();
    source_.subscribe(*this, context_.window);
  }

  void stop(const Charge& /*charge*/) override {
    source_.unsubscribe(*this);
    for (const std::string& problem : probe_gaps_.problems()) problems_.insert(problem);
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const LatencyProfiler&>(earlier);
    totals_.absorb(other.totals_);
    problems_.insert(other.problems_.begin(), other.problems_.end());
  }

  Findings write(const std::filesystem::path& case_folder) override {
    constexpr std::uint64_t rough_event_ns = 15;
    const std::uint64_t events = 2 * totals_.spans + totals_.marks;
    return {std::nullopt,
            write_latency_report(case_folder, totals_, source_.sites(), context_.recording.threads().values(),
                                 problems_),
            static_cast<std::int64_t>(events * rough_event_ns),
            static_cast<std::int64_t>(totals_.troubles.waited_ns)};
  }

 private:
  void on_spans(record::ProbedProcess& process, pid_t tid,
                std::span<const record::SpanEvent> events) override {
    const record::Window& window = context_.window;
    const std::int64_t start_ns = window.start_ns();
    const std::int64_t end_ns = window.end_ns();
    const bool is_covered = window.covers_thread(process.pid(), tid);
    SpanStack* stack = nullptr;
    for (const record::SpanEvent& event : events) {
      if (event.time_ns < start_ns || event.time_ns > end_ns) continue;
      if (event.id.kind == wire::SpanId::end_of_other_thread) {
        if (give_up(process, event) || is_covered)
          ++totals_.mismatches[{Mismatch::ended_on_other_thread, event.site}];
      } else if (is_covered) {
        if (stack == nullptr)
          stack =
              &stacks_[&process].try_emplace(tid, totals_, process.thread(tid), is_section_).first->second;
        stack->add(event);
      }
    }
  }

  bool give_up(const record::ProbedProcess& process, const record::SpanEvent& end) {
    for (auto& [tid, stack] : stacks_[&process]) {
      if (stack.give_up(end)) return true;
    }
    return false;
  }

  void on_thread_end(record::ProbedProcess& process, pid_t tid) override {
    if (auto ended = stacks_[&process].extract(tid)) ended.mapped().give_up_all(Mismatch::open_at_exit);
  }

  void on_process_end(record::ProbedProcess& process, const record::SpanTroubles& troubles,
                      bool has_gone) override {
    for (auto& [tid, stack] : stacks_[&process])
      stack.give_up_all(is_section_ && !has_gone ? Mismatch::open_at_section_end : Mismatch::open_at_exit);
    stacks_.erase(&process);
    totals_.add(troubles);
    if (process.is_damaged())
      problems_.insert(process.damage_report());
    else if (process.channel().spans.lacks_memory.load() != 0)
      problems_.insert(process.memory_report("spans"));
  }

  Context context_;
  ProbeGaps probe_gaps_;
  record::Spans& source_;
  SpanTotals totals_;
  std::map<const record::ProbedProcess*, std::map<pid_t, SpanStack>> stacks_;
  std::set<std::string> problems_;
  bool is_section_ = false;
};

void tabulate_latency_rounds(const RoundSum& sum, results::ProfileSummary& summary) {
  SpanTotals totals;
  record::SpanSites sites;
  for_stored_totals(sum,
                    [&](const nlohmann::json& round) { totals.absorb(decode_span_totals(round, sites)); });
  write_latency_tables(sum.folder, totals, sites, summary);
}

}  // namespace

extern const ProfilerKind latency_profiler_kind{
    .name = "latency", .prepare = prepare<LatencyProfiler>, .tabulate_rounds = tabulate_latency_rounds};

}  // namespace caseprof::profilers
