#include "revisions/history_files.hpp"

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include <cmath>

#include "os/error.hpp"
#include "os/files.hpp"
#include "text/safe_text.hpp"

namespace caseprof::compare {

NLOHMANN_JSON_SERIALIZE_ENUM(Witness,
                             {{Witness::none, "none"}, {Witness::time, "time"}, {Witness::count, "count"}})
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MetricKind, name, unit, profiler, in_profile, can_regress, title, witness)

}  // namespace caseprof::compare

namespace caseprof::results {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(CaseId, suite, name, occurrence)

}  // namespace caseprof::results

namespace caseprof::revisions {

// As a row, since functions are most of a file.
void to_json(nlohmann::json& json, const MeasuredFunction& function) {
  const auto shortened = [](double share) { return std::round(share * 1e6) / 1e6; };
  json = {
      function.name, function.file, function.line, shortened(function.self), shortened(function.inclusive),
      function.depth};
}

void from_json(const nlohmann::json& json, MeasuredFunction& function) {
  function = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4), json.at(5)};
}

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Series, command, counter)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Commit, hash, parent, date, subject)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasuredMetric, kind, value, is_exact, repeats, functions)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasuredCase, id, status, is_per_iteration, counted_iterations, metrics)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(MeasuredCommit, series, commit, skipped, compilers, cases)

namespace {

constexpr int history_format = 1;
constexpr std::string_view commits_folder = "commits";

MeasuredCommit read_commit_file(const std::filesystem::path& file) {
  try {
    if (results::is_irregular(file)) throw std::runtime_error("it is a link, or not a regular file");
    const auto json = nlohmann::json::parse(os::read_file(file));
    if (json.at("format") > history_format) throw std::runtime_error("it needs a newer caseprof");
    return json.get<MeasuredCommit>();
  } catch (const std::runtime_error& error) {
    throw os::Error(fmt::format("cannot read {}: {}. Remove it, and its commit is measured again.",
                                file.string(), error.what()));
  } catch (const nlohmann::json::exception&) {
    throw os::Error(fmt::format(
        "cannot read {}: it is cut short or damaged. Remove it, and its commit is measured again.",
        file.string()));
  }
}

}  // namespace

std::vector<MeasuredCommit> open_history(const std::filesystem::path& folder) {
  if (!std::filesystem::exists(folder / commits_folder) && std::filesystem::exists(folder / "index.html")) {
    throw os::Error(fmt::format("{} has an index.html that is no history's. Choose another folder with -o.",
                                folder.string()));
  }
  std::error_code error;
  std::filesystem::create_directories(folder / commits_folder, error);
  if (error) throw os::system_error("cannot create " + (folder / commits_folder).string(), error.value());
  std::vector<MeasuredCommit> commits;
  for (const std::filesystem::path& file : results::entries_of(folder / commits_folder)) {
    if (file.extension() == ".json" && !file.filename().string().starts_with('.'))
      commits.push_back(read_commit_file(file));
  }
  return commits;
}

void store_in_history(const std::filesystem::path& folder, const MeasuredCommit& measured) {
  nlohmann::json json = measured;
  json["format"] = history_format;
  const auto series =
      static_cast<std::uint32_t>(text::stable_hash(measured.series.command + '\n' + measured.series.counter));
  os::write_file_atomically(
      folder / commits_folder / fmt::format("{}-{:08x}.json", measured.commit.hash, series),
      json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace caseprof::revisions
