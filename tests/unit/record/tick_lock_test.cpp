#include "record/probe/tick_lock.hpp"

#include <gtest/gtest.h>

#include <random>

namespace caseprof::record {
namespace {

using wire::ClockReading;

constexpr std::int64_t tick_ns = 4'000'000;
constexpr std::int64_t period_ns = 1'000'000;
constexpr int ticks = 2000;

// A thread that never waits, and is at one place for the first quarter of each cycle.
bool finds_watcher(std::int64_t cycle_ns) {
  TickLock lock(tick_ns, period_ns);
  std::mt19937 random(1);
  const auto place_at = [=](std::int64_t time_ns) { return time_ns % cycle_ns < cycle_ns / 4 ? 1U : 2U; };
  for (std::int64_t now_ns = 600'000; now_ns < ticks * tick_ns; now_ns += tick_ns) {
    lock.add({now_ns, 1, 4, now_ns, 0, 0});
    lock.add_reading({1, ClockReading::on_tick, 0}, place_at(now_ns));
    lock.add_reading({1, ClockReading::between_ticks, 0},
                     place_at(now_ns + static_cast<std::int64_t>(random() % tick_ns)));
  }
  return lock.is_found();
}

// A thread that runs at the start of each cycle, and sleeps for the rest.
bool finds_sleeper(std::int64_t cycle_ns, std::int64_t work_ns) {
  TickLock lock(tick_ns, period_ns);
  std::int64_t due_ns = period_ns;
  for (std::int64_t now_ns = 50'000; now_ns < ticks * tick_ns; now_ns += tick_ns) {
    const std::int64_t cpu_ns = now_ns / cycle_ns * work_ns + now_ns % cycle_ns;
    if (now_ns % cycle_ns >= work_ns || cpu_ns < due_ns) continue;
    lock.add({now_ns, 1, 1, cpu_ns, static_cast<std::uint32_t>(now_ns / cycle_ns), 0});
    due_ns = (cpu_ns / period_ns + 1) * period_ns;
  }
  return lock.is_found();
}

TEST(TickLock, FindsAThreadThatWatchesTheClock) {
  for (const std::int64_t cycle_ns : {500'000, 1'000'000, 2'000'000, 4'000'000})
    EXPECT_TRUE(finds_watcher(cycle_ns)) << cycle_ns;
}

TEST(TickLock, FindsAThreadThatSleepsUntilATime) {
  for (const std::int64_t work_ns : {100'000, 500'000, 900'000})
    EXPECT_TRUE(finds_sleeper(1'000'000, work_ns)) << work_ns;
}

TEST(TickLock, FindsASleeperThatTheTicksMiss) {
  const auto is_found = [](std::uint32_t waits, bool follows_large_transfer) {
    TickLock lock(tick_ns, period_ns);
    lock.add({1000 * period_ns, 1, 500, 500 * period_ns, waits, 0}, follows_large_transfer);
    return lock.is_found();
  };
  EXPECT_TRUE(is_found(1000, false));
  EXPECT_FALSE(is_found(1000, true));
  EXPECT_FALSE(is_found(3, false));
}

TEST(TickLock, PassesOverOtherPaces) {
  for (const std::int64_t cycle_ns : {1'001'000, 1'237'000, 3'141'000, 16'667'000, 97'000'000}) {
    EXPECT_FALSE(finds_watcher(cycle_ns)) << cycle_ns;
    EXPECT_FALSE(finds_sleeper(cycle_ns, cycle_ns / 2)) << cycle_ns;
    EXPECT_FALSE(finds_sleeper(cycle_ns, cycle_ns / 10)) << cycle_ns;
  }
}

}  // namespace
}  // namespace caseprof::record
