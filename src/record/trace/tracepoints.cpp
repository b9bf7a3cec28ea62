#include "record/trace/tracepoints.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <fnmatch.h>

#include <map>
#include <set>
#include <sstream>

#include "os/edit_distance.hpp"
#include "os/error.hpp"
#include "os/text.hpp"

namespace caseprof::record::trace {
namespace {

constexpr std::size_t longest_tracepoint = 4000;  // the kernel takes a filter of less than a page

struct Wish {
  std::string pattern;
  std::string filter;
};

Wish parse_wish(const std::string& text) {
  if (text.size() > longest_tracepoint) {
    throw os::Error(
        fmt::format("a tracepoint has {} bytes, but the limit is {}.", text.size(), longest_tracepoint));
  }
  const std::string_view whole = os::trim(text);
  const std::string_view pattern = whole.substr(0, whole.find_first_of(" \t\r\n"));
  const std::string_view rest = os::trim(whole.substr(pattern.size()));
  const bool has_filter = rest.starts_with("if ") || rest.starts_with("if\t") || rest.starts_with("if(");
  if (pattern.empty() || (!rest.empty() && !has_filter)) {
    throw os::Error(fmt::format(
        "the tracepoint '{}' is not of the form EVENT or 'EVENT if FILTER'. Give --tracepoint once for each.",
        text));
  }
  const std::string_view filter = has_filter ? os::trim(rest.substr(2)) : "";
  // The kernel would take it for no filter at all.
  if (filter == "0")
    throw os::Error(fmt::format("bad filter in '{}': compare a field, as in fd == 2.", text));
  return {std::string(pattern), std::string(filter)};
}

std::vector<std::string> near_names(const std::string& pattern) {
  constexpr std::size_t most_names = 5;
  const std::size_t colon = pattern.find(':');
  const std::string last = colon == std::string::npos ? pattern : pattern.substr(colon + 1);
  const std::size_t farthest = last.size() > 5 ? 2 : 1;
  std::set<std::pair<std::size_t, std::string>> ranked;
  const auto consider = [&](const std::string& part, std::string name) {
    const std::size_t distance = os::edit_distance(last, part);
    if (distance <= farthest || (last.size() > 2 && part.find(last) != std::string::npos))
      ranked.emplace(distance, std::move(name));
  };
  for (const EventName& event : available_events()) {
    // A system call is known by its own name too.
    constexpr std::string_view entry = "sys_enter_";
    const bool is_call = event.name.starts_with(entry) && !last.starts_with("sys");
    consider(event.name.substr(is_call ? entry.size() : 0), event.text());
    if (colon == std::string::npos) consider(event.system, event.system);
  }
  std::vector<std::string> names;
  for (const auto& [distance, name] : ranked) {
    if (names.size() < most_names) names.push_back(name);
  }
  return names;
}

os::Error unknown_tracepoint(const std::string& pattern) {
  if (const auto names = near_names(pattern); !names.empty())
    return os::Error(
        fmt::format("unknown tracepoint '{}'. Did you mean {}?", pattern, fmt::join(names, ", ")));
  std::set<std::string> systems;
  for (const EventName& event : available_events()) systems.insert(event.system);
  return os::Error(fmt::format(
      "unknown tracepoint '{}'. `perf list tracepoint` shows the events; this kernel's subsystems are {}.",
      pattern, fmt::join(systems, ", ")));
}

std::vector<EventName> events_matching(const std::string& pattern) {
  // A lone word is a subsystem if there is one, and else an event of any subsystem.
  const auto readings = pattern.find(':') == std::string::npos ? std::vector{pattern + ":*", "*:" + pattern}
                                                               : std::vector{pattern};
  for (const std::string& reading : readings) {
    std::vector<EventName> events;
    for (const EventName& event : available_events()) {
      if (::fnmatch(reading.c_str(), event.text().c_str(), 0) == 0) events.push_back(event);
    }
    if (!events.empty()) return events;
  }
  throw unknown_tracepoint(pattern);
}

// Remembers what each event's file holds, because replacing a filter makes the kernel wait for all CPUs.
class FilterFiles {
 public:
  explicit FilterFiles(const Instance& instance) : instance_(instance) {}

  // The kernel's explanation, if it refuses.
  std::optional<std::string> set(const EventName& event, const std::string& filter) {
    auto& [written, refusal] = files_[event.text()];
    if (std::exchange(written, filter) == filter) return refusal;
    const int code = instance_.try_write(event.file("filter"), filter.empty() ? "0" : filter);
    if (code == 0) return refusal = std::nullopt;
    const std::string said = instance_.read(event.file("filter"));
    return refusal = said.find("parse_error") != std::string::npos ? said : os::describe_errno(code);
  }

 private:
  const Instance& instance_;
  std::map<std::string, std::pair<std::string, std::optional<std::string>>> files_;
};

os::Error bad_filter(const std::string& pattern, const std::string& explanation) {
  std::string text = fmt::format("bad filter for the tracepoint '{}'. The kernel says:", pattern);
  std::istringstream lines(explanation);
  for (std::string line; std::getline(lines, line);) text += "\n  " + line;
  return os::Error(text);
}

std::string field_names(const EventName& event) {
  std::vector<std::string> names;
  std::istringstream lines(format_of(event));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with("\tfield:")) continue;
    line.resize(line.find(';'));
    const std::string declarator = line.substr(line.rfind(' ') + 1);
    if (!declarator.starts_with("common_")) names.push_back(declarator.substr(0, declarator.find('[')));
  }
  return fmt::format("Its fields are: {}.", fmt::join(names, ", "));
}

// Of several events, those that have the filter's fields.
std::vector<EventName> events_accepting(const Wish& wish, FilterFiles& files) {
  const std::vector<EventName> matching = events_matching(wish.pattern);
  std::vector<EventName> accepting;
  std::string explanation;
  for (const EventName& event : matching) {
    const auto refusal = wish.filter.empty() ? std::nullopt : files.set(event, wish.filter);
    if (!refusal) {
      accepting.push_back(event);
    } else if (explanation.empty() || explanation.find("Field not found") != std::string::npos) {
      explanation = os::trim(*refusal);
    }
  }
  if (!accepting.empty()) return accepting;
  if (matching.size() == 1) explanation += "\n" + field_names(matching.front());
  throw bad_filter(wish.pattern, explanation);
}

}  // namespace

std::vector<Tracepoint> choose_tracepoints(const std::vector<std::string>& texts, const Instance& instance) {
  FilterFiles files(instance);
  std::map<std::string, Tracepoint> by_name;
  for (const std::string& text : texts) {
    const Wish wish = parse_wish(text);
    for (const EventName& event : events_accepting(wish, files)) {
      const auto [entry, is_new] = by_name.try_emplace(event.text(), Tracepoint{event, wish.filter});
      std::string& filter = entry->second.filter;
      if (is_new || filter.empty()) continue;
      filter = wish.filter.empty() ? "" : fmt::format("({}) || ({})", filter, wish.filter);
    }
  }
  std::vector<Tracepoint> chosen;
  for (const auto& [name, tracepoint] : by_name) {
    if (const auto refusal = files.set(tracepoint.event, tracepoint.filter)) throw bad_filter(name, *refusal);
    chosen.push_back(tracepoint);
  }
  return chosen;
}

}  // namespace caseprof::record::trace
