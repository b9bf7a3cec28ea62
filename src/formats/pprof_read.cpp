#include <fmt/format.h>
#include <protozero/pbf_reader.hpp>

#include <algorithm>
#include <stdexcept>
#include <unordered_map>

#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/pprof.hpp"
#include "formats/pprof_schema.hpp"
#include "formats/sample_types.hpp"

namespace caseprof::formats {
namespace pprof {
namespace {

// One message, split into its fields, since they may come in any order.
template <typename Field>
class Message {
 public:
  explicit Message(std::string_view bytes) {
    for (protozero::pbf_reader reader(bytes.data(), bytes.size()); reader.next();) {
      const auto field = static_cast<Field>(reader.tag());
      if (reader.wire_type() == protozero::pbf_wire_type::varint) {
        numbers_.emplace_back(field, reader.get_uint64());
      } else if (reader.wire_type() == protozero::pbf_wire_type::length_delimited) {
        const protozero::data_view part = reader.get_view();
        parts_.emplace_back(field, std::string_view(part.data(), part.size()));
      } else {
        reader.skip();
      }
      if constexpr (!std::is_same_v<Field, ProfileField>)
        entry_field_limit.check(numbers_.size() + parts_.size());
    }
  }

  std::vector<std::string_view> parts(Field field) const { return select(parts_, field); }

  // Packed or not.
  std::vector<std::uint64_t> numbers(Field field) const {
    std::vector<std::uint64_t> numbers = select(numbers_, field);
    for (const std::string_view packed : parts(field)) {
      const char* end = packed.data() + packed.size();
      for (const char* next = packed.data(); next != end; entry_field_limit.check(numbers.size()))
        numbers.push_back(protozero::decode_varint(&next, end));
    }
    return numbers;
  }

  std::uint64_t number(Field field) const {
    std::uint64_t last = 0;
    for (const auto& entry : numbers_) last = entry.first == field ? entry.second : last;
    return last;
  }

 private:
  template <typename Value>
  static std::vector<Value> select(const std::vector<std::pair<Field, Value>>& entries, Field field) {
    std::vector<Value> values;
    for (const auto& entry : entries) {
      if (entry.first == field) values.push_back(entry.second);
    }
    return values;
  }

  std::vector<std::pair<Field, std::uint64_t>> numbers_;
  std::vector<std::pair<Field, std::string_view>> parts_;
};

// Entries that other messages refer to by id.
template <typename Value>
class Table {
 public:
  explicit Table(std::string_view kind) : kind_(kind) {}

  void add(std::uint64_t id, Value value) {  // NOLINT(performance-unnecessary-value-param): it is moved
    if (!entries_.try_emplace(id, std::move(value)).second) {
      throw std::runtime_error(fmt::format("it defines {} {} twice", kind_, id));
    }
  }
  const Value& at(std::uint64_t id) const {
    const auto found = entries_.find(id);
    if (found != entries_.end()) return found->second;
    throw std::runtime_error(fmt::format("it refers to {} {}, which it does not define", kind_, id));
  }

 private:
  std::string_view kind_;
  std::unordered_map<std::uint64_t, Value> entries_;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes)
      : top_(bytes), strings_(top_.parts(ProfileField::string_table)), result_(read_metrics()) {}

  profile::Profile decode() && {
    read_header();
    for (const auto bytes : top_.parts(ProfileField::mapping)) read_mapping(Message<MappingField>(bytes));
    for (const auto bytes : top_.parts(ProfileField::function)) read_function(Message<FunctionField>(bytes));
    for (const auto bytes : top_.parts(ProfileField::location)) read_location(Message<LocationField>(bytes));
    for (const auto bytes : top_.parts(ProfileField::sample)) read_sample(Message<SampleField>(bytes));
    return std::move(result_);
  }

 private:
  struct Mapping {
    std::string file;
    std::uint64_t address_to_offset = 0;
  };

  std::string text(std::uint64_t index) const {
    if (index < strings_.size()) return std::string(strings_[index]);
    throw std::runtime_error(fmt::format("it refers to string {}, but has only {}", index, strings_.size()));
  }

  profile::Metric read_metric(std::string_view bytes) const {
    const Message<ValueTypeField> type(bytes);
    return sample_type(text(type.number(ValueTypeField::type)), text(type.number(ValueTypeField::unit)));
  }

