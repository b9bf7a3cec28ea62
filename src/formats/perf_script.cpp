#include "formats/perf_script.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "formats/folded.hpp"
#include "formats/limits.hpp"
#include "formats/perf_events.hpp"
#include "formats/perf_script_lines.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace perf_script {
namespace {

struct EventSample {
  profile::StackId stack{};
  profile::ThreadId thread{};
  std::size_t event = 0;

  auto key() const { return std::tie(stack, thread, event); }
  bool operator==(const EventSample&) const = default;
};

profile::Function function_of(const FrameLine& frame) {
  const std::string_view file = frame.module.substr(frame.module.rfind('/') + 1);
  const bool is_kernel = file.starts_with("[kernel.") || file.starts_with("vmlinux") || file.ends_with(".ko");
  profile::Function function{std::string(frame.symbol), "",
                             text::valid_utf8(is_kernel ? profile::kernel_module : frame.module)};
  if (function.name.empty())
    function.name = file.starts_with('[')
                        ? text::valid_utf8(file)
                        : fmt::format("[{}]", file.empty() ? "unknown" : text::valid_utf8(file));
  return function;
}

// A thread's name may start with the same sign.
bool is_comment(std::string_view line) {
  line = without_blanks(line);
  return line.starts_with("# ") || (line.starts_with('#') && !is_perf_script_line(line));
}

// What the chosen fields make of every sample.
struct Layout {
  Alignment alignment = Alignment::lost;
  bool has_times = false;
  bool has_headers = false;
};

Layout layout_of(LineReader lines) {
  constexpr int lines_asked = 1000;
  Layout layout;
  int asked = 0;
  for (auto line = lines.next(); line && asked < lines_asked; line = lines.next()) {
    if (line->empty() || is_comment(*line)) continue;
    ++asked;
    const Header header = parse_header(*line, Alignment::kept);
    if (header.has_address) layout.alignment = Alignment::kept;
    if (leading_address_width(*line) > 0 || is_trailer(*line)) continue;
    layout.has_times = layout.has_times || header.has_time;
    layout.has_headers = layout.has_headers || header.has_address || !parse_source(*line);
  }
  return layout;
}

class Reader {
 public:
  explicit Reader(LineReader& lines) : lines_(lines), layout_(layout_of(lines.preview())) {}

  profile::Profile read() && {
    while (const auto line = lines_.next()) {
      if (line->empty()) {
        follows_gap_ = true;
      } else if (!is_comment(*line)) {
        const Use use = read_line(*line);
        if (use != Use::none) lines_.accept(layout_.has_times || layout_.alignment == Alignment::kept);
        follows_gap_ = use == Use::trailer;
      }
    }
    end_sample();
    lines_.require_fitting_format();
    if (functions_.empty() && !has_event_names_) {
      throw std::runtime_error(
          fmt::format("its lines name neither functions nor events. {}; with `perf script -F`, add ip,sym",
                      known_formats));
    }
    return std::move(*this).finish();
  }

 private:
  struct OpenSample {
    EventSample key;
    std::int64_t weight = 1;
    std::optional<profile::Frame> only_frame;  // from the header, and used if no others follow
  };

  enum class Use : std::uint8_t { none, sample, trailer };

  bool starts_sample(const Header& header, std::string_view line) const {
    if (header.has_time || layout_.has_times) return header.has_time;
    if (is_trailer(line)) return false;
    if (!header.event.empty() || header.has_address) return true;
    if (layout_.alignment == Alignment::lost) return header.has_ids && !is_blank(line.front());
    constexpr std::size_t longest_command = 15;
    return header.has_ids || header.period ||
           (follows_gap_ && header.command.size() <= longest_command && !parse_source(line));
  }

