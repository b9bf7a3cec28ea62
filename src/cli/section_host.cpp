#include "cli/section_host.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/values.hpp"
#include "os/error.hpp"
#include "profilers/registry.hpp"
#include "report/index_page.hpp"

namespace caseprof::cli {
namespace {

Settings settings_in_code(const std::vector<std::string>& assignments) {
  Settings settings;
  for (const std::string& assignment : assignments) {
    const std::size_t equals = assignment.find('=');
    const std::string name = assignment.substr(0, equals);
    const auto spec = std::ranges::find(option_specs(), name, &OptionSpec::name);
    if (spec == option_specs().end() || (spec->scope & for_section) == 0) {
      throw os::Error(
          fmt::format("cannot profile a section with the {}.", unknown_option_text(name, "", for_section)));
    }
    if (equals == std::string::npos)
      throw os::Error(fmt::format("a section's option {0} has no value. Write {0}=VALUE.", name));
    settings[name].origin = "a section's option " + name;
    settings[name].place = Place::code;
    settings[name].values.push_back(assignment.substr(equals + 1));
  }
  return settings;
}

// No option, since it only changes the default of `rerun`.
constexpr std::string_view adds_up = "adds-up=true";

sections::SectionOptions configure_section(Settings configured, std::vector<std::string> assignments) {
  const bool adds_up_by_default = std::erase(assignments, adds_up) > 0;
  const auto without_code = read_options<SectionOptions>(configured, for_section);
  const bool is_traced_anyway = any_has(without_code.profilers, &profilers::Traits::traces_kernel);
  const bool is_turned_off = without_code.enable == false;
  Settings settings = settings_in_code(assignments);
  const bool names_output = settings.contains("output");
  const bool chooses_tracing = !is_traced_anyway || settings.contains("tracepoint") ||
                               settings.contains("buffer-size") || settings.contains("machine-wide");
  settings.merge(configured);
  const auto usual =
      profilers::profiler_names([](const profilers::ProfilerKind& kind) { return kind.usual_in.sections; });
  settings.try_emplace("profile", Setting{"the default", {join(usual, ",")}});
  const auto options = read_options<SectionOptions>(settings, for_section);

  sections::SectionOptions section{static_cast<const sections::Conduct&>(options),
                                   static_cast<const capture::Choice&>(options)};
  section.output = options.output;
  section.output_is_named_in_code = names_output;
  section.tracing_is_chosen_in_code = chooses_tracing;
  section.is_added_up = adds_up_by_default && !settings.contains("rerun");
  if (section.is_added_up) section.rerun = sections::Rerun::merge;
  if (is_turned_off) section.enable = false;  // whoever runs the program has the last word on that
  return section;
}

}  // namespace

sections::SectionHost section_host(std::function<Settings()> configuration) {
  auto configure = [read = std::move(configuration), configured = std::optional<Settings>()](
                       const std::vector<std::string>& assignments) mutable {
    if (!configured) configured = read();
    return configure_section(*configured, assignments);
  };
  return {std::move(configure), report::write_index};
}

}  // namespace caseprof::cli
