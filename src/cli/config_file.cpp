#include "cli/config_file.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/budget_config.hpp"
#include "cli/toml_file.hpp"
#include "cli/values.hpp"
#include "os/error.hpp"

namespace caseprof::cli {

Settings read_config_file() {
  const auto file = load_toml_file();
  if (!file) return {};
  Settings settings;
  for (const auto& [key, node] : file->table) {
    if (key.str() == budget_key) continue;
    const std::string place = file->place_of(key.source());
    std::string name(key.str());
    std::ranges::replace(name, '_', '-');
    const auto spec = std::ranges::find(option_specs(), name, &OptionSpec::name);
    if (spec == option_specs().end()) {
      throw os::Error(fmt::format("{}: {}. The keys are the long option names, at the top level.", place,
                                  unknown_option_text(key.str(), "", ~0U)));
    }
    Setting setting{fmt::format("{} in {},", key.str(), place)};
    if (const auto* list = node.as_array(); list != nullptr && spec->value_name == "LIST") {
      std::vector<std::string> items;
      for (const toml::node& item : *list) items.push_back(text_of(item, setting.origin));
      setting.values = {join(items, ",")};
    } else if (list != nullptr && (spec->value_name == several_paths || spec->value_name == one_per_line)) {
      for (const toml::node& item : *list) setting.values.push_back(text_of(item, setting.origin));
    } else {
      setting.values = {text_of(node, setting.origin)};
    }
    for (std::string& value : setting.values) {
      if (value.empty()) continue;
      if (spec->value_name == "DIR") value = std::filesystem::proximate(file->path.parent_path() / value);
      // A link keeps its own name, which is the suite's.
      if (spec->value_name == several_paths) value = file->path.parent_path() / value;
    }
    if (!settings.emplace(name, setting).second)
      throw os::Error(fmt::format("{}: {} is set twice. Keep one.", place, name));
  }
  return settings;
}

}  // namespace caseprof::cli
