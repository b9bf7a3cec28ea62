#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "record/probe/spans.hpp"

namespace caseprof::profilers {

// The first spans and marks, one by one.
class Timeline {
 public:
  static constexpr std::uint32_t capacity = 100'000;
  enum class Shape : std::uint8_t { span, unfinished, mark };

  // Gives its place, for `finish`. A span takes that as it begins, so an inner one never lacks its parent.
  std::uint32_t add(record::SpanSiteId site, profile::ThreadId thread, std::int64_t start_ns, Shape shape) {
    if (entries_.size() == capacity) {
      ++left_out_;
      return capacity;
    }
    entries_.push_back({start_ns, start_ns, site, thread, shape});
    return static_cast<std::uint32_t>(entries_.size() - 1);
  }
  void finish(std::uint32_t place, std::int64_t end_ns, Shape shape) {
    if (place == capacity) return;
    entries_[place].end_ns = end_ns;
    entries_[place].shape = shape;
  }
  void absorb(const Timeline& earlier);

  std::size_t size() const { return entries_.size(); }
  std::uint64_t left_out() const { return left_out_; }
  // In the JSON of Chrome's Trace Event Format.
  std::string trace_events(const record::SpanSites& sites, const std::vector<profile::Thread>& threads) const;

 private:
  struct Entry {
    std::int64_t start_ns;
    std::int64_t end_ns;
    record::SpanSiteId site;
    profile::ThreadId thread;
    Shape shape;
  };

  std::vector<Entry> entries_;
  std::uint64_t left_out_ = 0;
};

}  // namespace caseprof::profilers
