#include "suites/json_report.hpp"

#include <fmt/core.h>
#include <utf8.h>

#include <algorithm>
#include <array>
#include <cstdlib>

namespace caseprof::suites {

using nlohmann::json;

// Neither framework writes strict JSON. Their strings are bytes: GoogleTest escapes each one above 127 as a
// character of its own, Google Benchmark copies them unchecked. Here every byte becomes one character, which
// `bytes_of` undoes. Google Benchmark's bare NaN and Infinity become {"number": "NaN"}.
// GoogleTest 1.12 also leaves out the comma before the object for a failure outside every test.
std::string to_strict_json(std::string_view text) {
  static constexpr std::array<std::string_view, 4> non_finite{"NaN", "-NaN", "Infinity", "-Infinity"};
  std::string strict;
  strict.reserve(text.size());
  bool in_string = false;
  while (!text.empty()) {
    const auto byte = static_cast<unsigned char>(text.front());
    std::size_t length = in_string && byte == '\\' ? 2 : 1;
    const auto* word =
        in_string || (byte != 'N' && byte != 'I' && byte != '-')
            ? non_finite.end()
            : std::ranges::find_if(non_finite, [&](auto name) { return text.starts_with(name); });
    if (!in_string && byte == '{') {
      const auto previous = strict.find_last_not_of(" \n");
      if (previous != std::string::npos && strict[previous] == '}') strict += ',';
    }
    if (word != non_finite.end()) {
      strict += fmt::format(R"({{"number": "{}"}})", *word);
      length = word->size();
    } else if (in_string && (byte < 0x20 || byte > 0x7f)) {
      strict += fmt::format("\\u{:04x}", byte);
    } else {
      strict += text.substr(0, length);
    }
    if (byte == '"') in_string = !in_string;
    text.remove_prefix(std::min(length, text.size()));
  }
  return strict;
}

std::string bytes_of(const std::string& characters) {
  std::string bytes;
  for (auto at = characters.begin(); at != characters.end();) {
    bytes += static_cast<char>(utf8::unchecked::next(at));
  }
  return bytes;
}

std::string text_in(const json& object, const char* key) {
  const auto found = object.find(key);
  return found != object.end() && found->is_string() ? bytes_of(found->get<std::string>()) : "";
}

double number_of(const json& value) {
  return value.is_object() ? std::strtod(text_in(value, "number").c_str(), nullptr) : value.get<double>();
}

}  // namespace caseprof::suites
