#include "formats/perf_script.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "formats/folded.hpp"
#include "formats/limits.hpp"
#include "formats/perf_script_lines.hpp"
#include "formats/text.hpp"

namespace caseprof::formats {
namespace perf_script {
namespace {

struct Event {
  profile::Metric metric;
  std::set<std::string> spellings;  // with their modifiers
  std::int64_t samples = 0;
  std::int64_t total = 0;
};

struct EventSample {
  profile::StackId stack{};
  profile::ThreadId thread{};
  std::size_t event = 0;

  auto key() const { return std::tie(stack, thread, event); }
  bool operator==(const EventSample&) const = default;
};

// "cycles:u" and "cycles:k" are parts of one event.
std::string without_modifiers(const std::string& event) {
  const std::size_t colon = event.rfind(':');
  const bool has_modifiers =
      colon != std::string::npos && event.find_first_not_of("ukhpPGHISDWe", colon + 1) == std::string::npos;
  return has_modifiers ? event.substr(0, colon) : event;
}

profile::Function function_of(const FrameLine& frame) {
  const std::string_view file = frame.module.substr(frame.module.rfind('/') + 1);
  const bool is_kernel = file.starts_with("[kernel.") || file.starts_with("vmlinux") || file.ends_with(".ko");
  profile::Function function{std::string(frame.symbol), "",
                             valid_utf8(is_kernel ? profile::kernel_module : frame.module)};
  if (function.name.empty())
    function.name = file.starts_with('[') ? valid_utf8(file)
                                          : fmt::format("[{}]", file.empty() ? "unknown" : valid_utf8(file));
  return function;
}

// A thread's name may start with the same sign.
bool is_comment(std::string_view line) {
  line = without_blanks(line);
  return line.starts_with("# ") || (line.starts_with('#') && !is_perf_script_line(line));
}

class Reader {
 public:
  explicit Reader(LineReader& lines) : lines_(lines) {}

  profile::Profile read() && {
    while (const auto line = lines_.next()) {
      if (line->empty()) {
        follows_blank_line_ = true;
      } else if (!is_comment(*line)) {
        read_line(*line);
        follows_blank_line_ = false;
      }
    }
    end_sample();
    return std::move(*this).finish();
  }

 private:
  struct OpenSample {
    EventSample key;
    std::int64_t weight = 1;
    std::optional<profile::Frame> only_frame;  // from the header, and used if no others follow
  };

  void read_line(std::string_view line) {
    const bool is_indented = is_blank(line.front());
    // Without stacks, perf indents its headers with spaces, and a command like "dd" is a hexadecimal number.
    const auto frame = parse_frame(line);
    const auto header = frame && line.front() == '\t' ? std::nullopt : parse_header(line);
    if (line.find("PERF_RECORD_") != std::string_view::npos && (!frame || header)) {
      has_lost_samples_ = has_lost_samples_ || line.find("PERF_RECORD_LOST") != std::string_view::npos;
      return end_sample();
    }
    if (header && (header->has_time || (!is_indented && !has_times_))) return begin_sample(*header);
    if (frame && open_ && (is_indented || line.ends_with(')'))) {
      depth_limit.check(frames_.size() + 1);
      return frames_.push_back(intern(*frame));
    }
    if (const auto source = parse_source(line); source && is_indented && open_) return locate(*source);
    // Frames after a damaged header are no part of the sample before it.
    if (follows_blank_line_) end_sample();
    lines_.reject(frame && is_indented ? "its frame belongs to no sample"
                                       : "it is neither a sample's first line nor a frame");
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
    function.file = valid_utf8(source.file);
    frame = {profile_.intern(function), source.line, frame.inlined || source.inlined};
  }

  std::size_t event_of(const Header& header) {
    const std::string spelling = header.event.empty() ? "samples" : valid_utf8(header.event);
    const std::string name = without_modifiers(spelling);
    const auto [entry, added] = event_numbers_.try_emplace(name, events_.size());
    const bool is_clock = header.period && (name.starts_with("cpu-clock") || name.starts_with("task-clock"));
    if (added) events_.push_back({{name, is_clock ? "nanoseconds" : "count"}});
    events_[entry->second].spellings.insert(spelling);
    return entry->second;
  }

  void begin_sample(const Header& header) {
    end_sample();
    has_times_ = has_times_ || header.has_time;
    // The kernel cuts a thread's name at a byte, not at a character.
    const std::string command = valid_utf8(header.command);
    open_ = {
        {{}, profile_.intern(profile::Thread{header.pid, header.tid, command, command}), event_of(header)},
        header.period.value_or(1)};
    if (const auto frame = parse_frame(header.rest)) open_->only_frame = intern(*frame);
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
    if (__builtin_add_overflow(event.total, open_->weight, &event.total))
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

  profile::Profile finish() && {
    std::vector<profile::Metric> metrics;
    for (const Event& event : events_) {
      metrics.push_back(event.metric);
      profile_.notes.push_back(fmt::format("{} sample{} of {}{}, from perf.", event.samples,
                                           event.samples == 1 ? "" : "s", fmt::join(event.spellings, " and "),
                                           event.spellings.size() > 1 ? " added up" : ""));
    }
    if (has_lost_samples_) profile_.notes.emplace_back("perf lost some samples.");
    profile_.set_metrics(std::move(metrics));
    std::vector<std::int64_t> values(events_.size());
    for (std::size_t index = 0; index < weights_.size(); ++index) {
      const EventSample& sample = samples_.values()[index];
      values[sample.event] = weights_[index];
      profile_.add({sample.stack, sample.thread}, values);
      values[sample.event] = 0;
    }
    if (!events_.empty()) profile_.period = events_.front().total / events_.front().samples;
    return std::move(profile_);
  }

  LineReader& lines_;
  profile::Profile profile_{{}};
  std::string key_;
  tsl::robin_map<std::string, profile::FunctionId> functions_;
  std::vector<Event> events_;
  std::map<std::string, std::size_t> event_numbers_;
  profile::Interner<profile::SampleId, EventSample> samples_;
  std::vector<std::int64_t> weights_;  // by sample
  std::optional<OpenSample> open_;
  std::vector<profile::Frame> frames_;  // of the open sample, leaf first
  bool follows_blank_line_ = true;
  bool has_times_ = false;
  bool has_lost_samples_ = false;
};

}  // namespace
}  // namespace perf_script

bool is_perf_script_line(std::string_view line) {
  if (const auto header = perf_script::parse_header(line);
      header && header->has_time && !(header->command.empty() && header->event.empty()))
    return true;
  return !line.empty() && is_blank(line.front()) && perf_script::parse_frame(line) && !is_folded_line(line);
}

profile::Profile read_perf_script(LineReader& lines) { return perf_script::Reader(lines).read(); }

}  // namespace caseprof::formats
