#include "formats/perf_script_lines.hpp"

#include <algorithm>
#include <array>
#include <charconv>

#include "formats/line_reader.hpp"

namespace caseprof::formats::perf_script {
namespace {

constexpr std::size_t nowhere = std::string_view::npos;
constexpr auto trailing_fields = std::to_array<std::string_view>({" insn:", " ilen:", " ABI:", " IPC:"});

template <typename Number>
std::optional<Number> number_in(std::string_view word, int base = 10) {
  Number number = 0;
  const auto [end, error] = std::from_chars(word.begin(), word.end(), number, base);
  return error == std::errc() && end == word.end() ? std::optional(number) : std::nullopt;
}

bool is_digits(std::string_view word) { return number_in<std::uint64_t>(word).has_value(); }

bool is_time(std::string_view word) {
  if (!word.ends_with(':')) return false;
  const std::size_t point = word.find_first_of(".,");
  return point != nowhere && is_digits(word.substr(0, point)) &&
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
  const std::string_view word(text.begin(),
                              std::ranges::find_if(text, [](char byte) { return is_blank(byte); }));
  text = without_blanks(text.substr(word.size()));
  return word;
}

std::string_view last_word(std::string_view text) {
  return {std::find_if(text.rbegin(), text.rend(), [](char byte) { return is_blank(byte); }).base(),
          text.end()};
}

void drop_last_word(std::string_view& text) {
  text = without_blanks(text.substr(0, text.size() - last_word(text).size()));
}

bool is_task(std::string_view word) {
  Header ignored;
  return is_cpu(word) || read_ids(word, ignored);
}

// "2024-05-01 12:00:00.123456", and the letters for the processor's mode.
void drop_time_of_day_and_mode(std::string_view& text) {
  if (text.ends_with(']')) return;
  std::string_view before = text;
  drop_last_word(before);
  if (std::ranges::count(last_word(text), ':') == 2 && std::ranges::count(last_word(before), '-') == 2) {
    drop_last_word(before);
    text = before;
    drop_last_word(before);
  }
  if (last_word(text).find_first_not_of("KUHGgMESp") == nowhere && is_task(last_word(before))) text = before;
}

// From the right, since a command's name may hold anything.
void read_task(std::string_view text, Header& header) {
  drop_time_of_day_and_mode(text);
  if (is_cpu(last_word(text))) drop_last_word(text);
  header.has_ids = read_ids(last_word(text), header);
  if (header.has_ids) drop_last_word(text);
  header.command = text;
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

std::optional<Header> parse_timed_header(std::string_view line) {
  line = without_blanks(line);
  std::optional<Header> header;
  // A thread's name has at most 15 bytes, and may look like a time. The real one follows an id.
  constexpr int most_words = 16;
  std::string_view rest = line;
  for (int words = 0; words < most_words && !rest.empty(); ++words) {
    const std::string_view word = take_word(rest);
    if (!is_time(word)) continue;
    Header found{.has_time = true};
    read_task(without_blanks({line.begin(), word.begin()}), found);
    read_after_time(rest, found);
    if (found.has_ids && !found.command.empty()) return found;
    if (!header) header = found;
  }
  return header;
}

// A command's name may have a colon too, as in "tmux: server".
std::string_view find_event(std::string_view text) {
  for (std::string_view rest = text, previous; !rest.empty();) {
    const std::string_view word = take_word(rest);
    if (word.ends_with(':') && (rest.empty() || is_task(previous))) return word;
    previous = word;
  }
  return {};
}

// "command 42 1001 cycles: REST", or any of its parts.
Header parse_timeless_header(std::string_view line, Alignment alignment) {
  Header header;
  std::string_view text = without_blanks(line);
  if (const std::string_view event = find_event(text); !event.empty()) {
    header.event = event.substr(0, event.size() - 1);
    header.rest = without_blanks({event.end(), text.end()});
    text = without_blanks({text.begin(), event.begin()});
  }
  std::string_view before = text;
  drop_last_word(before);
  constexpr std::ptrdiff_t period_width = 10;
  const bool is_period = alignment == Alignment::kept
                             ? text.end() - (before.empty() ? line.begin() : before.end()) >= period_width
                             : is_task(last_word(before));
  if (is_period && is_digits(last_word(text))) {
    header.period = number_in<std::int64_t>(last_word(text));
    text = before;
  }
  read_task(text, header);
  return header;
}

struct AddressColumns {
  std::size_t first = nowhere;
  std::size_t last = nowhere;  // the instruction's; a data address may come before it
};

AddressColumns find_addresses(std::string_view line) {
  AddressColumns found;
  const char* previous_end = line.begin();
  for (std::string_view rest = without_blanks(line); !rest.empty();) {
    const std::string_view word = take_word(rest);
    // A tracepoint's own text may hold a pointer.
    const bool is_padded =
        word.begin() - previous_end > 1 || previous_end == line.begin() || line.ends_with(')');
    if (word.end() - previous_end >= std::ptrdiff_t{address_width} && is_padded &&
        number_in<std::uint64_t>(word, 16)) {
      found.last = word.begin() - line.begin();
      found.first = std::min(found.first, found.last);
    }
    previous_end = word.end();
  }
  return found;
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

Header parse_header(std::string_view line, Alignment alignment) {
  const AddressColumns addresses = find_addresses(line);
  const std::string_view fields = line.substr(0, addresses.first);
  const auto timed = parse_timed_header(fields);
  Header header = timed ? *timed : parse_timeless_header(fields, alignment);
  header.has_address = addresses.last != nowhere;
  if (header.has_address) header.rest = line.substr(addresses.last);
  return header;
}

std::size_t leading_address_width(std::string_view line) {
  std::string_view rest = without_blanks(line);
  const std::string_view word = take_word(rest);
  const std::size_t width = word.end() - line.begin();
  return width >= address_width && number_in<std::uint64_t>(word, 16) ? width : 0;
}

bool is_trailer(std::string_view line) {
  if (line.starts_with('|')) return true;  // source code
  std::string_view rest = without_blanks(line);
  const std::string_view word = take_word(rest);
  const bool is_branch = word.starts_with("0x") && word.find("/0x") != nowhere;
  const bool is_physical_address =
      line.size() == address_width - 1 && rest.empty() && number_in<std::uint64_t>(word, 16);
  return is_branch || is_physical_address ||
         std::ranges::any_of(trailing_fields,
                             [word](std::string_view field) { return word.starts_with(field.substr(1)); });
}

std::optional<FrameLine> parse_only_frame(std::string_view rest) {
  const bool ends_in_module = rest.ends_with(')') && rest.substr(rest.rfind('(') + 1).starts_with('/');
  if (rest.empty() || ends_in_module) return parse_frame(rest);
  for (const std::string_view field : trailing_fields) rest = rest.substr(0, rest.find(field));
  rest = rest.substr(0, rest.find('\t'));
  const std::size_t module = std::min(rest.find(" (/"), rest.find(" (["));
  if (const std::size_t end = rest.rfind(')'); end != nowhere && module < end) rest = rest.substr(0, end + 1);
  return parse_frame(rest);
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
