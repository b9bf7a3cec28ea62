#include "runner/program_identity.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <sstream>

#include "os/command.hpp"
#include "os/error.hpp"
#include "os/program_file.hpp"

namespace caseprof::runner {
namespace {

bool is_program_or_script(const std::filesystem::path& file) {
  constexpr std::array script_extensions{".py", ".sh", ".js", ".mjs", ".rb", ".pl", ".lua", ".php", ".jar"};
  std::error_code ignored;
  return std::filesystem::is_regular_file(file, ignored) &&
         (std::ranges::count(script_extensions, file.extension().string()) > 0 ||
          os::starts_like_program(file));
}

std::string real_path(const std::filesystem::path& path) {
  std::error_code is_gone;
  const std::filesystem::path real = std::filesystem::canonical(path, is_gone);
  return is_gone ? std::filesystem::absolute(path) : real;
}

std::string path_of_first(const std::string& word) {
  try {
    return real_path(os::find_executable(word));
  } catch (const os::Error&) {
    return real_path(word);  // a build folder
  }
}

}  // namespace

std::string program_of(const std::vector<std::string>& command, const std::string& suite) {
  // A launcher in front of the program that the suite is named after makes no difference.
  auto word = std::ranges::find(command, suite,
                                [](const std::filesystem::path& each) { return each.filename().string(); });
  if (word == command.end() || std::filesystem::is_directory(path_of_first(command.front())))
    word = command.begin();
  std::string program = path_of_first(*word);
  for (++word; word != command.end(); ++word) {
    if (*std::prev(word) == "-o") continue;  // what a compiler makes is there only the second time
    if (is_program_or_script(*word)) {
      program += ' ' + real_path(*word);
      continue;
    }
    std::istringstream shell_line(*word);
    for (std::string part; shell_line >> part;) {
      if (is_program_or_script(part)) program += ' ' + real_path(part);
    }
  }
  return program;
}

}  // namespace caseprof::runner
