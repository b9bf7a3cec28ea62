#include "cli/toml_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <cstdlib>

#include "os/error.hpp"
#include "os/guarded_paths.hpp"
#include "os/read_to_end.hpp"
#include "os/users.hpp"

namespace caseprof::cli {
namespace {

namespace fs = std::filesystem;

constexpr off_t largest_config_file = off_t{1} << 20;
constexpr const char* config_variable = "CASEPROF_CONFIG";

// One that somebody left in a shared folder above, such as /tmp, is no part of this project.
bool is_stray(const fs::path& path) {
  std::error_code ignored;
  const bool is_sticky =
      (fs::status(path.parent_path(), ignored).permissions() & fs::perms::sticky_bit) != fs::perms::none;
  return is_sticky && os::locate(path, os::Access::read, os::LastLink::kept).planted_by();
}

std::optional<fs::path> find_config_file() {
  std::error_code ignored;
  const fs::path start = fs::current_path(ignored);
  for (fs::path folder = start; folder.has_relative_path() || folder == start;
       folder = folder.parent_path()) {
    fs::path path = folder / "caseprof.toml";
    if (::access(path.c_str(), F_OK) == 0 && (folder == start || !is_stray(path))) return path;
    if (!folder.has_relative_path()) break;
  }
  return std::nullopt;
}

// How another user could have chosen what the file says; empty if none could.
std::string foreign_hold_on(const os::Location& location, const os::Descriptor& file) {
  struct stat status {};
  struct stat folder {};
  if (::fstat(file.get(), &status) != 0 || ::fstat(location.folder.get(), &folder) != 0)
    return "cannot be examined";
  if (!os::is_trusted(status.st_uid)) return "belongs to " + os::describe_user(status.st_uid);
  if (location.led_by) return "is a link that belongs to " + os::describe_user(*location.led_by);
  if (os::author_of(file) == os::anybody) return "can be written by anybody";
  if ((status.st_mode & S_IWGRP) != 0 && !os::is_trusted_group(status.st_gid, status.st_uid))
    return fmt::format("can be written by the members of group {}", status.st_gid);
  if (status.st_nlink > 1 && (!os::is_trusted(folder.st_uid) || (folder.st_mode & S_IWOTH) != 0))
    return "is a hard link in a folder where another user can write";
  return "";
}

// Ignoring a file that cannot be trusted would drop its budgets, and pass a run that they fail.
std::string read_config_text(const fs::path& path, bool is_named) {
  const os::Location location = os::locate(path, os::Access::read);
  const os::Descriptor file = location.open(O_RDONLY | O_NONBLOCK);
  struct stat status {};
  if (!file || ::fstat(file.get(), &status) != 0) throw os::system_error("cannot read " + path.string());
  if (const std::string hold = is_named ? "" : foreign_hold_on(location, file); !hold.empty()) {
    throw os::Error(fmt::format(
        "cannot use {0}: it {1}, and its settings can run commands and write files as you. If you "
        "trust it, set {2}={0}; to do without it, set {2}=/dev/null.",
        path.string(), hold, config_variable));
  }
  if (status.st_size > largest_config_file) {
    throw os::Error(fmt::format("cannot read {}: it has {} bytes, and the limit is 1 MiB.", path.string(),
                                status.st_size));
  }
  if (path == "/dev/null") return "";
  if (!S_ISREG(status.st_mode))
    throw os::Error(fmt::format("cannot read {}: it is not a regular file.", path.string()));
  auto text = os::read_to_end(file);
  if (!text) throw os::system_error("cannot read " + path.string());
  return std::move(*text);
}

toml::table parse_toml(const std::string& text, const fs::path& path) {
  try {
    return toml::parse(text, path.string());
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
  const char* named = std::getenv(config_variable);
  const bool is_named = named != nullptr && *named != '\0';
  const auto path = is_named ? fs::absolute(named) : find_config_file();
  if (!path) return std::nullopt;
  toml::table table = parse_toml(read_config_text(*path, is_named), *path);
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
