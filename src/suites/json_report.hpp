#pragma once

#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>

// The nearly-JSON that GoogleTest and Google Benchmark write. A user's counter or property may repeat one of
// the framework's keys, so an object is read as one array of its keys and values in turn.
namespace caseprof::suites {

class MissingField : public std::exception {};

std::string to_strict_json(std::string_view text);

// The first value of that key and type; null if there is none.
const nlohmann::json* find_text(const nlohmann::json& object, std::string_view key);
const nlohmann::json* find_list(const nlohmann::json& object, std::string_view key);
// These throw MissingField if there is none.
const nlohmann::json& list_in(const nlohmann::json& object, std::string_view key);
double number_in(const nlohmann::json& object, std::string_view key);
// Empty if there is none.
std::string text_in(const nlohmann::json& object, std::string_view key);

// The bytes that the framework wrote for a key or a string.
std::string bytes_of(const nlohmann::json& text);
std::optional<double> number_of(const nlohmann::json& value);

// Nothing for text that is cut short or of another kind.
template <typename Read>
auto read_report(std::string_view text, Read read) -> std::optional<decltype(read(nlohmann::json()))> {
  try {
    return read(nlohmann::json::parse(to_strict_json(text)));
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  } catch (const MissingField&) {
    return std::nullopt;
  }
}

}  // namespace caseprof::suites
