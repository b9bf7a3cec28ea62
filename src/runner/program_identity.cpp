#include "runner/program_identity.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <iterator>
#include <set>
#include <sstream>

#include "os/command.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/program_file.hpp"
#include "symbols/elf_file.hpp"
#include "symbols/python_builtins.hpp"
#include "text/safe_text.hpp"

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

bool is_in_search_path(const std::string& word) {
  try {
    return word.find('/') == std::string::npos && !os::find_executable(word).empty();
  } catch (const os::Error&) {
    return false;
  }
}

// The word itself, or else those of the shell line that it may be.
std::vector<std::string> paths_in(const std::string& word) {
  std::error_code ignored;
  if (std::filesystem::exists(word, ignored)) return {word};
  std::istringstream line(word);
  return {std::istream_iterator<std::string>(line), {}};
}

}  // namespace

std::string program_of(const std::vector<std::string>& command, const std::string& suite) {
  // A launcher in front of the program that the suite is named after makes no difference.
  auto word = std::ranges::find(command, suite,
                                [](const std::filesystem::path& each) { return each.filename().string(); });
  if (word == command.end() || std::filesystem::is_directory(path_of_first(command.front())))
    word = command.begin();
  std::string program = path_of_first(*word);
  // Until the user's own file is found, the words are a tool's, and may say where or what that is.
  bool is_tools = word->find('/') == std::string::npos || std::filesystem::is_directory(program) ||
                  word->find("/bin/") != std::string::npos;
  for (++word; word != command.end(); ++word) {
    const std::string& option = *std::prev(word);
    if (option == "-o") continue;  // what a compiler makes is there only the second time
    if (is_tools && (option == "-m" || option == "-C" || option == "--build-config")) {
      program += ' ' + option + ' ' + *word;
      continue;
    }
    if (is_tools && is_in_search_path(*word)) program += ' ' + path_of_first(*word);
    for (const std::string& part : paths_in(*word)) {
      const bool is_program = is_program_or_script(part);
      std::error_code ignored;
      if (is_program || (is_tools && std::filesystem::is_directory(part, ignored)))
        program += ' ' + real_path(part);
      is_tools = is_tools && !is_program;
    }
  }
  return program;
}

std::string scripts_in(const os::Command& command) {
  std::string hashes;
  for (const std::string& argument : command.arguments) {
    const std::filesystem::path file = command.directory / argument;
    if (is_program_or_script(file) && !symbols::ElfFile::open(file))
      hashes += std::to_string(text::stable_hash(os::try_read_file(file).value_or("")));
  }
  return hashes;
}

std::string code_identity(const std::vector<std::shared_ptr<const symbols::ObjectFile>>& files,
                          const std::string& scripts) {
  std::set<std::string> identities;
  for (const auto& file : files) {
    if (symbols::is_python_interpreter(file->path())) return "";
    if (file->path().starts_with('/')) identities.insert(file->identity());
  }
  if (identities.empty()) return "";
  return fmt::format("{:016x}", text::stable_hash(fmt::format("{} {}", fmt::join(identities, " "), scripts)));
}

}  // namespace caseprof::runner
