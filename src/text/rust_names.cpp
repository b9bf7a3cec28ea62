#include "text/rust_names.hpp"

#include <utf8.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <charconv>
#include <cstdint>

namespace caseprof::text {
namespace {

constexpr std::size_t hash_digits = 16;

bool is_hash(std::string_view digits) {
  return digits.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

// Of what stands between two dollar signs.
std::optional<std::string> unescaped(std::string_view code) {
  constexpr auto named = std::to_array<std::pair<std::string_view, const char*>>({{"SP", "@"},
                                                                                  {"BP", "*"},
                                                                                  {"RF", "&"},
                                                                                  {"LT", "<"},
                                                                                  {"GT", ">"},
                                                                                  {"LP", "("},
                                                                                  {"RP", ")"},
                                                                                  {"C", ","}});
  for (const auto& [name, text] : named) {
    if (code == name) return text;
  }
  std::uint32_t point = 0;
  if (!code.starts_with('u') || std::from_chars(code.begin() + 1, code.end(), point, 16).ptr != code.end() ||
      point < ' ' || !utf8::internal::is_code_point_valid(point))
    return std::nullopt;
  std::string text;
  utf8::unchecked::append(point, std::back_inserter(text));
  return text;
}

std::string decoded(std::string_view path) {
  std::string text;
  while (!path.empty()) {
    // An identifier may not start with a dollar sign.
    if (path.starts_with("_$") && (text.empty() || text.ends_with("::"))) path.remove_prefix(1);
    const std::size_t end = path.starts_with('$') ? path.find('$', 1) : path.npos;
    if (const auto letter = end != path.npos ? unescaped(path.substr(1, end - 1)) : std::nullopt) {
      if (*letter == ">" && text.ends_with(" .")) text.back() = '-';
      text += *letter;
      path.remove_prefix(end + 1);
    } else if (path.starts_with("..")) {
      text += "::";
      path.remove_prefix(2);
    } else {
      text += path.front();
      path.remove_prefix(1);
    }
  }
  return text;
}

// The first `wanted` outside any angle brackets; the ">" of "->" closes none.
std::size_t find_outer(std::string_view text, std::string_view wanted) {
  int depth = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text.substr(at).starts_with("->")) {
      ++at;
      continue;
    }
    if (depth == 0 && text.substr(at).starts_with(wanted)) return at;
    depth += text[at] == '<' ? 1 : text[at] == '>' ? -1 : 0;
  }
  return text.npos;
}

// Of "Type as Trait": the type, unless only the trait has a path.
std::string_view telling_half(std::string_view both) {
  const std::size_t middle = find_outer(both, " as ");
  std::string_view type = both.substr(0, middle);
  for (const std::string_view word : {"&", "mut ", "dyn "}) {
    if (type.starts_with(word)) type.remove_prefix(word.size());
  }
  const bool is_path = type.find("::") < type.find_first_of("<([ ");
  return is_path || middle == both.npos ? type : both.substr(middle + 4);
}

}  // namespace

std::optional<std::string_view> legacy_rust_symbol(std::string_view symbol) {
  constexpr std::string_view start = "17h";
  const std::size_t hash = symbol.rfind(start);
  const std::size_t end = hash + start.size() + hash_digits + 1;
  if (!symbol.starts_with("_ZN") || hash == symbol.npos || end > symbol.size() || symbol[end - 1] != 'E' ||
      (end < symbol.size() && symbol[end] != '.') ||
      !is_hash(symbol.substr(hash + start.size(), hash_digits)))
    return std::nullopt;
  return symbol.substr(0, end);
}

std::string without_rust_hashes(std::string_view name) {
  if (const std::size_t last = name.rfind("::h");
      last != name.npos && name.size() - last == hash_digits + 3 && is_hash(name.substr(last + 3)))
    return decoded(name.substr(0, last));
  // Some demanglers put a crate's after its name, as "std[1f0d5e7c3a9b2468]::rt".
  std::string kept(name);
  for (std::size_t end = 0; (end = kept.find("]::", end)) != kept.npos; ++end) {
    const std::size_t start = kept.rfind('[', end);
    const std::size_t digits = end - start - 1;
    if (start == kept.npos || digits > hash_digits || digits < hash_digits - 4 ||
        !is_hash(std::string_view(kept).substr(start + 1, digits)))
      continue;
    kept.erase(start, digits + 2);
    end = start;
  }
  return kept;
}

std::string as_plain_rust_path(std::string_view name) {
  std::string path(name);
  if (const std::size_t end = name.starts_with('<') ? find_outer(name.substr(1), ">::") : name.npos;
      end != name.npos)
    path = std::string(telling_half(name.substr(1, end))).append(name.substr(end + 2));
  for (std::size_t at = 0; (at = path.find("::<", at)) != path.npos;) {
    const std::string_view rest = std::string_view(path).substr(at + 3);
    const std::size_t length = rest.starts_with("impl ") ? find_outer(rest, ">") : rest.npos;
    path.erase(at, length != rest.npos ? length + 4 : 2);
  }
  for (std::size_t at = 0; (at = path.find(" -> ", at)) != path.npos;) path.erase(at + 1, 3);
  return path;
}

}  // namespace caseprof::text
