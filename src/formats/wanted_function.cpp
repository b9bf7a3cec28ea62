#include "formats/wanted_function.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "os/edit_distance.hpp"
#include "text/safe_text.hpp"
#include "text/short_names.hpp"

namespace caseprof::formats {
namespace {

// Not within parameters, template arguments or the type of a conversion.
bool is_scoped_form(std::string_view spelling, std::string_view wanted) {
  if (!spelling.ends_with(wanted)) return false;
  const std::string_view scopes = spelling.substr(0, spelling.size() - wanted.size());
  const auto is_balanced = [scopes](char open, char close) {
    return std::ranges::count(scopes, open) == std::ranges::count(scopes, close);
  };
  // A blank ends a template's return type.
  const bool follows_type = scopes.ends_with(' ') && wanted.find('(') != std::string_view::npos;
  return scopes.empty() ||
         ((scopes.ends_with("::") || scopes.ends_with('.') || follows_type) && is_balanced('(', ')') &&
          is_balanced('<', '>') && scopes.find("operator ") == std::string_view::npos);
}

std::string first_identifier_in(std::string_view text) {
  const auto is_part = [](unsigned char byte) { return std::isalnum(byte) != 0 || byte == '_'; };
  const auto* start = std::ranges::find_if(text, is_part);
  return {start, std::find_if_not(start, text.end(), is_part)};
}

// The longest spelling without parameters and template arguments.
const std::string& scoped_spelling(const std::vector<std::string>& spellings) {
  const auto found = std::ranges::find_if(spellings, [](const std::string& spelling) {
    return spelling.find_first_of("(<") >= spelling.find("operator");
  });
  return found != spellings.end() ? *found : spellings.back();
}

std::string lower_case(std::string text) {
  for (char& byte : text) byte = static_cast<char>(std::tolower(static_cast<unsigned char>(byte)));
  return text;
}

}  // namespace

WantedFunction::WantedFunction(std::string text)
    : text_(std::move(text)),
      plain_(text::as_written_in_source(text_.starts_with("::") ? text_.substr(2) : text_)) {
  // An escape, such as \x1b, stands for other bytes.
  if (plain_.find('\\') == std::string::npos)
    identifier_ = first_identifier_in(text::spellings_of(plain_).back());
}

bool WantedFunction::matches(std::string_view name) const {
  if (name == text_) return true;
  if (plain_.empty() || name.find(identifier_) == std::string_view::npos) return false;
  return std::ranges::any_of(text::alternatives_of(name), [this](std::string_view alternative) {
    return std::ranges::any_of(
        text::spellings_of(text::as_written_in_source(alternative)),
        [this](const std::string& spelling) { return is_scoped_form(spelling, plain_); });
  });
}

std::vector<bool> WantedFunction::matches_in(const profile::Profile& profile) const {
  std::vector<bool> matching;
  for (const profile::Function& function : profile.functions()) matching.push_back(matches(function.name));
  return matching;
}

NearestFunctions::NearestFunctions(const WantedFunction& wanted) : text_(wanted.plain_) {
  const std::vector<std::string> spellings = text::spellings_of(wanted.plain_);
  scoped_ = scoped_spelling(spellings);
  own_ = lower_case(spellings.back());
}

void NearestFunctions::consider(std::string_view name) {
  constexpr std::size_t most_kept = 3;
  constexpr std::size_t columns = 120;
  const std::vector<std::string> spellings = text::spellings_of(text::as_written_in_source(name));
  const std::string own = lower_case(spellings.back());
  const std::size_t farthest = std::max<std::size_t>(2, own_.size() / 3);
  const bool is_similar_in_size =
      own.size() <= own_.size() + farthest && own_.size() <= own.size() + farthest;
  std::size_t distance = is_similar_in_size ? os::edit_distance(own_, own) : farthest + 1;
  if (distance > farthest && name.find(text_) == std::string_view::npos &&
      own.find(own_) == std::string::npos)
    return;
  // Of namesakes, the one in the nearest scope.
  const std::string_view scoped = scoped_spelling(spellings);
  distance = std::min(distance, farthest + 1) * columns;
  if (scoped_.find("::") != std::string::npos)
    distance +=
        os::edit_distance(scoped_, scoped.substr(scoped.size() - std::min(scoped.size(), scoped_.size())));
  // Parameters are shown to a user who gave some.
  const bool is_full = text_.find_first_of("(<") != std::string::npos;
  nearest_.emplace(distance, is_full ? text::fit_spelling(spellings, columns) : text::clip(scoped, columns));
  if (nearest_.size() > most_kept) nearest_.erase(std::prev(nearest_.end()));
}

std::string NearestFunctions::suggestion() const {
  std::vector<std::string_view> names;
  for (const auto& [distance, name] : nearest_) {
    if (distance == nearest_.begin()->first) names.push_back(name);
  }
  return names.empty() ? "" : fmt::format("Did you mean {}?", fmt::join(names, ", or "));
}

}  // namespace caseprof::formats
