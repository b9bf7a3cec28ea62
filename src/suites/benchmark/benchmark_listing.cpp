// Google Benchmark lists only to standard output, amid the program's own text. A listing that matches
// nothing shows what that text is.

#include "suites/benchmark/benchmark_listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

constexpr std::string_view no_match = "Failed to match any benchmarks";

struct Listing {
  os::Exit exit;
  std::string output;
  std::string errors;
  std::string tail;
};

Listing run_listing(const Invocation& invocation, const RunCommand& run, const std::string& last_flag) {
  const process::TemporaryFolder scratch;
  const auto output = scratch.path() / "output";
  const auto errors = scratch.path() / "errors";
  // Even a listing empties the report file, so it must not be the user's.
  os::Command command = invocation.with_flags({"--benchmark_list_tests=true", "--benchmark_format=console",
                                               "--benchmark_out=" + (scratch.path() / "report").string()});
  if (!last_flag.empty()) command.arguments.push_back(last_flag);
  // In one file, unbuffered errors could land in the middle of a name.
  command.arguments.insert(command.arguments.begin(),
                           {"/bin/sh", "-c", R"(exec "$@" >"$0")", output.string()});
  const os::Exit exit = run(command, errors);
  Listing listing{exit, os::try_read_file(output).value_or(""), os::try_read_file(errors).value_or(""),
                  output_tail(output) + output_tail(errors)};
  // A program's own reporter may send its errors to standard output.
  if (const std::size_t at = listing.output.find(no_match); at != std::string::npos) {
    listing.errors += no_match;
    listing.output.erase(at, listing.output.find('\n', at) + 1 - at);
  }
  return listing;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty()) lines.push_back(line);
  }
  return lines;
}

// For text that differs from run to run: a name is in both listings, and not in the empty one.
std::vector<std::string> steady_lines(const std::string& noise, const std::string& first,
                                      const std::string& second) {
  auto in_noise = count_names(lines_of(noise));
  auto in_second = count_names(lines_of(second));
  std::vector<std::string> names;
  for (const std::string& line : lines_of(first)) {
    if (in_second[line]-- > 0 && in_noise[line]-- <= 0) names.push_back(line);
  }
  // A time that was the same twice by chance differs from the empty listing's only in its digits.
  const auto without_digits = [](std::string line) {
    std::erase_if(line, [](char c) { return c >= '0' && c <= '9'; });
    return line;
  };
  const std::vector<std::string> noise_lines = lines_of(noise);
  if (names.size() + noise_lines.size() <= lines_of(first).size()) return names;
  for (const std::string& line : noise_lines) {
    if (in_noise[line] <= 0) continue;
    std::erase_if(names,
                  [&](const std::string& name) { return without_digits(name) == without_digits(line); });
  }
  return names;
}

}  // namespace

std::vector<std::string> list_benchmarks(const Invocation& invocation, const RunCommand& run) {
  const auto error = [&](const Listing& listing) {
    return listing_error(invocation, "Google Benchmark", listing.exit, listing.tail);
  };
  const auto says = [](const Listing& listing, std::string_view text) {
    return listing.errors.find(text) != std::string::npos;
  };

  // This one comes first, so that a program that ignores the flags runs only once.
  const Listing empty = run_listing(invocation, run, no_benchmark_flag);
  if (!says(empty, no_match)) throw error(empty);

  const Listing full = run_listing(invocation, run, "");
  if (says(full, no_match)) return {};
  if (says(full, "Could not compile benchmark")) {
    throw os::Error("the --benchmark_filter is not a POSIX extended regular expression. The program said:\n" +
                    full.tail);
  }
  // As in the empty listing, `main` may fail after the list is out: each case will show that failure.
  if (full.exit.signal != 0 || (full.exit.code != 0 && full.exit.code != empty.exit.code)) throw error(full);
  if (const auto names = inserted_lines(empty.output, full.output)) return lines_of(*names);

  // The extra flag changes nothing but an echo of the command line.
  const Listing again = run_listing(invocation, run, "--benchmark_list_tests=true");
  std::vector<std::string> names = steady_lines(empty.output, full.output, again.output);
  const auto breaks = [](const Listing& listing) { return std::ranges::count(listing.output, '\n'); };
  if (std::ssize(names) < std::min(breaks(full), breaks(again)) - breaks(empty)) {
    throw os::Error(fmt::format(
        "cannot list the cases of {}: its own output changes from run to run and mixes with the names. "
        "Print that text to standard error, or use --framework command. The output ended:\n{}",
        invocation.program(), full.tail));
  }
  return names;
}

}  // namespace caseprof::suites
