#include "cli/convert_command.hpp"

#include <fmt/format.h>

#include "cli/profile_input.hpp"
#include "cli/values.hpp"
#include "formats/writers.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "report/phrases.hpp"
#include "report/profile_page.hpp"
#include "report/terminal.hpp"

namespace caseprof::cli {
namespace {

formats::Writer writer_for(const std::string& file) {
  std::vector<formats::Writer> writers(formats::writers().begin(), formats::writers().end());
  writers.push_back({"html", ".html", false, true, report::profile_page, false, true});
  std::vector<std::string> extensions;
  for (const formats::Writer& writer : writers) {
    if (file.ends_with(writer.extension) || (file == "-" && writer.is_for_pipes)) return writer;
    extensions.emplace_back(writer.extension);
  }
  throw os::Error(fmt::format("cannot tell a format from the name {}. End it with one of {}.", file,
                              join(extensions, ", ")));
}

}  // namespace

int convert_command(const Settings& settings, const CommandLine& line) {
  const auto options = read_options<ConvertOptions>(settings, for_convert);
  const std::vector<std::string> paths = line.all_operands();
  // The variable and caseprof.toml name a result folder, so only the flag will do.
  if (!line.flags.contains("output") || paths.size() > 1 || (paths.empty() && ::isatty(STDIN_FILENO) != 0))
    throw os::Error(
        "convert takes one input and one output, as in `caseprof convert stacks.folded -o graph.svg`.");
  const std::string file = options.output;
  const formats::Writer writer = writer_for(file);
  const auto [profile, title, caveats] =
      load_profile_input(paths.empty() ? "-" : paths.front(), InputChoice(options),
                         writer.holds_negative_values ? Differences::kept : Differences::split);

  const report::Terminal errors(STDERR_FILENO);
  if (caveats) {
    for (const std::string& caveat : *caveats) errors.warn(caveat);
  } else if (!writer.holds_notes) {
    // The first only tells how it was measured.
    for (std::size_t place = 1; place < profile.notes.size(); ++place)
      errors.hint("This format leaves out the input's note: " + profile.notes[place]);
  }
  if (const std::string others = report::other_metrics_of(profile);
      !writer.holds_every_metric && !others.empty() && !options.metric) {
    errors.warn(
        fmt::format("This format holds one metric, so it has {} and leaves out {}. Choose with --metric.",
                    profile.metrics()[profile.default_metric].name, others));
  }
  const std::string bytes = writer.write(profile, title);
  if (file == "-") {
    report::Terminal(STDOUT_FILENO).write_whole(bytes);
  } else {
    os::write_file_atomically(file, bytes);
  }
  return all_passed;
}

}  // namespace caseprof::cli
