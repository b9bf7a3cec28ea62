#include "record/probe/tick_lock.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace caseprof::record {
namespace {

using wire::ClockReading;

// Chance alone passes any of the tests less than once in a million.
constexpr double telling_deviations = 5;
constexpr double telling_surprise = 25;
constexpr double notable_share = 0.08;

double ticks_between(std::int64_t earlier_ns, std::int64_t later_ns, std::int64_t tick_ns) {
  return (static_cast<double>(later_ns) - static_cast<double>(earlier_ns)) / static_cast<double>(tick_ns);
}

}  // namespace

void TickLock::add(const wire::TimerSample& sample, bool follows_large_transfer) {
  Thread& thread = threads_[sample.tid];
  ++thread.samples;
  thread.periods += sample.periods;
  // One long read or write rightly gets one heavy sample.
  if (!follows_large_transfer) count_escape(thread, sample);
  if (thread.last) {
    thread.samples_since_wait = sample.waits == thread.last->waits ? thread.samples_since_wait + 1 : 0;
    end_trial(thread, sample);
    follow_streak(thread, sample);
  }
  thread.places = {};
  thread.last = sample;
}

void TickLock::add_reading(const ClockReading& reading, std::uint64_t place) {
  if (reading.moment < ClockReading::moment_count)
    threads_[reading.tid].places[reading.moment] = place << 2 | (reading.is_late != 0 ? 2 : 1);
}

// Out of step, a thread is as likely to be at a place on the tick as at any other moment. That holds only if
// it had the CPU throughout, and is well into its work.
void TickLock::end_trial(Thread& thread, const wire::TimerSample& sample) const {
  constexpr std::int64_t samples_to_settle = 16;
  constexpr double largest_gap = 1.0 / 64;
  const double ticks = ticks_between(thread.last->cpu_ns, sample.cpu_ns, tick_ns_);
  if (thread.samples_since_wait < samples_to_settle || ticks < 1 - largest_gap ||
      std::abs(ticks - std::round(ticks)) > largest_gap) {
    return;
  }
  ++thread.trials;
  if (thread.places[ClockReading::on_tick] == thread.places[ClockReading::between_ticks]) return;
  for (std::size_t moment = 0; moment < thread.places.size(); ++moment)
    ++thread.sightings[thread.places[moment]][moment];
}

// Out of step, a tick finds a thread running as often as the share of the time for which it runs.
void TickLock::follow_streak(Thread& thread, const wire::TimerSample& sample) const {
  const wire::TimerSample& last = *thread.last;
  const double ticks = std::max(std::round(ticks_between(last.time_ns, sample.time_ns, tick_ns_)), 1.0);
  const double share = ticks_between(last.cpu_ns, sample.cpu_ns, tick_ns_) / ticks;
  // A thread that runs little needs several ticks to use up a period.
  constexpr double little_share = 0.3;
  const bool was_not_due_before = share < little_share && period_ns_ <= 2 * tick_ns_ &&
                                  share * (ticks - 1) < ticks_between(0, period_ns_, tick_ns_);
  if (ticks > 1 && !was_not_due_before) {
    thread.streak = 0;
    thread.surprise = 0;
    return;
  }
  ++thread.streak;
  if (sample.waits != last.waits && sample.preemptions == last.preemptions && share > 0)
    thread.surprise += std::min(-std::log(share), std::numbers::ln2);
  if (thread.surprise > telling_surprise)
    thread.longest_unlikely_streak = std::max(thread.longest_unlikely_streak, thread.streak);
}

void TickLock::count_escape(Thread& thread, const wire::TimerSample& sample) const {
  const double ticks = ticks_between(period_ns_, sample.periods * period_ns_, tick_ns_);
  const std::uint32_t waits = sample.waits - (thread.last ? thread.last->waits : 0);
  if (ticks > telling_surprise && waits > ticks) thread.escaped_periods += sample.periods;
}

bool TickLock::is_found() const {
  return std::ranges::any_of(threads_, [](const auto& entry) {
    const Thread& thread = entry.second;
    // A pace that drifts past the tick is in step for a while, but all of its moments are seen in turn.
    if (4 * thread.longest_unlikely_streak > thread.samples) return true;
    if (4 * thread.escaped_periods > thread.periods) return true;
    return std::ranges::any_of(thread.sightings, [&](const auto& place) {
      const auto [on_tick, between_ticks] = place.second;
      const auto difference = static_cast<double>(std::abs(on_tick - between_ticks));
      return difference > telling_deviations * std::sqrt(on_tick + between_ticks) &&
             difference > notable_share * static_cast<double>(thread.trials);
    });
  });
}

}  // namespace caseprof::record
