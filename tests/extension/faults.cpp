// A profiler of page faults, all under one frame.

#include "profilers/registry.hpp"

namespace caseprof::profilers {
namespace {

class FaultsProfiler final : public Profiler {
 public:
  explicit FaultsProfiler(const Context& /*context*/) {}

  void start() override {}
  void stop(const Charge& charge) override {
    faults_ = charge.events.value_or(os::TaskEvents{}).minor_faults;
  }
  void absorb(const Profiler& earlier) override {
    faults_ += static_cast<const FaultsProfiler&>(earlier).faults_;
  }
  Findings write(const std::filesystem::path& /*case_folder*/) override {
    profile::Profile profile({{"touched_pages", "count", {.title = "Pages touched"}}});
    profile.add({profile.push(profile::StackId::empty, "whole_process")}, {faults_});
    return {std::move(profile)};
  }

 private:
  std::int64_t faults_ = 0;
};

}  // namespace

extern const ProfilerKind faults_profiler_kind{
    .name = "faults",
    .prepare = prepare<FaultsProfiler>,
    .traits = {.timing = Timing::none},
    .budget_keys = {{"touched-pages", BudgetLimit::count, "touched_pages"}}};

}  // namespace caseprof::profilers
