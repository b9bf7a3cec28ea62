#include "profilers/latency/timeline.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "text/safe_text.hpp"

namespace caseprof::profilers {
namespace {

std::string json_text(std::string_view text) { return nlohmann::json(text::valid_utf8(text)).dump(); }

// The format counts in microseconds.
std::string microseconds_text(std::int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

std::string naming_event(std::string_view what, const profile::Thread& thread, std::string_view name) {
  return fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what, thread.pid,
                     thread.tid, json_text(name));
}

}  // namespace

void Timeline::absorb(const Timeline& earlier) {
  entries_.insert(entries_.begin(), earlier.entries_.begin(), earlier.entries_.end());
  const std::size_t kept = std::min<std::size_t>(entries_.size(), capacity);
  left_out_ += earlier.left_out_ + entries_.size() - kept;
  entries_.resize(kept);
}

std::string Timeline::trace_events(const record::SpanSites& sites,
                                   const std::vector<profile::Thread>& threads) const {
  std::string events;
  const auto next_event = [&events] { return std::back_inserter(events += events.empty() ? "" : ",\n"); };
  std::map<record::SpanSiteId, std::string> site_members;  // with "args" left open
  std::set<profile::ThreadId> named;
  for (const Entry& entry : entries_) {
    const profile::Thread& thread = threads[profile::index_of(entry.thread)];
    if (named.insert(entry.thread).second) {
      fmt::format_to(next_event(), "{},\n{}", naming_event("process_name", thread, thread.process_name),
                     naming_event("thread_name", thread, thread.thread_name));
    }
    std::string& members = site_members[entry.site];
    if (const record::SpanSite& site = sites[entry.site]; members.empty()) {
      members = fmt::format(R"("name":{},"args":{{"file":{},"line":{})", json_text(site.name),
                            json_text(site.file), site.line);
    }
    const std::string shape = entry.shape == Shape::mark
                                  ? R"("ph":"i","s":"t")"
                                  : R"("ph":"X","dur":)" + microseconds_text(entry.end_ns - entry.start_ns);
    fmt::format_to(next_event(), R"({{{},"ts":{},"pid":{},"tid":{},{}{}}}}})", shape,
                   microseconds_text(entry.start_ns), thread.pid, thread.tid, members,
                   entry.shape == Shape::unfinished ? R"(,"unfinished":true)" : "");
  }
  if (left_out_ != 0) {
    const profile::Thread& thread = threads[profile::index_of(entries_.back().thread)];
    fmt::format_to(
        next_event(),
        R"({{"ph":"i","s":"g","ts":{},"pid":{},"tid":{},"name":"[cut: {} more spans and marks]"}})",
        microseconds_text(entries_.back().start_ns), thread.pid, thread.tid, left_out_);
  }
  return fmt::format("{{\"traceEvents\":[\n{}\n],\"displayTimeUnit\":\"ns\"}}\n", events);
}

}  // namespace caseprof::profilers
