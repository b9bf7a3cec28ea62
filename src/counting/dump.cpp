#include "counting/dump.hpp"

#include <tsl/robin_map.h>

#include <algorithm>
#include <charconv>
#include <map>

#include "os/error.hpp"
#include "wire/counting.hpp"

namespace caseprof::counting {
namespace {

bool take_prefix(std::string_view& text, std::string_view prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

std::string_view take_until(std::string_view& text, char end) {
  const std::string_view part = text.substr(0, text.find(end));
  text.remove_prefix(std::min(part.size() + 1, text.size()));
  return part;
}

os::Error damage() {
  return os::Error("Valgrind's counts are cut short or damaged. Is the temporary folder full?");
}

// With the one character that follows it.
std::uint64_t take_number(std::string_view& text) {
  const int base = take_prefix(text, "0x") ? 16 : 10;
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, base);
  if (error != std::errc()) throw damage();
  text.remove_prefix(std::min<std::size_t>(end - text.begin() + 1, text.size()));
  return number;
}

// Callgrind's own events, of which several may make one of ours. The others are only accesses.
Event event_named(std::string_view name) {
  static const std::map<std::string_view, Event> known{
      {"Ir", instructions},         {"I1mr", first_level_misses}, {"D1mr", first_level_misses},
      {"D1mw", first_level_misses}, {"ILmr", last_level_misses},  {"DLmr", last_level_misses},
      {"DLmw", last_level_misses},  {"Bcm", branch_misses},       {"Bim", branch_misses}};
  const auto found = known.find(name);
  return found == known.end() ? event_count : found->second;
}

class DumpReader {
 public:
  Dump read(std::string_view text) && {
    while (!text.empty()) {
      std::string_view line = take_until(text, '\n');
      if (line.starts_with('0')) {
        read_costs(line);
      } else if (take_prefix(line, "fn=")) {
        current_ = read_context(line);
        dump_.contexts[*current_].object = object_;
      } else if (take_prefix(line, "cfn=")) {
        callee_ = read_context(line);
      } else if (take_prefix(line, "calls=")) {
        call_count_ = take_number(line);
      } else if (take_prefix(line, "ob=")) {
        object_ = read_object(line);
      } else if (take_prefix(line, "cob=")) {
        read_object(line);
      } else if (take_prefix(line, "cmd: ")) {
        dump_.command = line.substr(std::min(line.find_first_not_of(' '), line.size()));
      } else if (take_prefix(line, "events: ")) {
        while (!line.empty()) events_.push_back(event_named(take_until(line, ' ')));
      } else if (take_prefix(line, "totals: ")) {
        if (take_number(line) != total_) break;
        return std::move(dump_);
      }
    }
    throw damage();
  }

 private:
  static std::uint64_t take_id(std::string_view& line) {
    if (!take_prefix(line, "(")) throw damage();
    const std::uint64_t id = take_number(line);
    take_prefix(line, " ");
    return id;
  }

  // "(2) /lib/libc.so.6" the first time, and then "(2)".
  std::string_view read_object(std::string_view line) {
    const std::uint64_t id = take_id(line);
    return objects_.try_emplace(id, line == "???" ? std::string_view() : line).first->second;
  }

  std::size_t context_of(std::uint64_t id) {
    const auto [entry, is_new] = contexts_.try_emplace(id, dump_.contexts.size());
    if (is_new) dump_.contexts.emplace_back();
    return entry->second;
  }

  // "(4) malloc" for a function by itself, and "(9) (4)'(2)" for it under its callers.
  std::size_t read_context(std::string_view line) {
    const std::size_t context = context_of(take_id(line));
    const bool is_chain = line.size() > 1 && line[0] == '(' && line[1] >= '0' && line[1] <= '9';
    if (is_chain) line = dump_.contexts[context_of(take_id(line))].symbol;
    if (!line.empty()) dump_.contexts[context].symbol = line;
    return context;
  }

  void read_costs(std::string_view line) {
    if (!current_) throw damage();
    const std::uint64_t address = take_number(line);
    Costs costs{};
    for (auto event = events_.begin(); event != events_.end() && !line.empty(); ++event) {
      const std::uint64_t count = take_number(line);
      if (*event == instructions && !call_count_) total_ += count;
      if (*event != event_count) costs[*event] += static_cast<double>(count);
    }
    Dump::Context& context = dump_.contexts[*current_];
    if (call_count_) {
      context.calls.push_back({address, callee_, static_cast<double>(*call_count_), costs});
    } else {
      context.instructions.push_back({address, costs});
    }
    call_count_.reset();
  }

  Dump dump_;
  std::vector<Event> events_;
  tsl::robin_map<std::uint64_t, std::string_view> objects_;
  tsl::robin_map<std::uint64_t, std::size_t> contexts_;
  std::string_view object_;
  std::optional<std::size_t> current_;
  std::size_t callee_ = 0;
  std::optional<std::uint64_t> call_count_;  // if the next costs are a call's
  std::uint64_t total_ = 0;
};

}  // namespace

std::optional<StretchLength> stretch_length_of(std::string_view text) {
  constexpr std::string_view label = "\ndesc: Trigger: ";
  const std::size_t start = text.find(label);
  if (start == std::string_view::npos) return std::nullopt;
  text.remove_prefix(start + label.size());
  if (!take_prefix(text, "Client Request: ") || !take_prefix(text, wire::stretch_trigger))
    return std::nullopt;
  return StretchLength{static_cast<std::int64_t>(take_number(text)),
                       static_cast<std::int64_t>(take_number(text))};
}

Dump read_dump(std::string_view text) { return DumpReader().read(text); }

}  // namespace caseprof::counting