  std::vector<profile::Metric> read_metrics() const {
    if (strings_.empty() || !strings_.front().empty()) throw std::runtime_error("it has no string table");
    std::vector<profile::Metric> metrics;
    for (const auto bytes : top_.parts(ProfileField::sample_type)) metrics.push_back(read_metric(bytes));
    if (metrics.empty()) throw std::runtime_error("it has no sample type");
    return metrics;
  }

  void read_header() {
    const std::string default_name = text(top_.number(ProfileField::default_sample_type));
    result_.default_metric = result_.find_metric(default_name).value_or(result_.metrics().size() - 1);
    result_.duration_ns = static_cast<std::int64_t>(top_.number(ProfileField::duration_nanos));
    for (const auto bytes : top_.parts(ProfileField::period_type)) {
      if (read_metric(bytes).unit != result_.metrics()[result_.default_metric].unit) continue;
      result_.period = static_cast<std::int64_t>(top_.number(ProfileField::period));
    }
    for (const std::uint64_t index : top_.numbers(ProfileField::comment))
      result_.notes.push_back(text(index));
  }

  void read_mapping(const Message<MappingField>& mapping) {
    mappings_.add(mapping.number(MappingField::id),
                  {text(mapping.number(MappingField::filename)),
                   mapping.number(MappingField::file_offset) - mapping.number(MappingField::memory_start)});
  }

  void read_function(const Message<FunctionField>& function) {
    std::string name = text(function.number(FunctionField::name));
    if (name.empty()) name = text(function.number(FunctionField::system_name));
    functions_.add(function.number(FunctionField::id),
                   {std::move(name), text(function.number(FunctionField::filename))});
  }

  void read_location(const Message<LocationField>& location) {
    const std::uint64_t mapping_id = location.number(LocationField::mapping_id);
    const Mapping mapping = mapping_id == 0 ? Mapping{} : mappings_.at(mapping_id);
    std::vector<std::string_view> lines = location.parts(LocationField::line);
    std::ranges::reverse(lines);
    std::vector<profile::FrameId> frames;
    for (const std::string_view bytes : lines) {
      const Message<LineField> line(bytes);
      profile::Function function = functions_.at(line.number(LineField::function_id));
      function.module = mapping.file;
      frames.push_back(result_.intern(profile::Frame{result_.intern(function),
                                                     static_cast<std::uint32_t>(line.number(LineField::line)),
                                                     !frames.empty()}));
    }
    if (frames.empty()) {
      const std::string name = fmt::format(
          "{}{}{:#x}", mapping.file.substr(mapping.file.rfind('/') + 1), mapping.file.empty() ? "" : "+",
          location.number(LocationField::address) + mapping.address_to_offset);
      frames.push_back(
          result_.intern(profile::Frame{result_.intern(profile::Function{name, "", mapping.file})}));
    }
    locations_.add(location.number(LocationField::id), std::move(frames));
  }

  profile::ThreadId read_thread(const Message<SampleField>& sample) {
    profile::Thread thread;
    for (const std::string_view bytes : sample.parts(SampleField::label)) {
      const Message<LabelField> label(bytes);
      const std::string key = text(label.number(LabelField::key));
      if (key == pid_label) thread.pid = static_cast<std::int32_t>(label.number(LabelField::num));
      if (key == tid_label) thread.tid = static_cast<std::int32_t>(label.number(LabelField::num));
      if (key == process_label) thread.process_name = text(label.number(LabelField::str));
      if (key == thread_label) thread.thread_name = text(label.number(LabelField::str));
    }
    return result_.intern(thread);
  }

  std::vector<std::int64_t> read_values(const Message<SampleField>& sample) {
    const std::vector<std::uint64_t> numbers = sample.numbers(SampleField::value);
    std::vector<std::int64_t> values(numbers.begin(), numbers.end());
    if (values.size() != magnitudes_.size()) {
      throw std::runtime_error(
          fmt::format("a sample has {} values for {} sample types", values.size(), magnitudes_.size()));
    }
    for (std::size_t metric = 0; metric < values.size(); ++metric) {
      const std::uint64_t magnitude = values[metric] < 0 ? -numbers[metric] : numbers[metric];
      if (__builtin_add_overflow(magnitudes_[metric], magnitude, &magnitudes_[metric])) {
        throw std::runtime_error("its values add up to more than 64 bits hold");
      }
    }
    return values;
  }

