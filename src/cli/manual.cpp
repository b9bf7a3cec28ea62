#include "cli/manual.hpp"

#include <fmt/format.h>

#include "cli/values.hpp"

namespace caseprof::cli {
namespace {

constexpr std::string_view manual_description = R"roff(.SH DESCRIPTION
.B caseprof
profiles programs as they are, without a rebuild or frame pointers.
Given a GoogleTest, Google Benchmark, Catch2 or doctest program, or a CTest folder,
it runs each case by itself; any other command is one case.
Each case gets a flame graph and a pprof file, and
.I index.html
in the result folder leads to them all.
)roff";

constexpr std::string_view manual_ending = R"roff(.SH EXIT STATUS
.TP
.B 0
Every case passed or was skipped.
.TP
.B 1
A case failed, crashed or timed out, or
.B compare
found a regression.
.TP
.B 2
caseprof could not do what was asked.
.TP
.B 3
.B compare
or
.B bisect
proved nothing, but
.B \-\-fail\-on
is met.
.TP
.B 130
.B run
or
.B compare
was interrupted.
.SH ENVIRONMENT
.TP
.BI CASEPROF_ OPTION
Sets an option whose flag is not given, as
.B CASEPROF_MIN_TIME
does for
.BR \-\-min\-time .
.TP
.B CASEPROF_DEBUG_DIRS
Folders to search for separate debug files, separated by colons.
.SH FILES
.TP
.I caseprof.toml
The nearest one in the working folder or above it.
It sets options that have neither a flag nor a variable, by their long names, and holds the budgets.
.TP
.I caseprof\-out/
The default result folder.
.SH EXAMPLES
.TP
.B caseprof run \-k Sort \-\-min\-time 200ms ./my_tests
Some cases, each repeated until its profile is worth reading.
.TP
.B caseprof run \-p cpu,wall,heap build/
Where each CTest test works, waits and allocates.
.TP
.B caseprof attach 4242 \-\- ./load_generator
A running server, for as long as the load lasts.
.TP
.B caseprof compare old/my_bench new/my_bench
Which case got slower, and which function did it.
.SH SEE ALSO
.BR ctest (1),
.BR perf (1),
and a page for each topic in
.IR share/doc/caseprof/docs ,
under the prefix where caseprof is installed.
)roff";

// Words in backquotes become bold.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  bool is_bold = false;
  for (const char letter : text) {
    if (letter == '`') {
      is_bold = !is_bold;
      escaped += is_bold ? "\\fB" : "\\fR";
    } else if (letter == '\\') {
      escaped += "\\e";
    } else if (letter == '\'') {
      escaped += "\\(aq";
    } else if (letter == '-') {
      escaped += "\\-";
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

std::string option_paragraph(const OptionSpec& spec, std::span<const Command> commands) {
  std::vector<std::string> owners;
  for (const Command& command : commands) {
    if (command.has(spec)) owners.push_back(fmt::format("`{}`", command.name));
  }
  const std::string letter = spec.letter != 0 ? fmt::format("`-{}`, ", spec.letter) : "";
  const std::string value = spec.value_name.empty() ? "" : fmt::format(" \\fI{}\\fR", roff(spec.value_name));
  return fmt::format(".TP\n{}{}\n{}\n.br\n(for {})\n", roff(fmt::format("{}`--{}`", letter, spec.name)),
                     value, roff(spec.help()), roff(join(owners, ", ")));
}

}  // namespace

std::string manual_page(std::span<const Command> commands) {
  // Unjustified and unbroken, so that an option can be searched for and copied.
  std::string page = ".TH CASEPROF 1 \"\" \"caseprof " CASEPROF_VERSION "\" \"User Commands\"\n.nh\n.ad l\n";
  page += ".SH NAME\ncaseprof \\- a profiler for tests and benchmarks\n.SH SYNOPSIS\n";
  for (const Command& command : commands)
    page += roff(fmt::format("`caseprof {}` {}\n.br\n", command.name, command.usage));
  page += roff("`caseprof` `--help` | `--version` | `--manual` | `--completion` SHELL\n");
  page += manual_description;
  page += ".SH COMMANDS\n";
  for (const Command& command : commands)
    page += fmt::format(".TP\n.B {}\n{}.\n", command.name, roff(command.summary));
  page += ".SH OPTIONS\n";
  for (const OptionSpec& spec : option_specs()) page += option_paragraph(spec, commands);
  return page += manual_ending;
}

}  // namespace caseprof::cli
