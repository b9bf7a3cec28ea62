#include "text/short_names.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>

#include "text/rust_names.hpp"
#include "text/safe_text.hpp"

namespace caseprof::text {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view operator_keyword = "operator";
constexpr std::string_view anonymous_scope = "(anonymous namespace)::";

bool is_identifier_part(char byte) {
  return std::isalnum(static_cast<unsigned char>(byte)) != 0 || byte == '_';
}

// The length of the operator's name that starts at `position`, whose brackets do not nest; else zero.
std::size_t operator_length(std::string_view name, std::size_t position) {
  if (!name.substr(position).starts_with(operator_keyword)) return 0;
  if (position > 0 && is_identifier_part(name[position - 1])) return 0;
  const std::string_view rest = name.substr(position + operator_keyword.size());
  for (const std::string_view symbol :
       {"()", "<=>", "<<=", ">>=", "->*", "<<", ">>", "<=", ">=", "->", "<", ">"}) {
    if (rest.starts_with(symbol)) return operator_keyword.size() + symbol.size();
  }
  return 0;
}

// Drops every group from `open` to its `close`. A name whose brackets do not pair is left as it is.
std::string without_groups(std::string_view name, char open, char close) {
  std::string kept;
  int depth = 0;
  for (std::size_t position = 0; position < name.size(); ++position) {
    if (const std::size_t length = name[position] == 'o' ? operator_length(name, position) : 0) {
      if (depth == 0) kept += name.substr(position, length);
      position += length - 1;
    } else if (name[position] == open) {
      ++depth;
    } else if (name[position] == close) {
      if (--depth < 0) break;
    } else if (depth == 0) {
      kept += name[position];
    }
  }
  return depth == 0 ? kept : std::string(name);
}

std::string without_text(std::string name, std::string_view text) {
  for (std::size_t at = 0; (at = name.find(text, at)) != std::string::npos;) name.erase(at, text.size());
  return name;
}

std::string without_parameters(const std::string& name) {
  std::string kept = without_text(name, anonymous_scope);
  for (const std::string_view qualifier : {" &&", " &", " volatile", " const"}) {
    if (kept.ends_with(qualifier)) kept.erase(kept.size() - qualifier.size());
  }
  for (std::size_t at = 0; (at = kept.find(") const::", at)) != std::string::npos;) kept.erase(at + 1, 6);
  return without_groups(kept, '(', ')');
}

// Only a template's name has one: it ends at the last outer space before the template's arguments.
std::string without_return_type(const std::string& name) {
  if (name.find('/') < name.find(operator_keyword)) return name;
  std::size_t start = 0;
  std::size_t word = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (depth == 0 && (at == word || name[at - 1] == ':') &&
        name.compare(at, operator_keyword.size(), operator_keyword) == 0 &&
        !is_identifier_part(name[at + operator_keyword.size()])) {
      return name.substr(word);
    }
    if (const std::size_t length = operator_length(name, at)) {
      at += length - 1;
    } else if (name[at] == '<' || name[at] == '{') {
      if (depth++ == 0 && name[at] == '<' && at > word) start = word;
    } else if (name[at] == '>' || name[at] == '}') {
      --depth;
    } else if (name[at] == ' ' && depth == 0) {
      word = at + 1;
    }
  }
  return name.substr(start);
}

// "run[abi:cxx11]() [clone .cold]" is "run()".
std::string without_tags(std::string name) {
  name.resize(std::min(name.size(), name.find(" [clone ")));
  for (std::size_t at = 0, end = 0;
       (at = name.find("[abi:", at)) != std::string::npos && (end = name.find(']', at)) != std::string::npos;)
    name.erase(at, end + 1 - at);
  return name;
}

// "void ns::run [clone .cold]" is "ns::run"; the space in "operator new" is part of the name.
std::string without_decoration(std::string name) {
  name = without_tags(std::move(name));
  if (name.ends_with(" const")) name.resize(name.size() - 6);
  while (name.ends_with(' ')) name.pop_back();
  // A just-in-time compiler's names hold a path, whose spaces mean nothing.
  if (name.find('/') < name.find(operator_keyword)) return name;
  const std::size_t space = name.rfind(' ', std::min(name.find(operator_keyword), name.find('{')));
  return space == std::string::npos ? name : name.substr(space + 1);
}

