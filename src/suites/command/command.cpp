// Any other program: one case, started exactly as the user gave it.

#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

class CommandSuite final : public Suite {
 public:
  explicit CommandSuite(Invocation invocation) : invocation_(std::move(invocation)) {}

  std::string_view framework() const override { return "command"; }
  bool is_plain_command() const override { return true; }
  bool reads_input() const override { return true; }

  std::vector<Case> list(const RunCommand&) override {
    return number_cases(invocation_.suite_name(), {invocation_.suite_name()});
  }
  os::Command command_for(const Case& selected, const Attempt&) const override {
    return rerun_command(selected);
  }
  os::Command rerun_command(const Case&) const override { return {.arguments = invocation_.arguments()}; }
  Verdict judge(const Case&, const Attempt&, os::Exit exit) const override { return verdict_of(exit); }

 private:
  Invocation invocation_;
};

}  // namespace

extern const Framework command_framework{
    .name = "command", .open = open_as<CommandSuite>, .takes_any_program = true};

}  // namespace caseprof::suites
