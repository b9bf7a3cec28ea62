// A framework whose programs print their cases without an argument, and run the one that they are given.

#include <iterator>
#include <sstream>

#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

class LinesSuite final : public Suite {
 public:
  explicit LinesSuite(Invocation invocation) : invocation_(std::move(invocation)) {}

  std::string_view framework() const override { return "lines"; }
  std::vector<Case> list(const RunCommand& run) override {
    const process::TemporaryFolder scratch;
    run(invocation_.with_flags({}), scratch.path() / "list");
    std::istringstream list(os::read_file(scratch.path() / "list"));
    return number_cases(invocation_.suite_name(), {std::istream_iterator<std::string>(list), {}});
  }
  os::Command command_for(const Case& selected, const Attempt&) const override {
    return rerun_command(selected);
  }
  os::Command rerun_command(const Case& selected) const override {
    return invocation_.with_flags({selected.id.name});
  }
  Verdict judge(const Case&, const Attempt&, os::Exit exit) const override { return verdict_of(exit); }

 private:
  Invocation invocation_;
};

}  // namespace

extern const Framework lines_framework{.name = "lines", .open = open_as<LinesSuite>};

}  // namespace caseprof::suites
