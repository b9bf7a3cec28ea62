#include "profilers/stored_totals.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "os/error.hpp"
#include "os/files.hpp"

namespace caseprof::profilers {
namespace {

constexpr const char* totals_extension = ".totals.json";

}  // namespace

void store_totals(const std::filesystem::path& case_folder, const std::string& profiler,
                  const nlohmann::json& totals) {
  os::write_file(case_folder / (profiler + totals_extension),
                 totals.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace));
}

void for_stored_totals(const RoundSum& sum, const std::function<void(const nlohmann::json&)>& add) {
  for (const RoundSum::Round& round : sum.rounds) {
    const std::filesystem::path file = round.folder / (round.summary->profiler + totals_extension);
    try {
      add(nlohmann::json::parse(os::read_file(file)));
    } catch (const nlohmann::json::exception&) {
      throw os::Error(fmt::format("cannot read {}: it is cut short or damaged.", file.string()));
    }
  }
}

}  // namespace caseprof::profilers
