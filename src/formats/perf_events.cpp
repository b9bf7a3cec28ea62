#include "formats/perf_events.hpp"

#include <algorithm>
#include <map>
#include <string_view>

namespace caseprof::formats::perf_script {
namespace {

// "KIND/NAME/MODIFIERS", "KIND/NAME:MODIFIERS/" or "NAME:MODIFIERS".
struct EventName {
  std::string core_kind;  // on a CPU that has several
  std::string name;
  std::string modifiers;
};

bool are_modifiers(std::string_view text) {
  return text.find_first_not_of("ukhpPGHISDWebR") == std::string_view::npos;
}

void take_modifiers(EventName& event) {
  const std::size_t colon = event.name.rfind(':');
  if (colon == std::string::npos || !are_modifiers(event.name.substr(colon + 1))) return;
  event.modifiers += event.name.substr(colon + 1);
  event.name.resize(colon);
}

bool is_core_kind(std::string_view unit) {
  return unit.starts_with("cpu_") || unit.starts_with("armv") ||
         (unit.starts_with("apple_") && unit.ends_with("_pmu"));
}

EventName parse_event_name(const std::string& spelling) {
  EventName event{.name = spelling};
  take_modifiers(event);
  const std::size_t open = event.name.find('/');
  const std::size_t close = event.name.rfind('/');
  if (open == close || !are_modifiers(event.name.substr(close + 1))) return event;
  event.modifiers += event.name.substr(close + 1);
  event.name.resize(close + 1);
  // One raw code may mean different events on two kinds of core.
  if (!is_core_kind(event.name.substr(0, open)) || event.name.find("event=") != std::string::npos)
    return event;
  event.core_kind = event.name.substr(0, open);
  event.name = event.name.substr(open + 1, close - open - 1);
  take_modifiers(event);
  return event;
}

// Naming none of the letters means all of them.
bool choose_apart(const EventName& one, const EventName& other, std::string_view letters) {
  const auto names = [](const EventName& event, std::string_view any) {
    return event.modifiers.find_first_of(any) != std::string::npos;
  };
  return names(one, letters) && names(other, letters) &&
         std::ranges::none_of(letters, [&](const char& letter) {
           return names(one, {&letter, 1}) && names(other, {&letter, 1});
         });
}

bool are_disjoint(const EventName& one, const EventName& other) {
  const bool on_other_cores =
      !one.core_kind.empty() && !other.core_kind.empty() && one.core_kind != other.core_kind;
  return on_other_cores || choose_apart(one, other, "ukh") || choose_apart(one, other, "GH");
}

}  // namespace

std::vector<EventGroup> group_events(const std::vector<Event>& events) {
  std::vector<EventName> names;
  std::vector<EventGroup> groups;
  std::map<std::string, std::vector<std::size_t>> groups_by_name;
  for (const Event& event : events) {
    const EventName name = parse_event_name(event.spelling);
    const auto adds_to = [&](std::size_t member) {
      return are_disjoint(names[member], name) || events[member].last < event.first;
    };
    std::vector<std::size_t>& namesakes = groups_by_name[name.name];
    const auto home = std::ranges::find_if(
        namesakes, [&](std::size_t group) { return std::ranges::all_of(groups[group].members, adds_to); });
    if (home != namesakes.end()) {
      groups[*home].members.push_back(names.size());
    } else {
      namesakes.push_back(groups.size());
      groups.push_back({name.name, {names.size()}});
    }
    names.push_back(name);
  }
  for (EventGroup& group : groups) {
    if (groups_by_name.at(group.name).size() == 1) continue;
    group.name.clear();
    for (const std::size_t member : group.members)
      group.name += (group.name.empty() ? "" : "+") + events[member].spelling;
  }
  return groups;
}

}  // namespace caseprof::formats::perf_script