// The brackets of "<module>" and "run.<locals>.<lambda>" hold no template's arguments.
bool is_of_python(std::string_view name) {
  return name.find_first_of("(: ") == std::string_view::npos &&
         (name.starts_with('<') || name.find(".<") != std::string_view::npos);
}

// Nor do those of "main.(*Table).Get" hold parameters.
bool is_of_go(std::string_view name) { return name.find(".(*") < name.find_first_of("(:< "); }

std::vector<std::string> spellings_of_several(std::string_view name, std::span<const std::string_view> each) {
  std::vector<std::string> bare;
  for (const std::string_view alternative : each) {
    const std::vector<std::string> spellings = spellings_of(alternative);
    if (const std::string& own = spellings[index_of_bare(spellings)]; std::ranges::count(bare, own) == 0)
      bare.push_back(own);
  }
  constexpr std::size_t most_listed = 4;
  if (const std::size_t count = bare.size(); count > most_listed) {
    bare.resize(most_listed - 1);
    bare.push_back(fmt::format("{} more", count - bare.size()));
  }
  std::vector spellings{printable(name), fmt::format("{}", fmt::join(bare, between_alternatives))};
  if (spellings.back().size() >= spellings.front().size()) spellings.pop_back();
  return spellings;
}

}  // namespace

std::vector<std::string_view> alternatives_of(std::string_view name) {
  std::vector<std::string_view> names;
  for (std::size_t end = 0; (end = name.find(between_alternatives)) != name.npos;
       name.remove_prefix(end + between_alternatives.size()))
    names.push_back(name.substr(0, end));
  names.push_back(name);
  return names;
}

std::vector<std::string> spellings_of(std::string_view name) {
  std::vector<std::string> spellings{printable(name)};
  if (name.find_first_of("(<:") == std::string_view::npos || is_of_python(name) || is_of_go(name))
    return spellings;
  if (name.find(between_alternatives) != name.npos) return spellings_of_several(name, alternatives_of(name));
  const auto offer = [&spellings](std::string shorter) {
    if (!shorter.empty() && shorter.size() < spellings.back().size()) spellings.push_back(std::move(shorter));
  };
  if (name.starts_with('<') || (name.find("::<") != name.npos && name.find("::<lambda") == name.npos) ||
      (name.find(" -> ") != name.npos && name.find(operator_keyword) == name.npos))
    offer(as_plain_rust_path(spellings.back()));
  offer(without_return_type(without_parameters(spellings.back())));
  offer(without_groups(spellings.back(), '<', '>'));
  offer(without_decoration(spellings.back()));
  // Outer scopes go first; the middle ones of a very deep name are not worth a step each.
  const std::string scoped = spellings.back();
  std::vector<std::size_t> starts;
  for (std::size_t at = 0; (at = scoped.find("::", at)) < scoped.find("operator ");)
    starts.push_back(at += 2);
  constexpr std::size_t most_scope_steps = 4;
  for (const std::size_t start : std::span(starts).last(std::min(starts.size(), most_scope_steps))) {
    // Rust's word for a closure says nothing without its function.
    if (scoped.compare(start, 2, "{{") != 0 && scoped.compare(start, 8, "{closure") != 0)
      offer(scoped.substr(start));
  }
  return spellings;
}

std::string as_written_in_source(std::string_view name) {
  std::string plain = without_tags(std::string(name));
  for (const std::string_view scope : {anonymous_scope, "__cxx11::"sv, "__1::"sv})
    plain = without_text(std::move(plain), scope);
  return plain;
}

std::size_t index_of_bare(std::span<const std::string> spellings) {
  std::size_t index = spellings.size() - 1;
  while (index > 0 && spellings[index - 1].ends_with("::" + spellings[index]) &&
         !spellings[index - 1].starts_with("(anonymous namespace)::"))
    --index;
  return index;
}

std::string fit_spelling(std::span<const std::string> spellings, std::size_t columns) {
  for (const std::string& spelling : spellings) {
    if (display_width(spelling) <= columns) return spelling;
  }
  return clip(spellings.back(), columns);
}

}  // namespace caseprof::text
