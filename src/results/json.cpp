#include "results/json.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <limits>
#include <stdexcept>

#include "results/format_1.hpp"
#include "results/stored_commands.hpp"
#include "text/safe_text.hpp"

namespace caseprof::profile {

// A word of a later release reads as the first.
NLOHMANN_JSON_SERIALIZE_ENUM(Adds, {{Adds::never, "never"}, {Adds::sum, "sum"}, {Adds::peak, "peak"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Per, {{Per::run, "run"}, {Per::iteration, "iteration"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Growth, {{Growth::shown, "shown"},
                                      {Growth::ignored, "ignored"},
                                      {Growth::regression, "regression"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Splits, {{Splits::nothing, "nothing"},
                                      {Splits::cpu_time, "cpu_time"},
                                      {Splits::elapsed_time, "elapsed_time"}})
NLOHMANN_JSON_SERIALIZE_ENUM(Counts, {{Counts::other, "other"},
                                      {Counts::calls, "calls"},
                                      {Counts::samples, "samples"}})

}  // namespace caseprof::profile

namespace caseprof::results {
namespace {

using Json = nlohmann::ordered_json;

// Each record's fields are listed once, for both directions.
template <typename Fields, typename Record>
void visit_fields(Fields& field, Record& record) {
  using Type = std::remove_const_t<Record>;
  if constexpr (std::is_same_v<Type, BenchmarkResult>) {
    field("name", record.name);
    field("aggregate", record.aggregate);
    field("label", record.label);
    field("iterations", record.iterations);
    field("real_time_ns", record.real_time_ns);
    field("cpu_time_ns", record.cpu_time_ns);
    field("counters", record.counters);
    field("occurrence", record.occurrence);
  } else if constexpr (std::is_same_v<Type, CaseFacts>) {
    field("named_after_file", record.is_named_after_file);
    field("runs_share_process", record.runs_share_process);
    field("shared_work", record.is_shared_work);
    field("goes_by_real_time", record.goes_by_real_time);
    field("fixed_iterations", record.fixed_iterations);
  } else if constexpr (std::is_same_v<Type, profile::Meaning>) {
    field("title", record.title);
    field("adds", record.adds);
    field("per", record.per);
    field("growth", record.growth);
    field("splits", record.splits);
    field("counts", record.counts);
    field("exact", record.is_exact);
  } else if constexpr (std::is_same_v<Type, profile::Metric>) {
    field("name", record.name);
    field("unit", record.unit);
    field("meaning", record.meaning);
  } else if constexpr (std::is_same_v<Type, Sampling>) {
    field("engine", record.engine);
    field("frequency_hz", record.frequency_hz);
    field("samples", record.samples);
    field("lost_samples", record.lost_samples);
    field("truncated_samples", record.truncated_samples);
    field.derived("truncated_share", record.truncated_share());
    field("unsampled_ns", record.unsampled_ns);
    field("surplus_ns", record.surplus_ns);
  } else if constexpr (std::is_same_v<Type, FunctionCost>) {
    field("function", record.function);
    field("self", record.self);
  } else if constexpr (std::is_same_v<Type, IterationCost>) {
    field("function", record.function);
    field("self_ns", record.self_ns);
    field("inclusive_ns", record.inclusive_ns);
  } else if constexpr (std::is_same_v<Type, Figure>) {
    field("name", record.name);
    field("unit", record.unit);
    field("value", record.value);
    field("meaning", record.meaning);
  } else if constexpr (std::is_same_v<Type, text::Table::Column>) {
    field("title", record.title);
    field("unit", record.unit);
    field.if_set("metric", record.metric);
  } else if constexpr (std::is_same_v<Type, text::Table>) {
    field("title", record.title);
    field("columns", record.columns);
    field("rows", record.rows);
    field.if_set("roots", record.roots);
  } else if constexpr (std::is_same_v<Type, Notice>) {
    field("code", record.code);
    field.if_set("cause", record.cause);
    field.if_set("subject", record.subject);
    field.if_set("detail", record.detail);
    field.if_set("limit", record.limit);
    field.if_set("amount", record.amount);
    field.if_set("whole", record.whole);
  } else if constexpr (std::is_same_v<Type, Counts>) {
    field("counter", record.counter);
    field("iterations", record.iterations);
    field("totals", record.totals);
  } else if constexpr (std::is_same_v<Type, RunStamp>) {
    field("started", record.started);
    field("command", record.command);
  } else if constexpr (std::is_same_v<Type, SectionRuns>) {
    field("number", record.number);
    field("count", record.count);
  } else if constexpr (std::is_same_v<Type, ProfileSummary>) {
    field("profiler", record.profiler);
    field("metric", record.metric);
    field("unit", record.unit);
    field("total", record.total);
    field("hottest_function", record.hottest_function);
    field("hottest_self", record.hottest_self);
    field("main_thread_total", record.main_thread_total);
    field("costs", record.costs);
    field("sampling", record.sampling);
    field("timed_loop_only", record.timed_loop_only);
    field("per_iteration", record.per_iteration);
    field("distorted_by", record.distorted_by);
    field("own_runs", record.own_runs);
    field("iterations", record.iterations);
    field.if_set("loop_iterations", record.loop_iterations);
    field("counts", record.counts);
    field("metrics", record.metrics);
    field("headline", record.headline);
    field("figures", record.figures);
    field("tables", record.tables);
    field("files", record.files);
    field.notices(record.notices);
  } else {
    field.derived("format", current_format);
    field.exact("suite", record.id.suite);
    field.exact("name", record.id.name);
    field("occurrence", record.id.occurrence);
    field("status", record.status);
    field("reason", record.reason);
    field("framework", record.framework);
    field.exact("program", record.program);
    field("code", record.code);
    field("own_suite", record.own_suite);
    field("run", record.run);
    field("section_runs", record.section_runs);
    field("exit_code", record.exit_code);
    field("signal", record.signal);
    field("rerun", record.rerun);
    field("finished", record.finished);
    field("runs", record.runs);
    field("wall_ns", record.wall_ns);
    field.derived("cpu_ns", record.cpu_ns());
    field("user_ns", record.user_ns);
    field("system_ns", record.system_ns);
    field("peak_memory_bytes", record.peak_memory_bytes);
    field("facts", record.facts);
    field("benchmark", record.benchmark);
    field("profiles", record.profiles);
    field.notices(record.notices);
  }
}

template <typename Value, typename... Kinds>
concept OneOf = (std::is_same_v<Value, Kinds> || ...);
template <typename Value>
concept HasFields = OneOf<Value, BenchmarkResult, Sampling, FunctionCost, IterationCost, Figure,
                          text::Table::Column, text::Table, Notice, Counts, RunStamp, SectionRuns, CaseFacts,
                          profile::Meaning, profile::Metric, ProfileSummary, CaseRecord>;

// JSON text cannot hold invalid UTF-8, so such a name is stored a second time, as numbers.
std::string bytes_key(const char* key) { return std::string(key) + "_bytes"; }

struct FieldWriter {
  Json object = Json::object();

  template <typename Value>
  static Json encode(const Value& value) {
    if constexpr (HasFields<Value>) {
      FieldWriter writer;
      visit_fields(writer, value);
      return std::move(writer.object);
    } else {
      return value;
    }
  }
  static Json encode(Status status) { return name_of(status); }
  static Json encode(NoticeCode code) { return name_of(code); }
  static Json encode(NoticeCause cause) { return name_of(cause); }
  static Json encode(const text::Table::Cell& cell) {
    if (const auto* number = std::get_if<double>(&cell)) return *number;
    if (const auto* text = std::get_if<std::string>(&cell)) return *text;
    return {};
  }
  template <typename Value>
  static Json encode(const std::optional<Value>& value) {
    return value ? encode(*value) : Json();
  }
  template <typename Value>
  static Json encode(const std::vector<Value>& values) {
    Json array = Json::array();
    for (const Value& value : values) array.push_back(encode(value));
    return array;
  }

  template <typename Value>
  void operator()(const char* key, const Value& value) {
    object[key] = encode(value);
  }
  template <typename Value>
  void derived(const char* key, Value value) {
    object[key] = value;
  }
  template <typename Value>
  void if_set(const char* key, const Value& value) {
    if (value != Value{}) (*this)(key, value);
  }
  void notices(const Notices& notices) {
    (*this)("warnings", sentences_of(notices));
    (*this)("notices", notices);
  }
  void exact(const char* key, const std::string& bytes) {
    object[key] = bytes;
    if (text::valid_utf8(bytes) == bytes) return;
    object[bytes_key(key)] = encode(std::vector<unsigned char>(bytes.begin(), bytes.end()));
  }
};

struct FieldReader {
  const Json& object;

  template <typename Value>
  static void decode(const Json& json, Value& value) {
    if constexpr (HasFields<Value>) {
      FieldReader reader{json};
      visit_fields(reader, value);
    } else {
      json.get_to(value);
    }
  }
  // A number that is not finite is written as null.
  static void decode(const Json& json, double& value) {
    value = json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
  }
  static void decode(const Json& json, text::Table::Cell& cell) {
    if (json.is_string()) {
      cell = json.get<std::string>();
    } else if (!json.is_null()) {
      cell = json.get<double>();
    }
  }
  static void decode(const Json& json, Status& status) {
    const auto name = json.get<std::string>();
    const auto* found = std::ranges::find(all_statuses, name, [](Status each) { return name_of(each); });
    if (found == all_statuses.end())
      throw std::runtime_error(fmt::format("its status \"{}\" is unknown", name));
    status = *found;
  }
  static void decode(const Json& json, NoticeCode& code) {
    code = notice_code_named(json.get<std::string>());
  }
  static void decode(const Json& json, NoticeCause& cause) {
    cause = notice_cause_named(json.get<std::string>());
  }
  template <typename Value>
  static void decode(const Json& json, std::optional<Value>& value) {
    decode(json, value.emplace());
  }
  template <typename Value>
  static void decode(const Json& json, std::vector<Value>& values) {
    for (const Json& item : json.get_ref<const Json::array_t&>()) decode(item, values.emplace_back());
  }
  template <typename Value>
  static void decode(const Json& json, std::map<std::string, Value>& values) {
    for (const auto& entry : json.get_ref<const Json::object_t&>()) decode(entry.second, values[entry.first]);
  }

  template <typename Value>
  void operator()(const char* key, Value& value) const {
    const auto found = object.find(key);
    if (found == object.end() || (found->is_null() && !std::is_same_v<Value, double>)) return;
    try {
      decode(*found, value);
    } catch (const Json::exception&) {
      throw std::runtime_error(fmt::format("its field \"{}\" has the wrong type", key));
    }
  }
  template <typename Value>
  void derived(const char* /*key*/, Value /*value*/) const {}
  template <typename Value>
  void if_set(const char* key, Value& value) const {
    (*this)(key, value);
  }
  // Each has its sentence at the same place, which serves for a cause that only a later release knows.
  void notices(Notices& notices) const {
    std::vector<std::string> sentences;
    (*this)("warnings", sentences);
    (*this)("notices", notices);
    for (std::size_t place = 0; place < sentences.size(); ++place) {
      if (place == notices.size()) {
        notices.push_back(notice_of_old_warning(std::move(sentences[place])));
      } else if (notices[place].cause == NoticeCause::none) {
        notices[place] = notice(notices[place].code, std::move(sentences[place]));
      }
    }
  }
  void exact(const char* key, std::string& text) const {
    (*this)(key, text);
    std::vector<unsigned char> bytes;
    (*this)(bytes_key(key).c_str(), bytes);
    if (!bytes.empty()) text.assign(bytes.begin(), bytes.end());
  }
};

std::string to_text(Json json) {
  hide_stored_values(json);
  return json.dump(2, ' ', false, Json::error_handler_t::replace) + '\n';
}

Json parse_or_discard(std::string_view text) {
  Json json = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  hide_stored_values(json);
  return json;
}

Json encode_run(const RunRecord& run, const RunContext& context) {
  Json json;
  json["format"] = current_format;
  json["command"] = run.command;
  json["directory"] = context.directory;
  json["started"] = context.started;
  json["machine"]["host"] = context.host;
  json["machine"]["architecture"] = context.architecture;
  json["machine"]["cpu_model"] = context.cpu_model;
  json["machine"]["cpus"] = context.cpus;
  json["versions"]["caseprof"] = context.caseprof_version;
  json["versions"]["kernel"] = context.kernel_version;
  json["versions"]["libc"] = context.libc_version;
  json["options"] = run.options;
  return json;
}

// Indexing may add a member and move the others, so each reader is made just before its use.
void decode_run(Json& json, RunRecord& run, RunContext& context) {
  const FieldReader field{json};
  field("command", run.command);
  field("options", run.options);
  field("directory", context.directory);
  field("started", context.started);
  const FieldReader machine{json["machine"]};
  machine("host", context.host);
  machine("architecture", context.architecture);
  machine("cpu_model", context.cpu_model);
  machine("cpus", context.cpus);
  const FieldReader versions{json["versions"]};
  versions("caseprof", context.caseprof_version);
  versions("kernel", context.kernel_version);
  versions("libc", context.libc_version);
}

}  // namespace

std::string write_case_json(const CaseRecord& record) {
  Json json = FieldWriter::encode(record);
  if (record.finished.empty()) json["finished"] = utc_now();
  return to_text(std::move(json));
}

CaseRecord read_case_json(std::string_view text) {
  const Json json = parse_or_discard(text);
  if (!json.is_object()) throw std::runtime_error("it is not a JSON object");
  int format = 0;
  FieldReader{json}("format", format);
  if (format > current_format) {
    throw std::runtime_error(fmt::format("it has format {}, which needs a newer caseprof", format));
  }
  // A default for any of these would invent a result.
  for (const char* key : {"format", "name", "status"}) {
    if (!json.contains(key) || json[key].is_null())
      throw std::runtime_error(fmt::format("it has no \"{}\"", key));
  }
  CaseRecord record;
  FieldReader::decode(json, record);
  if (!json.contains("facts")) supply_facts(record);
  return record;
}

std::string copy_of_case_json(std::string_view text) {
  const Json stored = Json::parse(text, nullptr, /*allow_exceptions=*/false);
  Json json = parse_or_discard(text);
  return json.is_discarded() || json == stored ? std::string(text) : to_text(std::move(json));
}

std::string write_run_json(const RunRecord& run, const RunContext& context) {
  return to_text(encode_run(run, context));
}

std::string write_run_json(const MergedRuns& merged) {
  Json json = encode_run(merged.common.run, merged.common.context);
  json["merged_from"] = Json::array();
  for (const SourceRun& source : merged.sources)
    json["merged_from"].push_back(encode_run(source.run, source.context));
  json["warnings"] = merged.warnings;
  return to_text(std::move(json));
}

std::optional<StoredRun> read_run_json(std::string_view text) {
  Json json = parse_or_discard(text);
  if (!json.is_object() || !json["format"].is_number_integer() || !json["versions"].contains("caseprof")) {
    return std::nullopt;
  }
  StoredRun stored{.format = json["format"].get<int>()};
  if (stored.format > current_format) return stored;
  try {
    decode_run(json, stored.run, stored.context);
    FieldReader{json}("warnings", stored.warnings);
    for (Json& entry : json["merged_from"]) {
      if (!entry.is_object()) return std::nullopt;
      SourceRun& source = stored.merged_from.emplace_back();
      decode_run(entry, source.run, source.context);
    }
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  return stored;
}

}  // namespace caseprof::results
