#include <protozero/pbf_builder.hpp>

#include <algorithm>

#include "formats/gzip.hpp"
#include "formats/pprof.hpp"
#include "formats/pprof_schema.hpp"
#include "formats/writers.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace pprof {
namespace {

using profile::index_of;
using profile::StackId;
using protozero::pbf_builder;

// A pprof location is one physical frame: a function, and those inlined into it at one address.
struct InlineChain {
  std::uint32_t outer = 0;  // the chain without `frame`; zero if `frame` is the physical one
  profile::FrameId frame{};

  auto key() const { return std::tie(outer, frame); }
  bool operator==(const InlineChain&) const = default;
};

class Encoder {
 public:
  explicit Encoder(const profile::Profile& source) : source_(source) { string_id(""); }

  std::string encode() && {
    for (const profile::Metric& metric : source_.metrics()) add_value_type(ProfileField::sample_type, metric);
    add_mappings();
    add_functions();
    group_frames();
    add_samples();
    add_locations();
    add_header();
    for (const std::string_view text : strings_)
      out_.add_string(ProfileField::string_table, text::valid_utf8(text));
    return std::move(bytes_);
  }

 private:
  struct StackTop {
    std::uint32_t chain = 0;  // its innermost location
    StackId rest{};
  };

  std::int64_t string_id(std::string_view text) {
    const auto [entry, added] = string_ids_.try_emplace(text, strings_.size());
    if (added) strings_.push_back(text);
    return entry->second;
  }

  const std::string& module_of(profile::FrameId frame) const {
    return source_[source_[frame].function].module;
  }

  void add_value_type(ProfileField field, const profile::Metric& metric) {
    pbf_builder<ValueTypeField> type(out_, field);
    type.add_int64(ValueTypeField::type, string_id(metric.name));
    type.add_int64(ValueTypeField::unit, string_id(metric.unit));
  }

  void add_mapping(std::string_view module) {
    const auto [entry, added] = mapping_ids_.try_emplace(module, mapping_ids_.size() + 1);
    if (!added) return;
    pbf_builder<MappingField> mapping(out_, ProfileField::mapping);
    mapping.add_uint64(MappingField::id, entry->second);
    mapping.add_int64(MappingField::filename, string_id(module));
    // With these set, pprof does not look for the binary.
    for (const MappingField flag : {MappingField::has_functions, MappingField::has_filenames,
                                    MappingField::has_line_numbers, MappingField::has_inline_frames}) {
      mapping.add_bool(flag, true);
    }
  }

  void add_mappings() {
    // pprof takes the first mapping for the program, and asks for a binary if there is none.
    const auto main = std::ranges::find(source_.functions(), "main", &profile::Function::name);
    if (main != source_.functions().end()) add_mapping(main->module);
    for (const profile::Function& function : source_.functions()) add_mapping(function.module);
    if (mapping_ids_.empty()) add_mapping("");
  }

  void add_functions() {
    std::uint64_t id = 0;
    for (const profile::Function& function : source_.functions()) {
      // No system name: pprof shortens a name that equals it.
      pbf_builder<FunctionField> message(out_, ProfileField::function);
      message.add_uint64(FunctionField::id, ++id);
      message.add_int64(FunctionField::name, string_id(function.name));
      message.add_int64(FunctionField::filename, string_id(function.file));
    }
  }

  void group_frames() {
    chains_.intern({~0U, {}});
    std::vector<std::uint32_t> chain_of_lone_frame(source_.frames().size());
    tops_.resize(source_.stacks().size());
    for (std::size_t index = 1; index < tops_.size(); ++index) {
      const profile::Stack& stack = source_.stacks()[index];
      const StackTop caller = tops_[index_of(stack.caller)];
      const bool joins_caller = source_[stack.frame].inlined && stack.caller != StackId::empty &&
                                module_of(stack.frame) == module_of(source_[stack.caller].frame);
      if (joins_caller) {
        tops_[index] = {chains_.intern({caller.chain, stack.frame}), caller.rest};
        continue;
      }
      std::uint32_t& chain = chain_of_lone_frame[index_of(stack.frame)];
      if (chain == 0) chain = chains_.intern({0, stack.frame});
      tops_[index] = {chain, stack.caller};
    }
    chain_is_used_.resize(chains_.values().size());
  }

