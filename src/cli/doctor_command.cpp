#include "cli/doctor_command.hpp"

#include <fmt/format.h>

#include <array>
#include <csignal>

#include "doctor/checks.hpp"
#include "os/error.hpp"

namespace caseprof::cli {
namespace {

doctor::Finding check_settings() {
  try {
    read_options<RunOptions>(gather_settings({}), for_run | for_section);
    return {doctor::Works::yes, "no fault in CASEPROF_ variables or caseprof.toml"};
  } catch (const os::Error& error) {
    return {doctor::Works::no, error.what()};
  }
}

void print_result(const doctor::Result& result) {
  constexpr std::array verdicts{"yes", "partly", "no"};
  const doctor::Finding& finding = result.finding;
  fmt::print("{:7} {:21} {}\n", verdicts.at(static_cast<std::size_t>(finding.works)), result.name,
             finding.found);
  if (!finding.fix.empty()) fmt::print("{:29} Fix: {}\n", "", finding.fix);
}

}  // namespace

int doctor_command(const Settings& /*settings*/, const CommandLine& line) {
  if (!line.operands.empty() || !line.after_separator.empty())
    throw os::Error("`caseprof doctor` takes no arguments.");
  std::signal(SIGCHLD, SIG_DFL);  // the trials answer by their exit status
  const doctor::Diagnosis diagnosis = doctor::diagnose();
  for (const doctor::Result& result : diagnosis.results) print_result(result);
  print_result({"settings", check_settings()});
  if (diagnosis.engine.empty()) {
    fmt::print("\nNo engine can take CPU samples here.\n");
    return some_failed;
  }
  fmt::print("\nCPU and wall-clock profiles will use the {} engine.\n", diagnosis.engine);
  return all_passed;
}

}  // namespace caseprof::cli
