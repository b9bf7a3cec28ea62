#include "results/packed_rounds.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/line_reader.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "results/json.hpp"
#include "results/profile_file.hpp"
#include "text/safe_text.hpp"

namespace caseprof::results {
namespace {

using FileBytes = std::vector<std::uint8_t>;

// Empty for a round so large that its blocks are well filled.
std::string line_of_round(const std::filesystem::path& folder) {
  constexpr std::uintmax_t largest_round = 64 << 10;
  nlohmann::json line{{"round", folder.filename().string()}, {"files", nlohmann::json::object()}};
  std::uintmax_t size = 0;
  for (const std::filesystem::path& file : files_in(folder)) {
    size += std::filesystem::file_size(file);
    if (size > largest_round) return "";
    const std::string bytes = os::read_file(file);
    if (file.filename() == case_file) {
      line["case"] = nlohmann::json::parse(bytes);
    } else {
      line["files"][file.filename().string()] = FileBytes(bytes.begin(), bytes.end());
    }
  }
  return line.dump() + '\n';
}

PackedRound round_of_line(const std::filesystem::path& file, std::string_view text) {
  // Writing the record out again recurses.
  const auto refuse_depth = [](int depth, nlohmann::json::parse_event_t, const nlohmann::json&) {
    constexpr int deepest = 32;
    return depth <= deepest ? true : throw std::runtime_error("it is nested too deeply");
  };
  const auto line = nlohmann::json::parse(text, refuse_depth);
  PackedRound round{file, line.at("round"), read_case_json(line.at("case").dump())};
  for (const auto& [name, bytes] : line.at("files").get<std::map<std::string, FileBytes>>())
    round.files[name].assign(bytes.begin(), bytes.end());
  return round;
}

}  // namespace

profile::Profile PackedRound::read_profile(const ProfileSummary& summary) const {
  const std::string name = summary.profiler + profile_extension;
  return read_stored_profile(fmt::format("{} of round {} in {}", name, number, file.string()), summary, [&] {
    const auto found = files.find(name);
    return found != files.end() ? found->second : throw std::runtime_error("it is missing");
  });
}

void pack_rounds(const std::filesystem::path& case_folder, std::span<const StoredCase* const> rounds,
                 CaseDraft bin) {
  std::string lines;
  std::vector<std::filesystem::path> packed;
  try {
    for (const StoredCase* round : rounds) {
      if (round->record.status != Status::passed || !round->sections.empty()) continue;
      const std::string line = line_of_round(case_folder / round->folder);
      if (!line.empty()) packed.push_back(case_folder / round->folder);
      lines += line;
    }
    if (!packed.empty()) os::write_file_atomically(case_folder / packed_rounds_file, formats::gzip(lines));
  } catch (const std::runtime_error&) {
    return;
  }
  // Not removed in place, where a kill would leave half a round.
  std::error_code stays;
  for (const std::filesystem::path& folder : packed)
    std::filesystem::rename(folder, bin.path() / folder.filename(), stays);
}

std::vector<PackedRound> read_packed_rounds(const std::filesystem::path& case_folder) {
  const std::filesystem::path file = case_folder / packed_rounds_file;
  std::vector<PackedRound> rounds;
  try {
    if (is_irregular(file)) throw std::runtime_error("it is a link, or not a regular file");
    if (!std::filesystem::exists(file)) return rounds;
    const std::string bytes = os::read_file(file);
    formats::Gunzipper unpacked(formats::source_of(bytes));
    unpacked.foresee(formats::pprof_size_limits);
    formats::LineReader lines(unpacked.source());
    while (const auto line = lines.next()) rounds.push_back(round_of_line(file, *line));
    return rounds;
  } catch (const std::exception& error) {
    throw os::Error(text::printable(
        fmt::format("cannot read {}: {}. Record the case again.", file.string(), error.what())));
  }
}

}  // namespace caseprof::results
