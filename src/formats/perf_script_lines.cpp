#include "formats/perf_script_lines.hpp"

#include <algorithm>
#include <charconv>

#include "formats/line_reader.hpp"

namespace caseprof::formats::perf_script {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;

template <typename Number>
std::optional<Number> number_in(std::string_view word, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base);
  return error == std::errc() && end == word.end() ? std::optional(number) : std::nullopt;
}

bool is_digits(std::string_view word) { return number_in<std::uint64_t>(word).has_value(); }

bool is_time(std::string_view word) {
  const std::size_t point = word.find_first_of(".,");
  return word.ends_with(':') && point != nowhere && is_digits(word.substr(0, point)) &&
         is_digits(word.substr(point + 1, word.size() - point - 2));
}

bool is_cpu(std::string_view word) {
  return word.starts_with('[') && word.ends_with(']') && number_in<int>(word.substr(1, word.size() - 2));
}

// "42" or "41/42".
bool read_ids(std::string_view word, Header& header) {
  const std::size_t slash = word.find('/');
  const auto pid = number_in<std::int32_t>(word.substr(0, slash));
  const auto tid = slash == nowhere ? pid : number_in<std::int32_t>(word.substr(slash + 1));
  if (!pid || !tid) return false;
  header.pid = *pid;
  header.tid = *tid;
  return true;
}

std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_blank));
  text = without_blanks(text.substr(word.size()));
  return word;
}

std::string_view last_word(std::string_view text) {
  return {std::find_if(text.rbegin(), text.rend(), is_blank).base(), text.end()};
}

void drop_last_word(std::string_view& text) {
  text = without_blanks(text.substr(0, text.size() - last_word(text).size()));
}

// From the right, since a command's name may hold anything. False if there is no id.
bool read_task(std::string_view text, Header& header) {
  if (is_cpu(last_word(text))) drop_last_word(text);
  const bool has_ids = read_ids(last_word(text), header);
  if (has_ids) drop_last_word(text);
  header.command = text;
  return has_ids;
}

void read_after_time(std::string_view text, Header& header) {
  std::string_view rest = text;
  const std::string_view first = take_word(rest);
  // Without an event, a number that a name follows is an address.
  std::string_view beyond = rest;
  const std::string_view second = take_word(beyond);
  if (is_digits(first) && (second.empty() || second.ends_with(':') || number_in<std::uint64_t>(second, 16))) {
    header.period = number_in<std::int64_t>(first);
    text = rest;
  }
  rest = text;
  if (const std::string_view event = take_word(rest); event.ends_with(':')) {
    header.event = event.substr(0, event.size() - 1);
    text = rest;
  }
  header.rest = text;
}

// "command 42", "command 42 cycles:" or "command 42 1001 cycles:".
std::optional<Header> parse_timeless_header(std::string_view text) {
  Header header;
  if (const std::string_view event = last_word(text); event.ends_with(':')) {
    header.event = event.substr(0, event.size() - 1);
    drop_last_word(text);
  }
  std::string_view before = text;
  drop_last_word(before);
  if (is_digits(last_word(text)) && read_task(before, header)) {
    header.period = number_in<std::int64_t>(last_word(text));
    return header;
  }
  return read_task(text, header) ? std::optional(header) : std::nullopt;
}

// The space before the parenthesis that opens the module.
std::size_t find_module(std::string_view text) {
  if (!text.ends_with(')')) return nowhere;
  // A path may hold parentheses of its own, balanced or not.
  if (const std::size_t path = text.find("(/"); path != nowhere && path > 0 && is_blank(text[path - 1]))
    return path - 1;
  int open = 0;
  for (std::size_t at = text.size() - 1; at > 0; --at) {
    open += (text[at] == ')') - (text[at] == '(');
    if (open == 0) return is_blank(text[at - 1]) ? at - 1 : nowhere;
  }
  return nowhere;
}

}  // namespace

std::optional<Header> parse_header(std::string_view line) {
  line = without_blanks(line);
  std::optional<Header> header;
  // A thread's name has at most 15 bytes, and may look like a time. The real one follows an id.
  constexpr int most_words = 16;
  std::string_view rest = line;
  for (int words = 0; words < most_words && !rest.empty(); ++words) {
    const std::string_view word = take_word(rest);
    if (!is_time(word)) continue;
    Header found{.has_time = true};
    const bool has_ids = read_task(without_blanks({line.begin(), word.begin()}), found);
    read_after_time(rest, found);
    if (has_ids && !found.command.empty()) return found;
    if (!header) header = found;
  }
  return header ? header : parse_timeless_header(line);
}

std::optional<FrameLine> parse_frame(std::string_view line) {
  line = without_blanks(line);
  const std::string_view whole = line;
  if (!number_in<std::uint64_t>(take_word(line), 16)) return std::nullopt;
  FrameLine frame{line};
  if (const std::size_t blank = find_module(whole); blank != nowhere) {
    frame.module = whole.substr(blank + 2, whole.size() - blank - 3);
    frame.symbol = without_blanks({std::min(line.begin(), whole.begin() + blank), whole.begin() + blank});
  }
  frame.inlined = frame.module == "inlined";
  if (frame.inlined || frame.module == "[unknown]") frame.module = {};
  const std::size_t offset = frame.symbol.rfind("+0x");
  if (offset != nowhere && number_in<std::uint64_t>(frame.symbol.substr(offset + 3), 16))
    frame.symbol = frame.symbol.substr(0, offset);
  if (frame.symbol == "[unknown]") frame.symbol = {};
  return frame;
}

std::optional<SourceLine> parse_source(std::string_view line) {
  constexpr std::string_view inlined_mark = " (inlined)";
  SourceLine source{.inlined = line.ends_with(inlined_mark)};
  line = without_blanks(line.substr(0, line.size() - (source.inlined ? inlined_mark.size() : 0)));
  const std::size_t bracket = line.rfind('[');
  if (line.ends_with(']') && bracket != nowhere &&
      number_in<std::uint64_t>(line.substr(bracket + 1, line.size() - bracket - 2), 16))
    return source;
  const std::size_t colon = line.rfind(':');
  const auto number = colon == nowhere ? std::nullopt : number_in<std::uint32_t>(line.substr(colon + 1));
  if (!number) return std::nullopt;
  source.line = *number;
  if (!line.starts_with("??")) source.file = line.substr(0, colon);
  return source;
}

}  // namespace caseprof::formats::perf_script
