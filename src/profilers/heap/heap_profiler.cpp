// Who allocated, what is still live at the end, and what was live at the peak, of the blocks allocated in the
// window.

#include <fmt/format.h>
#include <tsl/robin_map.h>

#include "profilers/heap/block_map.hpp"
#include "profilers/heap/coverage.hpp"
#include "profilers/heap/heap_totals.hpp"
#include "profilers/probe_gaps.hpp"
#include "profilers/registry.hpp"
#include "profilers/truncations.hpp"
#include "record/probe/allocations.hpp"

namespace caseprof::profilers {
namespace {

// Of one process.
struct LiveBlocks {
  BlockMap by_address;
  // What each thread last gave to realloc, which may fail.
  tsl::robin_map<pid_t, HeapTotals::Block> resizing;
  std::uint64_t earlier_waits_ns = 0;
};

bool is_in_filter(const HeapTotals::Block& block) { return block.interval != wire::Allocation::exact; }

void stop_watching(record::ProbedProcess& process, std::uint64_t address, const HeapTotals::Block& block) {
  if (is_in_filter(block) && !process.channel().heap.watched.remove(address)) process.mark_damaged();
}

class HeapProfiler : public Profiler, private record::AllocationListener {
 public:
  explicit HeapProfiler(const Context& context)
      : context_(context),
        is_exact_(context.settings.heap_exact),
        probe_gaps_(context.recording),
        source_(context.recording.source<record::Allocations>()) {
    probe_gaps_.preload();
  }
  ~HeapProfiler() override { source_.unsubscribe(*this); }

  void start() override {
    probe_gaps_.start();
    source_.subscribe(*this, context_.window, is_exact_);
  }

  void stop(const Charge& /*charge*/) override {
    source_.unsubscribe(*this);
    for (const std::string& problem : probe_gaps_.problems()) coverage_.add_problem(problem);
    for (const auto& process : probe_gaps_.unprobed()) coverage_.add(process);
  }

  void absorb(const Profiler& earlier) override {
    const auto& other = dynamic_cast<const HeapProfiler&>(earlier);
    totals_.absorb(other.totals_);
    coverage_.absorb(other.coverage_);
    is_exact_ = is_exact_ && other.is_exact_;
    recorded_ += other.recorded_;
    truncations_.absorb(other.truncations_);
    waited_ns_ += other.waited_ns_;
  }

  Findings write(const std::filesystem::path& /*case_folder*/) override {
    results::Notices notices = coverage_.notices();
    if (!coverage_.observed_any()) return {std::nullopt, {.notices = std::move(notices)}};

    profile::Profile profile(HeapTotals::metrics());
    profile.default_metric = HeapTotals::default_metric;
    profile.period = is_exact_ ? 0 : wire::longest_heap_interval;
    add_notices(notices, totals_.by_stack().add_to(profile, context_.recording));
    profile.notes = {method(), coverage_.note()};
    constexpr std::int64_t notable_one_in = 20;
    if (truncations_.count() * notable_one_in > recorded_) notices.push_back(truncations_.notice(recorded_));
    constexpr std::int64_t ns_per_allocation = 200;  // with its stack and its release
    return {std::move(profile), {.notices = std::move(notices)}, recorded_ * ns_per_allocation, waited_ns_};
  }

 private:
  std::string method() const {
    if (recorded_ == 0) return coverage_.is_whole() ? "Nothing was allocated." : "No allocation was seen.";
    if (is_exact_)
      return fmt::format("Exact: {} allocations, {} with a truncated stack.", recorded_,
                         truncations_.count());
    return fmt::format(
        "Sampled: estimated from {} allocations, {} with a truncated stack. Each thread's first {} are all "
        "counted.",
        recorded_, truncations_.count(), wire::first_exact_allocations);
  }

  void on_process_begin(record::ProbedProcess& process) override {
    live_[&process].earlier_waits_ns = process.channel().heap.waited_ns.load();
  }

  void on_process_end(record::ProbedProcess& process, bool has_gone) override {
    live_[&process].by_address.for_each([&](std::uint64_t address, const HeapTotals::Block& block) {
      stop_watching(process, address, block);
      if (has_gone) totals_.abandon(block);
    });
    // Over a year is the program's scribbling, and could overflow a sum.
    constexpr std::uint64_t longest_waits_ns = std::uint64_t{1} << 55;
    const std::uint64_t waits_ns = process.channel().heap.waited_ns.load() - live_[&process].earlier_waits_ns;
    if (!process.is_damaged() && waits_ns < longest_waits_ns)
      waited_ns_ += static_cast<std::int64_t>(waits_ns);
    live_.erase(&process);
    coverage_.add(process);
  }

  bool on_allocation(record::ProbedProcess& process, const wire::Allocation& allocation,
                     record::ProbedStack stack) override {
    if (!context_.window.contains(process.pid(), allocation.tid, allocation.time_ns)) return false;
    BlockMap& live = live_[&process].by_address;
    const HeapTotals::Block block =
        totals_.describe({stack.path, process.thread(allocation.tid)}, allocation.size, allocation.interval);
    // The block that was here went through an allocator's own function, such as jemalloc's sdallocx.
    if (const auto replaced = live.put(allocation.address, block)) {
      totals_.release(*replaced);
      stop_watching(process, allocation.address, *replaced);
    }
    totals_.allocate(block);
    ++recorded_;
    if (stack.end != unwind::WalkEnd::reached_root)
      truncations_.add(context_.recording, stack.path, stack.end);
    return is_in_filter(block);
  }

  bool on_release(record::ProbedProcess& process, const wire::Release& release) override {
    LiveBlocks& live = live_[&process];
    if (release.kind == wire::Release::resize_failed) {
      const auto kept = live.resizing.find(release.tid);
      if (kept == live.resizing.end() || live.by_address.put(release.address, kept->second)) return false;
      totals_.restore(kept->second);
      return is_in_filter(kept->second);
    }
    if (release.kind == wire::Release::resizing) live.resizing.erase(release.tid);
    const auto known = live.by_address.take(release.address);
    if (!known) return false;
    if (release.kind == wire::Release::resizing) live.resizing[release.tid] = *known;
    totals_.release(*known);
    stop_watching(process, release.address, *known);
    return false;
  }

  Context context_;
  bool is_exact_;
  ProbeGaps probe_gaps_;
  record::Allocations& source_;
  std::map<const record::ProbedProcess*, LiveBlocks> live_;
  HeapTotals totals_;
  HeapCoverage coverage_;
  std::int64_t recorded_ = 0;
  Truncations truncations_;
  std::int64_t waited_ns_ = 0;
};

}  // namespace

extern const ProfilerKind heap_profiler_kind{
    .name = "heap",
    .prepare = prepare<HeapProfiler>,
    .traits = {.follows_timed_loop = true, .timing = Timing::none},
    .usual_in = {.sections = true},
    .budget_keys = {{"allocations", BudgetLimit::count, "alloc_objects"},
                    {"allocated-bytes", BudgetLimit::size, "alloc_space"},
                    {"peak-bytes", BudgetLimit::size, "peak_space"},
                    {"leaked-bytes", BudgetLimit::size, "inuse_space"}},
    .make_exact = [](Settings& settings) { settings.heap_exact = true; }};

}  // namespace caseprof::profilers
