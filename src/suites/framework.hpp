#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "os/error.hpp"
#include "suites/executable.hpp"
#include "suites/frames.hpp"
#include "suites/invocation.hpp"
#include "suites/suite.hpp"

// What each framework provides to general code, and what the frameworks share.
namespace caseprof::suites {

// How sure it is that a framework runs the program. A program may link several.
enum class Evidence : std::uint8_t { none, linked, likely, certain };

struct Framework;

// A program that holds both tests and benchmarks.
struct Mixture {
  const Framework* tests = nullptr;
  bool lists_tests = true;
  bool lists_benchmarks = true;
  bool is_mainly_tests = true;  // which framework's error to show if neither gives a list
};

// All that general code knows of a framework.
struct Framework {
  std::string_view name;
  Evidence (*detect)(const Executable&) = nullptr;  // null if no program shows it
  std::unique_ptr<Suite> (*open)(Invocation) = nullptr;
  // For a framework whose tests may share a program with benchmarks: the settings that run none of them.
  Invocation (*without_tests)(const Invocation&, const RunCommand&) = nullptr;
  // For one whose benchmarks may. Each process runs one case of one framework, and none of the other.
  std::unique_ptr<Suite> (*open_mixed)(Invocation, Mixture) = nullptr;
  // For one whose "program" is a build folder.
  bool (*owns_folder)(const std::filesystem::path&) = nullptr;
  // For one that is known by its command's words: the index of the last one that names it.
  std::optional<std::size_t> (*find_in_command)(const std::vector<std::string>&, bool is_chosen) = nullptr;
  bool takes_any_program = false;
  std::vector<FrameworkFrames> frames;
};

template <typename Kind>
std::unique_ptr<Suite> open_as(Invocation invocation) {  // NOLINT(performance-unnecessary-value-param)
  return std::make_unique<Kind>(std::move(invocation));
}

// Those that CMakeLists.txt names.
std::span<const std::reference_wrapper<const Framework>> frameworks();

// Whether `main` comes from a shared library whose name starts with one of these.
bool takes_main_from(const Executable& executable, std::initializer_list<std::string_view> libraries);

// One case for each name, with repeated names numbered.
std::vector<Case> number_cases(const std::string& suite, const std::vector<std::string>& names);
std::unordered_map<std::string, int> count_names(const std::vector<std::string>& names);

// `crashed` for a signal, `failed` for a status other than zero, else `passed`.
Verdict verdict_of(os::Exit exit);
Verdict failure(std::string reason);
// For a process whose report is missing or cannot be read.
Verdict verdict_without_report(const Attempt& attempt, os::Exit exit);
Verdict verdict_for_other_case(const std::string& name);
Verdict verdict_for_missing_case();
// For a program whose `main` keeps the framework's report from caseprof. `blind_spot` is what that hides.
Verdict verdict_by_exit_status(os::Exit exit, std::string_view blind_spot);

// For a reason. The whole message is in the case's output.
std::string one_line(const std::string& message);

// For a framework that cannot print while it reports to a file. The text starts on a line of its own.
void append_to_output(const std::filesystem::path& output_file, std::string_view text);

// The lines whose insertion into `noise` gives `listed`, if there are such.
std::optional<std::string> inserted_lines(const std::string& noise, const std::string& listed);

// The end of a listing's output, for an error message.
std::string output_tail(const std::filesystem::path& output_file);
// For a program that was asked for its cases and gave none.
class NoListing : public os::Error {
 public:
  using os::Error::Error;
};
NoListing listing_error(const Invocation& invocation, std::string_view title, os::Exit exit,
                        const std::string& output);
os::Error own_listing_error(std::string_view flag);
std::string unwritten_report_warning(const std::string& report);

}  // namespace caseprof::suites
