#pragma once

#include <filesystem>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

#include "os/files.hpp"

// The nearly-JSON that GoogleTest and Google Benchmark write.
namespace caseprof::suites {

std::string to_strict_json(std::string_view text);
// The bytes that the framework wrote for a key or a string.
std::string bytes_of(const std::string& characters);
// Empty unless it is a string.
std::string text_in(const nlohmann::json& object, const char* key);
double number_of(const nlohmann::json& value);

// Nothing for a file that is missing, cut short or of another kind.
template <typename Read>
auto read_report(const std::filesystem::path& path, Read read)
    -> std::optional<decltype(read(nlohmann::json()))> {
  const auto text = os::try_read_file(path);
  if (!text) return std::nullopt;
  try {
    return read(nlohmann::json::parse(to_strict_json(*text)));
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace caseprof::suites
