#pragma once

#include <nlohmann/json_fwd.hpp>

namespace caseprof::results {

// Takes the values of environment variables out of every command in a case.json or run.json. All that is
// written passes through here, and so does all that is read, since earlier releases stored them.
void hide_stored_values(nlohmann::ordered_json& record);

}  // namespace caseprof::results