  Use read_line(std::string_view line) {
    // Without stacks, perf indents its headers with spaces, and a command like "dd" is a hexadecimal number.
    const auto frame = parse_frame(line);
    if (frame && (line.front() == '\t' || leading_address_width(line) > 0)) return read_frame(*frame, line);
    if (line.find("PERF_RECORD_") != std::string_view::npos) {
      has_lost_samples_ = has_lost_samples_ || line.find("PERF_RECORD_LOST") != std::string_view::npos;
      end_sample();
      return Use::trailer;
    }
    if (const Header header = parse_header(line, layout_.alignment); starts_sample(header, line)) {
      begin_sample(header);
      return Use::sample;
    }
    if (open_ && is_trailer(line) && (!frame || layout_.alignment == Alignment::kept)) return Use::trailer;
    const bool is_indented = is_blank(line.front());
    if (frame && (is_indented || line.ends_with(')') ||
                  (!follows_gap_ && !frame->symbol.empty() && layout_.alignment == Alignment::lost)))
      return read_frame(*frame, line);
    if (const auto source = parse_source(line); source && is_indented && open_) {
      locate(*source);
      return Use::sample;
    }
    // Frames after a damaged header are no part of the sample before it.
    if (follows_gap_) end_sample();
    lines_.reject("it is neither a sample's first line nor a frame");
    return Use::none;
  }

  Use read_frame(const FrameLine& frame, std::string_view line) {
    if (!layout_.has_headers) {
      if (line.front() == ' ' && leading_address_width(line) == address_width) {
        begin_sample({.rest = line});
        return Use::sample;
      }
      if (follows_gap_) begin_sample({});
    }
    if (!open_) {
      lines_.reject("its frame belongs to no sample");
      return Use::none;
    }
    depth_limit.check(frames_.size() + 1);
    frames_.push_back(intern(frame));
    return Use::sample;
  }

  profile::Frame intern(const FrameLine& frame) {
    key_.assign(frame.symbol).append(1, '\n').append(frame.module);
    auto known = functions_.find(key_);
    if (known == functions_.end()) {
      lines_.require_utf8(frame.symbol);
      known = functions_.emplace(key_, profile_.intern(function_of(frame))).first;
    }
    return {known->second, 0, frame.inlined};
  }

  void locate(const SourceLine& source) {
    if (frames_.empty() && !open_->only_frame) return;
    profile::Frame& frame = frames_.empty() ? *open_->only_frame : frames_.back();
    profile::Function function = profile_[frame.function];
    function.file = text::valid_utf8(source.file);
    frame = {profile_.intern(function), source.line, frame.inlined || source.inlined};
  }

  std::size_t event_of(const Header& header) {
    has_event_names_ = has_event_names_ || !header.event.empty();
    const std::string spelling = header.event.empty() ? "samples" : text::valid_utf8(header.event);
    const auto [entry, added] = event_numbers_.try_emplace(spelling, events_.size());
    if (added) {
      events_.push_back(
          {.spelling = spelling, .has_periods = header.period.has_value(), .first = sample_count_});
      event_count_limit.check(events_.size());
    }
    return entry->second;
  }

  void begin_sample(const Header& header) {
    end_sample();
    layout_.has_times = layout_.has_times || header.has_time;
    // The kernel cuts a thread's name at a byte, not at a character.
    const std::string command = text::valid_utf8(header.command);
    open_ = {
        {{}, profile_.intern(profile::Thread{header.pid, header.tid, command, command}), event_of(header)},
        header.period.value_or(1)};
    if (const auto frame = parse_only_frame(header.rest)) open_->only_frame = intern(*frame);
  }

  void end_sample() {
    if (!open_) return;
    if (frames_.empty() && open_->only_frame) frames_.push_back(*open_->only_frame);
    profile::StackId& stack = open_->key.stack;
    if (frames_.empty()) stack = profile_.push(stack, profile::no_stack_frame);
    for (; !frames_.empty(); frames_.pop_back())
      stack = profile_.push(stack, profile_.intern(placed(frames_.back(), stack)));
    Event& event = events_[open_->key.event];
    ++event.samples;
    event.last = sample_count_++;
    if (__builtin_add_overflow(total_, open_->weight, &total_))
      throw std::runtime_error("its periods add up to more than 64 bits hold");
    const std::size_t index = profile::index_of(samples_.intern(open_->key));
    weights_.resize(samples_.values().size());
    weights_[index] += open_->weight;
    open_.reset();
    call_path_limit.check(profile_.stacks().size());
    value_count_limit.check(weights_.size() * events_.size());
  }

