#pragma once

#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "os/command.hpp"

namespace caseprof::suites {

// The user's command line, read for the framework's settings and extended with ours.
class Invocation {
 public:
  // The test program is `arguments[program]`; what precedes it is a launcher such as `env A=1`.
  Invocation(std::vector<std::string> arguments, std::size_t program);
  // A program as another runner would start it, which also names its suite.
  Invocation(os::Command command, std::string suite_name);

  const std::vector<std::string>& arguments() const { return arguments_; }
  const std::string& program() const { return arguments_[program_]; }
  // Those after the program.
  std::span<const std::string> own_arguments() const { return std::span(arguments_).subspan(program_ + 1); }
  std::string suite_name() const;
  // Whether another runner wrote it, and not a person.
  bool is_nested() const { return !suite_name_.empty(); }
  // Empty for the current one.
  const std::filesystem::path& directory() const { return directory_; }
  Invocation within(std::filesystem::path directory) const;

  // The variable as the program sees it, a launcher's `NAME=value` included.
  std::optional<std::string> variable(const std::string& name) const;
  // Keeps the variable from every command built afterwards.
  void hide_variable(const std::string& name);

  // The command with these `--name=value` flags at its end, in place of the user's of the same names.
  os::Command with_flags(const std::vector<std::string>& flags) const;
  // The command with these in place of all that follows the program.
  os::Command with_own_arguments(const std::vector<std::string>& arguments) const;
  Invocation replacing_own_arguments(const std::vector<std::string>& arguments) const;

 private:
  std::vector<std::string> arguments_;
  std::size_t program_;
  decltype(os::Command::environment) environment_;
  std::filesystem::path directory_;
  std::string suite_name_;
};

// A flag with its value, or a plain word.
struct Argument {
  std::string name;  // empty for a plain word
  std::string value;
  std::vector<std::string> words;  // as they were written

  bool is_any_of(std::initializer_list<std::string_view> names) const;
};

// For a program that takes `--name value` as well as `--name=value`. Everything after `--` is a plain word.
std::vector<Argument> split_arguments(std::span<const std::string> words,
                                      std::initializer_list<std::string_view> flags_with_value);

// The value of the last `--name=value` among the arguments; empty for a bare `--name`.
std::optional<std::string> last_flag(const std::vector<std::string>& arguments, std::string_view name);

}  // namespace caseprof::suites
