#include "results/stored_commands.hpp"

#include <nlohmann/json.hpp>

#include <algorithm>
#include <functional>
#include <utility>

#include "os/hidden_values.hpp"

namespace caseprof::results {
namespace {

using Record = nlohmann::ordered_json;

// Null unless it is there, and of that type.
Record* member(Record* object, const char* key, Record::value_t type) {
  if (object == nullptr) return nullptr;
  const auto found = object->find(key);
  return found != object->end() && found->type() == type ? &*found : nullptr;
}

std::string* text_member(Record* object, const char* key) {
  Record* found = member(object, key, Record::value_t::string);
  return found != nullptr ? found->get_ptr<std::string*>() : nullptr;
}

// A merge's warnings quote the options in which its runs differ.
void hide_in_run(Record& run, Record* warnings) {
  Record* command = member(&run, "command", Record::value_t::array);
  if (command != nullptr && std::all_of(command->begin(), command->end(), std::mem_fn(&Record::is_string)))
    *command = os::hide_values(command->get<std::vector<std::string>>());
  std::string* wrapper = text_member(member(&run, "options", Record::value_t::object), "wrap");
  if (wrapper == nullptr) return;
  const std::string given = std::exchange(*wrapper, os::hide_values(*wrapper, os::Syntax::words));
  if (warnings == nullptr || given == *wrapper) return;
  for (Record& warning : *warnings) {
    auto* text = warning.get_ptr<std::string*>();
    if (text == nullptr) continue;
    for (const char* after : {"; ", "). "}) {
      if (const std::size_t at = text->find(given + after); at != std::string::npos)
        text->replace(at, given.size(), *wrapper);
    }
  }
}

void hide_in_case(Record& record) {
  if (std::string* rerun = text_member(&record, "rerun")) *rerun = os::hide_values(*rerun, os::Syntax::shell);
  if (Record* run = member(&record, "run", Record::value_t::object)) hide_in_run(*run, nullptr);
  // The first release quoted the entry.
  std::string* reason = text_member(&record, "reason");
  if (reason != nullptr && reason->starts_with("not run: its ENVIRONMENT_MODIFICATION '"))
    *reason = "not run: its ENVIRONMENT_MODIFICATION is not NAME=OPERATION:VALUE with a known operation";
}

}  // namespace

void hide_stored_values(Record& record) {
  hide_in_case(record);
  Record* warnings = member(&record, "warnings", Record::value_t::array);
  hide_in_run(record, warnings);
  if (Record* sources = member(&record, "merged_from", Record::value_t::array)) {
    for (Record& source : *sources) hide_in_run(source, warnings);
  }
}

}  // namespace caseprof::results
