#include "suites/invocation.hpp"

#include <cstdlib>
#include <utility>

namespace caseprof::suites {
namespace {

std::string_view name_in(std::string_view setting) { return setting.substr(0, setting.find('=')); }

}  // namespace

Invocation::Invocation(std::vector<std::string> arguments, std::size_t program)
    : arguments_(std::move(arguments)), program_(program) {}

std::string Invocation::suite_name() const { return std::filesystem::path(program()).filename(); }

std::optional<std::string> Invocation::variable(const std::string& name) const {
  for (std::size_t i = program_; i-- > 0;) {
    if (arguments_[i].starts_with(name + "=")) return arguments_[i].substr(name.size() + 1);
  }
  const char* value = std::getenv(name.c_str());
  return value ? std::optional<std::string>(value) : std::nullopt;
}

void Invocation::hide_variable(const std::string& name) {
  for (std::size_t i = program_; i-- > 0;) {
    if (!arguments_[i].starts_with(name + "=")) continue;
    arguments_.erase(arguments_.begin() + static_cast<std::ptrdiff_t>(i));
    --program_;
  }
  if (std::getenv(name.c_str())) hidden_variables_.push_back(name);
}

os::Command Invocation::with_flags(const std::vector<std::string>& flags) const {
  os::Command command{.arguments = arguments_};
  for (const std::string& flag : flags) {
    std::erase_if(command.arguments, [&](const std::string& own) { return name_in(own) == name_in(flag); });
    command.arguments.push_back(flag);
  }
  for (const std::string& name : hidden_variables_) command.environment[name] = std::nullopt;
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

std::optional<std::string> last_flag(const std::vector<std::string>& arguments, std::string_view name) {
  std::optional<std::string> value;
  for (const std::string& argument : arguments) {
    if (name_in(argument) == name) value = argument == name ? "" : argument.substr(name.size() + 1);
  }
  return value;
}

}  // namespace caseprof::suites
