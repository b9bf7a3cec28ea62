#include "suites/invocation.hpp"

#include <algorithm>
#include <cstdlib>
#include <utility>

namespace caseprof::suites {
namespace {

std::string_view name_in(std::string_view setting) { return setting.substr(0, setting.find('=')); }

}  // namespace

Invocation::Invocation(std::vector<std::string> arguments, std::size_t program)
    : arguments_(std::move(arguments)), program_(program) {}

Invocation::Invocation(os::Command command, std::string suite_name)
    : arguments_(std::move(command.arguments)),
      program_(0),
      environment_(std::move(command.environment)),
      directory_(std::move(command.directory)),
      suite_name_(std::move(suite_name)) {}

std::string Invocation::suite_name() const {
  return is_nested() ? suite_name_ : std::filesystem::path(program()).filename().string();
}

Invocation Invocation::within(std::filesystem::path directory) const {
  Invocation moved = *this;
  moved.directory_ = std::move(directory);
  return moved;
}

std::optional<std::string> Invocation::variable(const std::string& name) const {
  for (std::size_t i = program_; i-- > 0;) {
    if (arguments_[i].starts_with(name + "=")) return arguments_[i].substr(name.size() + 1);
  }
  if (const auto own = environment_.find(name); own != environment_.end()) return own->second;
  const char* value = std::getenv(name.c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

void Invocation::hide_variable(const std::string& name) {
  for (std::size_t i = program_; i-- > 0;) {
    if (!arguments_[i].starts_with(name + "=")) continue;
    arguments_.erase(arguments_.begin() + static_cast<std::ptrdiff_t>(i));
    --program_;
  }
  if (variable(name)) environment_[name] = std::nullopt;
}

os::Command Invocation::with_flags(const std::vector<std::string>& flags) const {
  os::Command command{arguments_, environment_, directory_};
  for (const std::string& flag : flags) {
    std::erase_if(command.arguments, [&](const std::string& own) { return name_in(own) == name_in(flag); });
    command.arguments.push_back(flag);
  }
  return command;
}

os::Command Invocation::with_own_arguments(const std::vector<std::string>& arguments) const {
  return replacing_own_arguments(arguments).with_flags({});
}

Invocation Invocation::replacing_own_arguments(const std::vector<std::string>& arguments) const {
  Invocation replaced = *this;
  replaced.arguments_.resize(program_ + 1);
  replaced.arguments_.insert(replaced.arguments_.end(), arguments.begin(), arguments.end());
  return replaced;
}

bool Argument::is_any_of(std::initializer_list<std::string_view> names) const {
  return std::ranges::count(names, name) > 0;
}

std::vector<Argument> split_arguments(std::span<const std::string> words,
                                      std::initializer_list<std::string_view> flags_with_value) {
  std::vector<Argument> arguments;
  bool has_flags = true;
  for (std::size_t index = 0; index < words.size(); ++index) {
    const std::string& word = words[index];
    if (!has_flags || !word.starts_with('-')) {
      arguments.push_back({.value = word, .words = {word}});
      continue;
    }
    has_flags = word != "--";
    Argument& flag = arguments.emplace_back(Argument{.name = std::string(name_in(word)), .words = {word}});
    if (flag.name != word) {
      flag.value = word.substr(flag.name.size() + 1);
    } else if (flag.is_any_of(flags_with_value) && index + 1 < words.size()) {
      flag.words.push_back(flag.value = words[++index]);
    }
  }
  return arguments;
}

std::optional<std::string> last_flag(const std::vector<std::string>& arguments, std::string_view name) {
  std::optional<std::string> value;
  for (const std::string& argument : arguments) {
    if (name_in(argument) == name) value = argument == name ? "" : argument.substr(name.size() + 1);
  }
  return value;
}

}  // namespace caseprof::suites