  // perf names no module for an inlined function, which is in its caller's.
  profile::Frame placed(profile::Frame frame, profile::StackId caller) {
    frame.inlined = frame.inlined && caller != profile::StackId::empty;
    if (!frame.inlined) return frame;
    profile::Function function = profile_[frame.function];
    function.module = profile_[profile_[profile_[caller].frame].function].module;
    return {profile_.intern(function), frame.line, true};
  }

  std::int64_t samples_of(const EventGroup& group) const {
    std::int64_t samples = 0;
    for (const std::size_t member : group.members) samples += events_[member].samples;
    return samples;
  }

  profile::Metric describe(const EventGroup& group) {
    std::vector<std::string> parts;
    parts.reserve(group.members.size());
    for (const std::size_t member : group.members) parts.push_back(events_[member].spelling);
    std::ranges::sort(parts);
    profile_.notes.push_back(fmt::format("{} sample{} of {}{}, from perf.", samples_of(group),
                                         samples_of(group) == 1 ? "" : "s", fmt::join(parts, " and "),
                                         parts.size() > 1 ? " added up" : ""));
    const bool is_clock = events_[group.members.front()].has_periods &&
                          (group.name.starts_with("cpu-clock") || group.name.starts_with("task-clock"));
    return {group.name, is_clock ? "nanoseconds" : "count"};
  }

  profile::Profile finish() && {
    const std::vector<EventGroup> groups = group_events(events_);
    std::vector<profile::Metric> metrics;
    std::vector<std::size_t> metric_of_event(events_.size());
    for (const EventGroup& group : groups) {
      for (const std::size_t member : group.members) metric_of_event[member] = metrics.size();
      metrics.push_back(describe(group));
    }
    if (has_lost_samples_) profile_.notes.emplace_back("perf lost some samples.");
    profile_.set_metrics(std::move(metrics));
    std::vector<std::int64_t> values(groups.size());
    for (std::size_t index = 0; index < weights_.size(); ++index) {
      const EventSample& sample = samples_.values()[index];
      values[metric_of_event[sample.event]] = weights_[index];
      profile_.add({sample.stack, sample.thread}, values);
      values[metric_of_event[sample.event]] = 0;
    }
    if (!groups.empty()) profile_.period = profile_.total(0) / samples_of(groups.front());
    return std::move(profile_);
  }

  LineReader& lines_;
  Layout layout_;
  profile::Profile profile_{{}};
  std::string key_;
  tsl::robin_map<std::string, profile::FunctionId> functions_;
  std::vector<Event> events_;
  std::size_t sample_count_ = 0;
  std::int64_t total_ = 0;
  std::map<std::string, std::size_t> event_numbers_;
  profile::Interner<profile::SampleId, EventSample> samples_;
  std::vector<std::int64_t> weights_;  // by sample
  std::optional<OpenSample> open_;
  std::vector<profile::Frame> frames_;  // of the open sample, leaf first
  bool follows_gap_ = true;             // a blank line, or the fields that take its place
  bool has_event_names_ = false;
  bool has_lost_samples_ = false;
};

}  // namespace
}  // namespace perf_script

bool is_perf_script_line(std::string_view line) {
  using namespace perf_script;
  const Header header = parse_header(line, Alignment::kept);
  if (header.has_time) return !header.command.empty() || !header.event.empty() || header.has_address;
  if (is_folded_line(line)) {
    // An address, a symbol, and a further field that ends in a number.
    if (header.has_address && std::ranges::count(header.rest, ' ') > 2) return true;
    // Yet no name has the column of an address or a command to itself.
    constexpr std::ptrdiff_t command_width = 16;
    return leading_address_width(line) == line.size() ||
           (line.starts_with(' ') && header.has_ids && !header.command.empty() &&
            header.command.end() - line.begin() == command_width);
  }
  if (header.has_address || (header.has_ids && !header.event.empty())) return true;
  const auto frame = parse_frame(line);
  return frame && (is_blank(line.front()) || frame->module.starts_with('/'));
}

profile::Profile read_perf_script(LineReader& lines) { return perf_script::Reader(lines).read(); }

}  // namespace caseprof::formats
