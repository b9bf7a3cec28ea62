#include "runner/session/cut.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "os/error.hpp"

namespace caseprof::runner::session {

Cut::Cut(record::Payload payload) : wire::Cut() {
  const auto header = payload.take<wire::Cut>();
  if (!header) throw os::Error("the session's request was damaged. Look for a stray pointer in the program.");
  static_cast<wire::Cut&>(*this) = *header;
  while (const auto each = payload.take_text()) {
    const std::size_t equals = each->find('=');
    words_[each->substr(0, equals)] = each->substr(equals + 1);
  }
}

std::string Cut::text(std::string_view key) const {
  const auto found = words_.find(key);
  return found != words_.end() ? found->second : "";
}

std::int64_t Cut::number(std::string_view key) const {
  const std::string digits = text(key);
  std::int64_t value = 0;
  std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return value;
}

std::optional<Activity> Cut::activity() const {
  constexpr auto names = std::to_array<std::string_view>({"shared", "test", "timed", "repeats", "nothing"});
  const auto* found = std::ranges::find(names, text("next"));
  return found != names.end() ? std::optional(static_cast<Activity>(found - names.begin())) : std::nullopt;
}

std::optional<results::Status> Cut::status() const {
  const auto* found = std::ranges::find(results::all_statuses, text("status"),
                                        [](results::Status each) { return name_of(each); });
  return found != results::all_statuses.end() ? std::optional(*found) : std::nullopt;
}

std::string word(std::string_view key, std::string_view value) {
  return fmt::format("{}={}{}", key, value, '\0');
}

}  // namespace caseprof::runner::session
