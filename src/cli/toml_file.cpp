#include "cli/toml_file.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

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

std::string TomlFile::place_of(const toml::source_region& region) const {
  return fmt::format("{}, line {}", path.string(), region.begin.line);
}

std::optional<TomlFile> load_toml_file() {
  const auto path = find_config_file();
  if (!path) return std::nullopt;
  toml::table table = parse_toml(*path);
  return TomlFile{*path, std::move(table)};
}

std::string text_of(const toml::node& node, const std::string& origin) {
  if (const auto* text = node.as_string()) return text->get();
  if (const auto* flag = node.as_boolean()) return flag->get() ? "true" : "false";
  if (const auto* number = node.as_integer()) return std::to_string(number->get());
  if (const auto* number = node.as_floating_point()) return fmt::format("{}", number->get());
  throw os::Error(origin + " must be a string, a number, true or false.");
}

}  // namespace caseprof::cli
