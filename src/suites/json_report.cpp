#include "suites/json_report.hpp"

#include <fmt/format.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdlib>

#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

using nlohmann::json;

// GoogleTest escapes each byte above 127 as a character of its own, and Google Benchmark copies them
// unchecked. Here every byte becomes one character, which `bytes_of` undoes.
void move_string(std::string_view& text, std::string& strict) {
  std::size_t at = 1;
  strict += '"';
  for (; at < text.size() && text[at] != '"'; ++at) {
    const auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '\\') {
      strict += text.substr(at++, 2);
    } else if (byte < 0x20 || byte > 0x7f) {
      strict += fmt::format("\\u{:04x}", byte);
    } else {
      strict += text[at];
    }
  }
  if (at < text.size()) strict += '"';
  text.remove_prefix(std::min(at + 1, text.size()));
}

// Google Benchmark's bare NaN and Infinity become {"number": "NaN"}, the only true object.
bool move_non_finite(std::string_view& text, std::string& strict) {
  static constexpr std::array<std::string_view, 4> words{"NaN", "-NaN", "Infinity", "-Infinity"};
  const auto* word = std::ranges::find_if(words, [&](auto name) { return text.starts_with(name); });
  if (word == words.end()) return false;
  strict += fmt::format(R"({{"number": "{}"}})", *word);
  text.remove_prefix(word->size());
  return true;
}

template <typename Accept>
const json* find_value(const json& object, std::string_view key, Accept accept) {
  for (std::size_t at = 0; at + 1 < object.size(); at += 2) {
    if (object.at(at).get_ref<const std::string&>() == key && accept(object[at + 1])) return &object[at + 1];
  }
  return nullptr;
}

}  // namespace

std::string to_strict_json(std::string_view text) {
  std::string strict;
  strict.reserve(text.size());
  while (!text.empty()) {
    const char next = text.front();
    if (next == '"') {
      move_string(text, strict);
    } else if (const auto number = take_local_number(text)) {
      strict += fmt::format("{}", *number);
    } else if (!move_non_finite(text, strict)) {
      // GoogleTest 1.12 leaves out the comma before the object for a failure outside every test.
      if (next == '{' && strict.ends_with(']')) strict += ',';
      if (next != ' ' && next != '\n')
        strict += next == '{' ? '[' : next == '}' ? ']' : next == ':' ? ',' : next;
      text.remove_prefix(1);
    }
  }
  return strict;
}

const json* find_text(const json& object, std::string_view key) {
  return find_value(object, key, [](const json& value) { return value.is_string(); });
}

const json* find_list(const json& object, std::string_view key) {
  return find_value(object, key, [](const json& value) { return value.is_array(); });
}

const json& list_in(const json& object, std::string_view key) {
  const json* list = find_list(object, key);
  if (list == nullptr) throw MissingField();
  return *list;
}

double number_in(const json& object, std::string_view key) {
  const json* number = find_value(object, key, number_of);
  if (number == nullptr) throw MissingField();
  return number_of(*number).value_or(0);
}

std::string text_in(const json& object, std::string_view key) {
  const json* text = find_text(object, key);
  return text != nullptr ? bytes_of(*text) : "";
}

std::string bytes_of(const json& text) {
  const auto& characters = text.get_ref<const std::string&>();
  std::string bytes;
  for (auto at = characters.begin(); at != characters.end();) {
    bytes += static_cast<char>(utf8::unchecked::next(at));
  }
  return bytes;
}

std::optional<double> number_of(const json& value) {
  if (value.is_object()) return std::strtod(bytes_of(value.at("number")).c_str(), nullptr);
  return value.is_number() ? std::optional(value.get<double>()) : std::nullopt;
}

}  // namespace caseprof::suites
