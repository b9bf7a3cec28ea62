#pragma once

#include <nlohmann/json.hpp>

#include <string>

namespace caseprof::report {

using PageJson = nlohmann::json;

// Valid UTF-8 without a '<', so that no text can end the script element that holds it.
inline std::string page_text(const PageJson& json) {
  const std::string dumped = json.dump(-1, ' ', false, PageJson::error_handler_t::replace);
  std::string text;
  std::size_t start = 0;
  for (std::size_t at = 0; (at = dumped.find('<', start)) != std::string::npos; start = at + 1)
    text.append(dumped, start, at - start).append("\\u003c");
  return text.append(dumped, start);
}

// Most texts and lists are empty for most cases, and are then left out.
template <typename Value>
void put_unless_empty(PageJson& json, const char* key, Value&& value) {
  if (!value.empty()) json[key] = std::forward<Value>(value);
}

}  // namespace caseprof::report
