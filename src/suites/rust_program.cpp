#include "suites/rust_program.hpp"

#include <re2/re2.h>

#include <sstream>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {

std::string rust_suite_name(const Invocation& invocation) {
  std::string name = invocation.suite_name();
  RE2::Replace(&name, RE2("-[0-9a-f]{16}$", RE2::Latin1), "");
  return name;
}

RustListing list_rust_cases(const Invocation& invocation, const std::vector<std::string>& arguments,
                            std::string_view title, const RunCommand& run) {
  static const RE2 entry("(.+): (test|bench|benchmark)", RE2::Latin1);
  const process::TemporaryFolder scratch;
  const auto output = scratch.path() / "output";
  os::Command command = invocation.with_own_arguments(arguments);
  command.environment["CRITERION_HOME"] =
      scratch.path();  // or criterion would ask cargo where its results go
  if (const os::Exit exit = run(command, output); !exit.succeeded())
    throw listing_error(invocation, title, exit, output_tail(output));
  RustListing listing;
  std::istringstream lines(os::read_file(output));
  for (std::string line, name, kind; std::getline(lines, line);) {
    if (RE2::FullMatch(line, entry, &name, &kind))
      (kind == "test" ? listing.tests : listing.benchmarks).push_back(name);
  }
  return listing;
}

std::string panic_in(const std::string& output) {
  // From Rust 1.73 on, the message has a line of its own.
  static const RE2 panic(R"((panicked at (?:[^\n]*:\n)?[^\n]*(?:\n +left: [^\n]*\n +right: [^\n]*)?))",
                         RE2::Latin1);
  std::string message;
  RE2::PartialMatch(output, panic, &message);
  return one_line(message);
}

}  // namespace caseprof::suites
