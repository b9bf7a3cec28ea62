#include <algorithm>
#include <charconv>
#include <cmath>
#include <deque>
#include <limits>
#include <utility>

#include "formats/folded.hpp"
#include "formats/limits.hpp"

namespace caseprof::formats {
namespace {

using profile::StackId;

// Holds every 64-bit integer exactly.
using Weight = long double;

std::optional<Weight> parse_weight(std::string_view text) {
  std::uint64_t whole = 0;
  if (const auto [end, error] = std::from_chars(text.begin(), text.end(), whole);
      error == std::errc() && end == text.end())
    return whole;
  double number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc() || end != text.end() || !std::isfinite(number)) return std::nullopt;
  return number;
}

struct FoldedLine {
  std::string_view stack;
  Weight weight = 0;
};

std::optional<FoldedLine> split_at_count(std::string_view line) {
  const auto blank = std::find_if(line.rbegin(), line.rend(), is_blank);
  const auto weight = parse_weight({blank.base(), line.end()});
  if (!weight || blank == line.rend()) return std::nullopt;
  return FoldedLine{without_blanks({line.begin(), blank.base()}), *weight};
}

std::optional<FoldedLine> split_folded_line(std::string_view line) {
  for (std::size_t at = line.find('#'); at != std::string_view::npos; at = line.find('#', at + 1)) {
    if (at == 0 || !is_blank(line[at - 1])) continue;
    // "thread 2 #1;work 5" is a stack.
    const bool is_comment = at + 1 == line.size() || is_blank(line[at + 1]) || !split_at_count(line);
    if (const auto before = split_at_count(without_blanks(line.substr(0, at))); before && is_comment)
      return before;
  }
  return split_at_count(line);
}

bool is_folded_comment(std::string_view line) { return without_blanks(line).starts_with('#'); }

int brackets_left_open(std::string_view text) {
  int open = 0;
  for (const char byte : text) open += (byte == '(' || byte == '[') - (byte == ')' || byte == ']');
  return open;
}

// A semicolon within brackets that close, as in Rust's [u8; 4] or Java's (Ljava/lang/String;I), is part of
// the name.
std::size_t end_of_name(std::string_view stack, std::size_t first_end) {
  constexpr int most_semicolons = 32;
  int open = brackets_left_open(stack.substr(0, first_end));
  std::size_t end = first_end;
  for (int joined = 0; open > 0 && end < stack.size() && joined < most_semicolons; ++joined) {
    const std::size_t next = std::min(stack.find(';', end + 1), stack.size());
    open += brackets_left_open(stack.substr(end, next - end));
    end = next;
  }
  return open == 0 ? end : first_end;
}

// "main;parse 100 300", as difffolded.pl writes it. Names may end in numbers too, but then callers' do as
// well.
bool has_two_counts(LineReader lines) {
  bool has_callers = false;
  while (const auto text = lines.next()) {
    const auto line = is_folded_comment(*text) ? std::nullopt : split_folded_line(*text);
    if (!line) continue;
    const auto first = split_at_count(line->stack);
    if (!first && !parse_weight(line->stack)) return false;
    const std::size_t last_call = first ? first->stack.rfind(';') : std::string_view::npos;
    if (last_call == std::string_view::npos) continue;
    if (split_at_count(first->stack.substr(0, last_call)) && !has_callers) return false;
    has_callers = true;
  }
  return has_callers;
}

class FoldedReader {
 public:
  explicit FoldedReader(LineReader& lines)
      : lines_(lines), columns_(has_two_counts(lines.preview()) ? 2 : 1) {}

  profile::Profile read() && {
    while (const auto line = lines_.next()) {
      if (!line->empty() && !is_folded_comment(*line)) read_line(*line);
    }
    lines_.require_fitting_format();
    if (names_.empty())
      throw std::runtime_error(fmt::format("it has numbers but no names. {}", known_formats));
    return std::move(*this).finish();
  }

 private:
  struct KnownName {
    std::string_view text;
    profile::FrameId frame{};
    bool is_whole = true;  // whatever follows it
  };
  // Most frames have one callee, and recognising it takes no hashing.
  struct LastCallee {
    const char* text = nullptr;
    std::uint32_t size = 0;
    StackId stack = StackId::empty;
  };

  void read_line(std::string_view text) {
    const auto line = split_folded_line(text);
    if (!line) return lines_.reject("it does not end in a count like 12 or 1.5");
    const bool may_have_more = !line->stack.empty() && line->stack.back() >= '0' && line->stack.back() <= '9';
    auto first = may_have_more ? split_at_count(line->stack) : std::nullopt;
    if (columns_ == 1) {
      if (first && split_at_count(first->stack) && text.find(';') == std::string_view::npos)
        return lines_.reject("it is a row of numbers");
      all_end_in_two_numbers_ = all_end_in_two_numbers_ && first;
      return add(line->stack, {line->weight});
    }
    if (const auto alone = parse_weight(line->stack)) first = {"", *alone};
    if (!first) return lines_.reject("it does not end in two counts, as the others do");
    if (weights_.empty())
      lines_.remark("ends in two counts, like the rest. They are read as the metrics before and after.");
    add(first->stack, {first->weight, line->weight});
  }

