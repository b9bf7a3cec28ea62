#include "report/index_page.hpp"

#include "examples.hpp"
#include "os/files.hpp"

namespace caseprof::report {
namespace {

class IndexPage : public testing::Test {
 protected:
  std::string page() const { return os::read_file(write_index(folder)); }

  os::TemporaryFolder temporary;
  results::ResultFolder folder = results::ResultFolder::open_for_writing(temporary.path());
};

TEST_F(IndexPage, ShowsWhatTheCaseFoldersHold) {
  folder.write_run({{"./bench", "two words"}});
  results::CaseRecord record = profiled_case("BM_Find/8");
  record.benchmark.push_back({.iterations = 1500, .real_time_ns = 42, .counters = {{"hits", 7}}});
  results::CaseDraft draft = folder.draft();
  os::write_file(draft.path() / "cpu.svg", "");
  os::write_file(draft.path() / "a #1?.log", "");
  results::ResultFolder::commit_section(draft.path(), folder.draft(), profiled_case("inner"));
  folder.commit(std::move(draft), record);
  std::filesystem::create_directory(folder.path() / "cases/damaged");

  const std::string html = page();
  for (const char* part :
       {"./bench 'two words'", ">1 passed<", "12.3 ms", "10.0 ms", "62.5%", "3 lost", "2.5% truncated",
        "42.0 ns", "1,500 iterations", "hits <b>7", R"(href="cases/suite@BM_Find%2B8/cpu.svg">BM_Find/8<)",
        "/a%20%231%3F.log", "sections/suite@inner/case.json", "Cannot read cases/damaged/case.json"}) {
    EXPECT_TRUE(contains(html, part)) << part;
  }
}

TEST_F(IndexPage, PutsFailuresFirstAndNumbersInOrder) {
  for (const char* name : {"a/10", "a/9"}) folder.commit(folder.draft(), profiled_case(name));
  folder.commit(folder.draft(), {.id = {"suite", "z"}, .status = results::Status::timeout, .rerun = "./t z"});
  const std::string html = page();
  EXPECT_LT(html.find("<code>./t z</code>"), html.find(">a/9"));
  EXPECT_LT(html.find(">a/9"), html.find(">a/10"));
}

TEST_F(IndexPage, MarksCasesOlderThanTheRun) {
  results::CaseRecord old = profiled_case("old");
  old.finished = "2020-01-02T03:04:05.678901Z";
  folder.commit(folder.draft(), old);
  EXPECT_FALSE(contains(page(), "earlier run"));
  folder.write_run({{"./t"}});
  folder.commit(folder.draft(), profiled_case("new"));
  EXPECT_TRUE(contains(page(), ">1 from before this run<"));
  EXPECT_TRUE(contains(page(), ">earlier run 2020-01-02T03:04:05Z<"));
}

TEST_F(IndexPage, EveryTextStaysText) {
  const std::string text = "\"><img src=x>\x1b\xff";
  folder.write_run({{text}});
  results::CaseRecord record{
      .id = {text, text}, .status = results::Status::failed, .reason = text, .rerun = text};
  record.benchmark.push_back({.name = text, .aggregate = text, .label = text, .counters = {{text, 1}}});
  record.profiles.assign(2, {text, text, text, 1, text, 1, results::Sampling{text}, {text}, {text}});
  results::CaseDraft draft = folder.draft();
  os::write_file(draft.path() / text, "");
  folder.commit(std::move(draft), record);
  const std::string html = page();
  EXPECT_TRUE(contains(html, "&quot;&gt;&lt;img src=x&gt;\\x1b\uFFFD"));
  for (const char* part : {"<img", "\x1b", "\xff"}) EXPECT_FALSE(contains(html, part));
}

}  // namespace
}  // namespace caseprof::report
