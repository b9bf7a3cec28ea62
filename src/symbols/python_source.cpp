#include "symbols/python_source.hpp"

#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>

namespace caseprof::symbols {
namespace {

std::vector<std::string> find_definitions(std::istream& source) {
  struct Scope {
    std::size_t indentation;
    std::string prefix;
  };
  std::vector<std::string> names;
  std::vector<Scope> scopes;
  for (std::string line; std::getline(source, line);) {
    const std::size_t indentation = line.find_first_not_of(" \t\r");
    if (indentation == std::string::npos || line[indentation] == '#' || line[indentation] == ')') continue;
    while (!scopes.empty() && scopes.back().indentation >= indentation) scopes.pop_back();
    for (const std::string_view keyword : {"def ", "async def ", "class "}) {
      if (line.compare(indentation, keyword.size(), keyword) != 0) continue;
      const std::string_view rest = std::string_view(line).substr(indentation + keyword.size());
      const std::string name = (scopes.empty() ? "" : scopes.back().prefix) +
                               std::string(rest.substr(0, rest.find_first_of(" ([:")));
      const bool is_function = keyword != "class ";
      if (is_function) names.push_back(name);
      scopes.push_back({indentation, name + (is_function ? ".<locals>." : ".")});
    }
  }
  return names;
}

}  // namespace

const std::vector<std::string>& python_functions_in(const std::string& path) {
  static std::mutex mutex;
  static std::map<std::string, std::vector<std::string>> known;
  const std::scoped_lock lock(mutex);
  const auto [entry, is_new] = known.try_emplace(path);
  std::error_code ignored;
  if (is_new && path.ends_with(".py") && std::filesystem::is_regular_file(path, ignored)) {
    std::ifstream source(path);
    entry->second = find_definitions(source);
  }
  return entry->second;
}

}  // namespace caseprof::symbols