  KnownName learn(std::string_view text) {
    if (const auto known = names_.find(text); known != names_.end()) return known->second;
    lines_.require_utf8(text);
    const profile::Function function{std::string(text), "",
                                     text.ends_with("_[k]") ? std::string(profile::kernel_module) : ""};
    const KnownName name{texts_.emplace_back(text),
                         profile_.intern(profile::Frame{profile_.intern(function)}),
                         brackets_left_open(text) <= 0};
    names_.emplace(name.text, name);
    return name;
  }

  // Takes one name off the front.
  StackId descend(StackId caller, std::string_view& rest) {
    const LastCallee last = last_callees_[profile::index_of(caller)];
    if (last.size > 0 && rest.starts_with({last.text, last.size}) &&
        (rest.size() == last.size || rest[last.size] == ';')) {
      rest.remove_prefix(std::min<std::size_t>(last.size + 1, rest.size()));
      return last.stack;
    }
    std::size_t end = std::min(rest.find(';'), rest.size());
    const auto known = names_.find(without_blanks(rest.substr(0, end)));
    const bool is_known = known != names_.end() && known->second.is_whole;
    if (!is_known) end = end_of_name(rest, end);
    const std::string_view text = without_blanks(rest.substr(0, end));
    rest.remove_prefix(std::min(end + 1, rest.size()));
    if (text.empty()) return caller;
    const KnownName name = is_known ? known->second : learn(text);
    const StackId callee = profile_.push(caller, name.frame);
    if (name.is_whole)
      last_callees_[profile::index_of(caller)] = {name.text.data(),
                                                  static_cast<std::uint32_t>(name.text.size()), callee};
    if (profile::index_of(callee) == last_callees_.size()) last_callees_.emplace_back();
    return callee;
  }

  StackId stack_of(std::string_view names) {
    StackId stack = StackId::empty;
    for (std::size_t depth = 1; !names.empty(); ++depth) {
      depth_limit.check(depth);
      stack = descend(stack, names);
    }
    call_path_limit.check(last_callees_.size());
    return stack;
  }

  void add(std::string_view names, std::initializer_list<Weight> weights) {
    StackId stack = stack_of(names);
    lines_.accept(stack != StackId::empty && profile_[stack].caller != StackId::empty);
    if (stack == StackId::empty) {
      stack = profile_.push(stack, profile::no_stack_frame);
      last_callees_.resize(profile_.stacks().size());
    }
    std::size_t index = profile::index_of(samples_.intern({stack})) * columns_;
    weights_.resize(samples_.values().size() * columns_);
    for (const Weight weight : weights) {
      if (weight < 0 && !std::exchange(has_negative_counts_, true))
        lines_.remark("has a negative count, so the file is read as the difference of two profiles.");
      weights_[index++] += weight;
      total_ += std::abs(weight);
    }
  }

  // The coarsest unit that keeps the decimals, as far as the total leaves room.
  std::pair<std::string_view, Weight> choose_unit() const {
    constexpr auto room = static_cast<Weight>(std::numeric_limits<std::int64_t>::max()) / 2;
    if (total_ > room) throw std::runtime_error("its counts add up to more than 62 bits hold");
    std::pair<std::string_view, Weight> unit{"count", 1};
    for (const auto& finer :
         {std::pair(text::thousandths_unit, 1e3L), std::pair(text::millionths_unit, 1e6L)}) {
      const auto fits = [&unit](Weight weight) {
        return std::abs(std::remainder(weight * unit.second, 1)) < 1e-7L * unit.second;
      };
      if (std::ranges::all_of(weights_, fits) || total_ * finer.second > room) break;
      unit = finer;
    }
    return unit;
  }

  profile::Profile finish() && {
    const auto [unit, scale] = choose_unit();
    const auto metric = [unit = unit](const char* name) { return profile::Metric{name, std::string(unit)}; };
    profile_.set_metrics(columns_ == 1 ? std::vector{metric("samples")}
                                       : std::vector{metric("before"), metric("after")});
    profile_.default_metric = columns_ - 1;
    std::vector<std::int64_t> values(columns_);
    for (std::size_t index = 0; index < samples_.values().size(); ++index) {
      for (std::size_t column = 0; column < columns_; ++column)
        values[column] = std::llround(weights_[index * columns_ + column] * scale);
      profile_.add(samples_.values()[index], values);
    }
    if (columns_ == 1 && all_end_in_two_numbers_ && weights_.size() > 1)
      lines_.remark("ends in two numbers, like the rest. The first is read as a part of the name.");
    return std::move(profile_);
  }

  LineReader& lines_;
  std::size_t columns_;  // counts on each line
  profile::Profile profile_{{}};
  std::deque<std::string> texts_;
  tsl::robin_map<std::string_view, KnownName> names_;
  std::vector<LastCallee> last_callees_{1};  // by stack
  profile::Interner<profile::SampleId, profile::Sample> samples_;
  std::vector<Weight> weights_;  // by sample, then column
  Weight total_ = 0;
  bool all_end_in_two_numbers_ = true;
  bool has_negative_counts_ = false;
};

}  // namespace

bool is_folded_line(std::string_view line) { return split_folded_line(line).has_value(); }

profile::Profile read_folded(LineReader& lines) { return FoldedReader(lines).read(); }

}  // namespace caseprof::formats
