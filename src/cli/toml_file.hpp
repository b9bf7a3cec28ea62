#pragma once

#include <toml++/toml.h>

#include <filesystem>
#include <optional>
#include <string>

namespace caseprof::cli {

struct TomlFile {
  std::filesystem::path path;
  toml::table table;

  // "caseprof.toml, line 3".
  std::string place_of(const toml::source_region& region) const;
};

// The file that CASEPROF_CONFIG names, else the nearest caseprof.toml, if there is one. Throws if another
// user could have written that.
std::optional<TomlFile> load_toml_file();

// A single value as it would be typed after a flag.
std::string text_of(const toml::node& node, const std::string& origin);

}  // namespace caseprof::cli
