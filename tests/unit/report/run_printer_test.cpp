#include "report/run_printer.hpp"

#include <pty.h>

#include <array>
#include <csignal>

#include "examples.hpp"
#include "os/files.hpp"
#include "process/temporary_folder.hpp"

namespace caseprof::report {
namespace {

class Printer : public testing::Test {
 protected:
  void SetUp() override {
    ::unsetenv("NO_COLOR");
    ::setenv("TERM", "xterm", 1);
  }

  void print_run(const std::vector<results::CaseRecord>& records, int descriptor) const {
    RunPrinter printer(root, 5, descriptor, errors.get());
    for (const results::CaseRecord& record : records) {
      printer.case_started(record.id);
      printer.case_finished({".", record});
    }
    printer.finish("out/index.html");
  }

  std::string in_a_file(const std::vector<results::CaseRecord>& records) const {
    print_run(records, os::create_file(root / "stdout").get());
    return os::read_file(root / "stdout");
  }

  std::string on_a_terminal(const std::vector<results::CaseRecord>& records, unsigned short columns) const {
    std::array<int, 2> ends{};
    const winsize size{24, columns};
    EXPECT_EQ(::openpty(&ends[0], &ends[1], nullptr, nullptr, &size), 0);
    const os::Descriptor screen(ends[0]);
    print_run(records, os::Descriptor(ends[1]).get());
    std::string text;
    for (char byte = 0; ::read(screen.get(), &byte, 1) == 1;) text += byte;
    return text;
  }

  process::TemporaryFolder temporary;
  std::filesystem::path root = temporary.path();
  os::Descriptor errors = os::create_file(root / "stderr");
};

TEST_F(Printer, GivesALinePerCaseThenTotalsThenThePage) {
  results::CaseRecord record = profiled_case("BM_Find");
  record.benchmark = {{.real_time_ns = 50}, {.aggregate = "median", .real_time_ns = 42}};
  const std::string text = in_a_file({record});
  EXPECT_TRUE(text.starts_with("passed   12.3 ms  BM_Find  42.0 ns/iter  62.5% codec::Table::lookup\n"))
      << text;
  EXPECT_TRUE(text.ends_with(": 1 passed, 4 not run\nOpen out/index.html\n")) << text;
}

TEST_F(Printer, ExplainsAFailureWithoutPassingOnControlCharacters) {
  std::string log = "first line\n";
  for (int line = 0; line < 30; ++line) log += "filler\n";
  os::write_file(root / "output.log", log + "\x1b[0;31mred\x1b[m\tend\x1b[2J\a\r\n");
  const std::string text = in_a_file(
      {{.id = {"", "a\x1b"}, .status = results::Status::crashed, .reason = "SIGSEGV", .rerun = "./t a"}});
  EXPECT_TRUE(contains(text, "a\\x1b\n    SIGSEGV\n"));
  EXPECT_TRUE(contains(text, "| red    end\\x1b[2J\\x07\n    Rerun: ./t a\n"));
  EXPECT_FALSE(contains(text, "first line"));
  EXPECT_FALSE(contains(text, "\x1b"));
}

TEST_F(Printer, PrintsASharedWarningOnce) {
  std::vector<results::CaseRecord> records;
  for (const char* name : {"a", "b", "c", "d"}) {
    records.push_back(profiled_case(name));
    records.back().profiles[0].notices = {notice(results::NoticeCode::few_samples, "Too few samples."),
                                          notice(results::NoticeCause::full_buffers, {.amount = 5})};
  }
  records[1].notices = {notice(results::NoticeCode::other, "Left a process behind.")};
  EXPECT_FALSE(contains(in_a_file(records), "warning"));
  const std::string text = os::read_file(root / "stderr");
  EXPECT_TRUE(text.starts_with("warning: 4 cases (a, b, c and 1 more): 20 samples were lost")) << text;
  EXPECT_TRUE(text.ends_with(".\nwarning: b: Left a process behind.\nhint: 4 cases: Too few samples.\n"))
      << text;
}

TEST_F(Printer, RewritesProgressAndFitsTheTerminal) {
  const std::string text = on_a_terminal({profiled_case("a")}, 50);
  EXPECT_TRUE(text.starts_with("\r\x1b[K[0/5] a\r\x1b[K\x1b[32mpassed")) << text;
  EXPECT_TRUE(contains(text, "mcodec::Table::lookup\x1b"));
}

TEST_F(Printer, UsesNoCodesWhereTheyAreUnwanted) {
  ::setenv("NO_COLOR", "1", 1);
  EXPECT_FALSE(contains(on_a_terminal({profiled_case("a")}, 80), "\x1b"));
  ::unsetenv("NO_COLOR");
  ::setenv("TERM", "dumb", 1);
  EXPECT_FALSE(contains(on_a_terminal({profiled_case("a")}, 80), "\x1b"));
}

TEST_F(Printer, GoesOnAfterThePipeCloses) {
  std::array<int, 2> ends{};
  ASSERT_EQ(::pipe(ends.data()), 0);
  ::close(ends[0]);
  const auto previous = std::signal(SIGPIPE, SIG_IGN);
  print_run({{.id = {"", "a"}, .notices = {notice(results::NoticeCode::other, "Still told.")}}},
            os::Descriptor(ends[1]).get());
  std::signal(SIGPIPE, previous);
  EXPECT_EQ(os::read_file(root / "stderr"), "warning: a: Still told.\n");
}

}  // namespace
}  // namespace caseprof::report
