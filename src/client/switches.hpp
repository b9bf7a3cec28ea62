#pragma once

#include <optional>
#include <string_view>

// The little configuration that must be known without a recorder, which reads all the rest.
namespace caseprof::client {

// The switch `name` in a list of "name=value" options, if it is there.
std::optional<bool> switch_in(const char* const* options, std::string_view name);
std::optional<bool> switch_in_variable(const char* variable);

bool is_strict(const char* const* options);
// Whether there is a caseprof.toml in the working folder or above it.
bool has_config_file();

}  // namespace caseprof::client
