#include "cli/config_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>
#include <toml++/toml.h>

#include <algorithm>

#include "cli/values.hpp"
#include "os/error.hpp"
#include "os/files.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

constexpr off_t largest_config_file = off_t{1} << 20;

std::optional<fs::path> find_config_file() {
  std::error_code ignored;
  const fs::path start = fs::current_path(ignored);
  for (fs::path folder = start; folder.has_relative_path() || folder == start;
       folder = folder.parent_path()) {
    const fs::path path = folder / "caseprof.toml";
    struct stat file {};
    // Above the current folder, another user's file, in /tmp say, must not steer this user's run.
    if (::stat(path.c_str(), &file) == 0 &&
        (folder == start || file.st_uid == ::geteuid() || file.st_uid == 0)) {
      if (file.st_size <= largest_config_file) return path;
      throw os::Error(fmt::format("cannot read {}: it has {} bytes, and the limit is 1 MiB.", path.string(),
                                  file.st_size));
    }
    if (!folder.has_relative_path()) break;
  }
  return std::nullopt;
}

std::string text_of(const toml::node& node, const std::string& origin) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  throw os::Error(origin + " must be a string, a number, true or false.");
}

toml::table parse_toml(const fs::path& path) {
  try {
    return toml::parse(os::read_file(path), path.string());
  } catch (const toml::parse_error& error) {
    throw os::Error(fmt::format(
        "cannot read {}, line {}: {}. It must be TOML in UTF-8, with lines like timeout = \"30s\".",
        path.string(), error.source().begin.line, error.description()));
  }
}

}  // namespace

Settings read_config_file() {
  const auto path = find_config_file();
  if (!path) return {};
  Settings settings;
  for (const auto& [key, node] : parse_toml(*path)) {
    const std::string place = fmt::format("{}, line {}", path->string(), key.source().begin.line);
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
      if (spec->value_name == "DIR") value = fs::proximate(path->parent_path() / value);
      // A link keeps its own name, which is the suite's.
      if (spec->value_name == several_paths) value = path->parent_path() / value;
    }
    if (!settings.emplace(name, setting).second)
      throw os::Error(fmt::format("{}: {} is set twice. Keep one.", place, name));
  }
  return settings;
}

}  // namespace caseprof::cli