  void read_sample(const Message<SampleField>& sample) {
    std::vector<std::uint64_t> locations = sample.numbers(SampleField::location_id);
    std::ranges::reverse(locations);
    profile::StackId stack = profile::StackId::empty;
    std::size_t depth = 0;
    for (const std::uint64_t location : locations) {
      const std::vector<profile::FrameId>& frames = locations_.at(location);
      depth_limit.check(depth += frames.size());
      for (const profile::FrameId frame : frames) stack = result_.push(stack, frame);
    }
    call_path_limit.check(result_.stacks().size());
    result_.add({stack, read_thread(sample)}, read_values(sample));
  }

  Message<ProfileField> top_;
  std::vector<std::string_view> strings_;
  profile::Profile result_;
  // By metric. While these fit, so does every sum that a view takes.
  std::vector<std::int64_t> magnitudes_ = std::vector<std::int64_t>(result_.metrics().size());
  Table<Mapping> mappings_{"mapping"};
  Table<profile::Function> functions_{"function"};
  Table<std::vector<profile::FrameId>> locations_{"location"};  // the physical frame first
};

// Counts a profile's entries while its bytes arrive, so that junk is refused before it fills the memory.
class EntryCount {
 public:
  void extend_to(std::string_view bytes) {
    try {
      protozero::pbf_reader reader(bytes.data() + counted_bytes_, bytes.size() - counted_bytes_);
      while (reader.next()) {
        const bool is_string = static_cast<ProfileField>(reader.tag()) == ProfileField::string_table;
        reader.skip();
        strings_ += is_string ? 1 : 0;
        ++entries_;
        counted_bytes_ = bytes.size() - reader.length();
      }
    } catch (const protozero::end_of_buffer_exception&) {
      // The rest of this entry is still to come.
    }
    string_count_limit.check(strings_);
    constexpr std::size_t smallest_sample = 4;
    if (entries_ > entry_field_limit.most && counted_bytes_ < smallest_sample * entries_)
      throw std::runtime_error("nearly all of its entries are empty");
  }

 private:
  std::size_t counted_bytes_ = 0;
  std::size_t entries_ = 0;
  std::size_t strings_ = 0;
};

std::string take_entries(const ByteSource& source) {
  constexpr std::size_t step = std::size_t{1} << 16;
  std::string bytes;
  EntryCount count;
  for (bool has_more = true; has_more;) {
    const std::string part = take_bytes(source, step);
    pprof_size_limits.any.check(bytes.size() + part.size());
    count.extend_to(bytes += part);
    has_more = part.size() == step;
  }
  if (bytes.empty()) throw std::runtime_error("it is empty");
  return bytes;
}

}  // namespace
}  // namespace pprof

bool starts_like_pprof(std::string_view head) {
  // Text can follow the layout for a while, but has none of the small numbers that every profile has.
  if (std::ranges::none_of(head.substr(0, 64), [](unsigned char byte) { return byte < '\t'; })) return false;
  constexpr std::uint32_t highest_field = 15;
  int fields = 0;
  try {
    for (protozero::pbf_reader reader(head.data(), head.size()); reader.next(); reader.skip(), ++fields) {
      const bool has_known_type = reader.wire_type() == protozero::pbf_wire_type::varint ||
                                  reader.wire_type() == protozero::pbf_wire_type::length_delimited;
      if (reader.tag() > highest_field || !has_known_type) return false;
    }
  } catch (const protozero::end_of_buffer_exception&) {
    // The head ends in the middle of a field.
  } catch (const protozero::exception&) {
    return false;
  }
  return fields > 0;
}

profile::Profile read_unpacked_pprof(const ByteSource& source) {
  const auto refusal = [](std::string_view cause) {
    return std::runtime_error(fmt::format("not a readable pprof profile: {}", cause));
  };
  try {
    return pprof::Decoder(pprof::take_entries(source)).decode();
  } catch (const protozero::exception&) {
    throw refusal("it is cut short, or is not protocol-buffer data");
  } catch (const std::runtime_error& error) {
    throw refusal(error.what());
  }
}

profile::Profile read_pprof(std::string_view bytes) {
  if (!is_gzip(bytes)) return read_unpacked_pprof(source_of(bytes));
  Gunzipper unpacked(source_of(bytes));
  // A stored profile of one deep recursion may be dense.
  unpacked.foresee({pprof_size_limits.any, pprof_size_limits.any});
  return read_unpacked_pprof(unpacked.source());
}

}  // namespace caseprof::formats