  void add_label(pbf_builder<SampleField>& sample, std::string_view key, LabelField field,
                 std::int64_t value) {
    if (value == 0) return;
    pbf_builder<LabelField> label(sample, SampleField::label);
    label.add_int64(LabelField::key, string_id(key));
    label.add_int64(field, value);
  }

  // The label fields of a sample, encoded.
  std::string labels_of(const profile::Thread& thread) {
    std::string bytes;
    pbf_builder<SampleField> sample(bytes);
    add_label(sample, pid_label, LabelField::num, thread.pid);
    add_label(sample, tid_label, LabelField::num, thread.tid);
    add_label(sample, process_label, LabelField::str, string_id(thread.process_name));
    add_label(sample, thread_label, LabelField::str, string_id(thread.thread_name));
    return bytes;
  }

  void add_samples() {
    std::vector<std::string> labels;
    for (const profile::Thread& thread : source_.threads()) labels.push_back(labels_of(thread));
    // Varints go straight into a buffer that is large enough, as they are most of a profile.
    std::vector<char> locations;
    std::string sample_bytes;
    for (std::size_t index = 0; index < source_.samples().size(); ++index) {
      const profile::Sample& sample = source_.samples()[index];
      std::size_t used = 0;
      for (StackId stack = sample.stack; stack != StackId::empty; stack = tops_[index_of(stack)].rest) {
        if (locations.size() < used + protozero::max_varint_length)
          locations.resize(2 * used + protozero::max_varint_length);
        const std::uint32_t chain = tops_[index_of(stack)].chain;
        used += protozero::add_varint_to_buffer(&locations[used], chain);
        chain_is_used_[chain] = 1;
      }
      const auto values = source_.values(index);
      sample_bytes.clear();
      pbf_builder<SampleField> message(sample_bytes);
      if (used > 0) message.add_bytes(SampleField::location_id, locations.data(), used);
      message.add_packed_int64(SampleField::value, values.begin(), values.end());
      out_.add_bytes_vectored(ProfileField::sample, sample_bytes, labels[index_of(sample.thread)]);
    }
  }

  void add_locations() {
    for (std::uint32_t id = 1; id < chain_is_used_.size(); ++id) {
      if (chain_is_used_[id] == 0) continue;
      pbf_builder<LocationField> location(out_, ProfileField::location);
      location.add_uint64(LocationField::id, id);
      location.add_uint64(LocationField::mapping_id, mapping_ids_.at(module_of(chains_[id].frame)));
      for (std::uint32_t chain = id; chain != 0; chain = chains_[chain].outer) {
        const profile::Frame& frame = source_[chains_[chain].frame];
        pbf_builder<LineField> line(location, LocationField::line);
        line.add_uint64(LineField::function_id, index_of(frame.function) + 1);
        line.add_int64(LineField::line, frame.line);
      }
    }
  }

  void add_header() {
    out_.add_int64(ProfileField::duration_nanos, source_.duration_ns);
    out_.add_int64(ProfileField::period, source_.period);
    const profile::Metric& metric = source_.metrics().at(source_.default_metric);
    add_value_type(ProfileField::period_type, metric);
    out_.add_int64(ProfileField::default_sample_type, string_id(metric.name));
    for (const std::string& note : source_.notes) out_.add_int64(ProfileField::comment, string_id(note));
  }

  const profile::Profile& source_;
  std::string bytes_;
  pbf_builder<ProfileField> out_{bytes_};
  std::vector<std::string_view> strings_;
  tsl::robin_map<std::string_view, std::int64_t> string_ids_;
  tsl::robin_map<std::string_view, std::uint64_t> mapping_ids_;
  profile::Interner<std::uint32_t, InlineChain> chains_;
  std::vector<std::uint8_t> chain_is_used_;
  std::vector<StackTop> tops_;  // by stack
};

}  // namespace
}  // namespace pprof

std::string write_pprof(const profile::Profile& profile) { return gzip(pprof::Encoder(profile).encode()); }

extern const Writer pprof_writer{.name = "pprof",
                                 .extension = ".pb.gz",
                                 .is_always_stored = true,
                                 .holds_every_metric = true,
                                 .write = untitled<write_pprof>,
                                 .holds_negative_values = true,
                                 .holds_notes = true};

}  // namespace caseprof::formats
