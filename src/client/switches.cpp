#include "client/switches.hpp"

#include <unistd.h>

#include <climits>
#include <cstring>

#include "probe/system_call.hpp"
#include "probe/variables.hpp"
#include "wire/switch_text.hpp"

namespace caseprof::client {

std::optional<bool> switch_in(const char* const* options, std::string_view name) {
  std::optional<bool> value;
  for (; options != nullptr && *options != nullptr; ++options) {
    const std::string_view option = *options;
    if (option.find('=') == name.size() && std::string_view(*options, name.size()) == name) {
      value = wire::parse_switch(*options + name.size() + 1);
    }
  }
  return value;
}

std::optional<bool> switch_in_variable(const char* variable) {
  const char* value = probe::find_variable(variable);
  return value != nullptr ? wire::parse_switch(value) : std::nullopt;
}

bool is_strict(const char* const* options) {
  return switch_in(options, "strict").value_or(switch_in_variable("CASEPROF_STRICT").value_or(false));
}

bool has_config_file() {
  if (const char* named = probe::find_variable("CASEPROF_CONFIG"); named != nullptr && *named != '\0')
    return true;
  constexpr char file[] = "/caseprof.toml";
  char path[PATH_MAX + sizeof file] = {};
  for (long end = probe::system_call(SYS_getcwd, &path[0], PATH_MAX) - 1; end >= 0; --end) {
    if (path[end] != '/' && path[end] != '\0') continue;
    std::memcpy(path + end, file, sizeof file);
    if (probe::system_call(SYS_faccessat, AT_FDCWD, &path[0], F_OK) == 0) return true;
  }
  return false;
}

}  // namespace caseprof::client
