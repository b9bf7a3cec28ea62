#include "cli/verdict_command.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "capture/caller.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "results/json.hpp"
#include "results/result_folder.hpp"

namespace caseprof::cli {

int verdict_command(const Settings& /*settings*/, const CommandLine& line) {
  const std::vector<std::string> operands = line.all_operands();
  if (operands.size() != 2)
    throw os::Error(
        "name a case's folder and a verdict file, as in `caseprof verdict out/cases/a verdict.txt`.");
  const std::filesystem::path folder = operands[0];
  if (::access(operands[1].c_str(), R_OK) != 0)
    throw os::system_error("cannot read the verdict file " + operands[1]);
  results::CaseRecord record;
  try {
    record = results::read_case(folder);
  } catch (const std::runtime_error& error) {
    throw os::Error(fmt::format("cannot read {}: {}. Name one folder within a result folder's cases/.",
                                (folder / results::case_file).string(), error.what()));
  }
  capture::Caller{.verdict_file = operands[1]}.apply_verdict(record);
  os::write_file_atomically(folder / results::case_file, results::write_case_json(record));
  return all_passed;
}

}  // namespace caseprof::cli
