#include "report/index_page.hpp"

#include <sys/stat.h>

#include "examples.hpp"
#include "os/files.hpp"
#include "process/temporary_folder.hpp"
#include "report/page.hpp"
#include "report/page_json.hpp"

namespace caseprof::report {
namespace {

class IndexPage : public testing::Test {
 protected:
  std::string page() const { return os::read_file(write_index(folder)); }

  PageJson data(const std::string& id = "report") const {
    const std::string html = page();
    const std::size_t start = html.find('>', html.find("id=\"" + id + '"')) + 1;
    return PageJson::parse(html.substr(start, html.find('<', start) - start));
  }

  process::TemporaryFolder temporary;
  results::ResultFolder folder = results::ResultFolder::open_for_writing(temporary.path());
};

TEST_F(IndexPage, HoldsWhatTheCaseFoldersHold) {
  folder.begin_run({{"./bench", "two words"}});
  results::CaseRecord record = profiled_case("BM_Find/8");
  record.benchmark.push_back({.iterations = 1500, .real_time_ns = 42, .counters = {{"hits", 7}}});
  results::CaseDraft draft = folder.draft();
  os::write_file(draft.path() / "a #1?.log", "");
  results::ResultFolder::commit_section(draft.path(), folder.draft(), profiled_case("inner"));
  folder.commit(std::move(draft), record);
  std::filesystem::create_directory(folder.path() / "cases/damaged");

  const std::string report = data().dump();
  for (const char* part :
       {"./bench 'two words'", R"("status":"passed")", R"("wall":12300000)", R"("cpu":10000000)",
        R"("share":0.625)", R"({"lost":3,"samples":200,"truncated":5})", R"("real":42)",
        R"("iterations":1500)", R"("name":"hits","unit":"count","value":7)",
        "cases/suite@BM_Find+8/sections/suite@inner", "Cannot read cases/damaged/case.json"}) {
    EXPECT_TRUE(contains(report, part)) << part;
  }
  EXPECT_EQ(data("part-0")[0]["files"][0]["url"], "cases/suite@BM_Find+8/a%20%231%3F.log");
}

TEST_F(IndexPage, PutsFailuresFirstAndNumbersInOrder) {
  for (const char* name : {"a/10", "a/9"}) folder.commit(folder.draft(), profiled_case(name));
  folder.commit(folder.draft(), {.id = {"suite", "z"}, .status = results::Status::timeout, .rerun = "./t z"});
  const PageJson cases = data()["cases"];
  EXPECT_EQ(cases[0]["rerun"], "./t z");
  EXPECT_EQ(cases[1]["name"], "a/9");
  EXPECT_EQ(cases[2]["name"], "a/10");
}

TEST_F(IndexPage, MarksCasesOlderThanTheRun) {
  results::CaseRecord old = profiled_case("old");
  old.finished = "2020-01-02T03:04:05.678901Z";
  folder.commit(folder.draft(), old);
  EXPECT_FALSE(data()["cases"][0].contains("earlier"));
  folder.begin_run({{"./t"}});
  folder.commit(folder.draft(), profiled_case("new"));
  EXPECT_FALSE(data()["cases"][0].contains("earlier"));
  EXPECT_EQ(data()["cases"][1]["earlier"], "2020-01-02T03:04:05Z");
}

TEST_F(IndexPage, EveryTextStaysText) {
  const std::string text = "\"><img src=x>\x1b\xff";
  folder.begin_run({{text}});
  results::CaseRecord record{
      .id = {text, text}, .status = results::Status::failed, .reason = text, .rerun = text};
  record.benchmark.push_back({.name = text, .aggregate = text, .label = text, .counters = {{text, 1}}});
  record.profiles.assign(2, {text,
                             text,
                             text,
                             1,
                             text,
                             1,
                             results::Sampling{text},
                             {text},
                             {notice(results::NoticeCode::other, text)}});
  record.notices = {notice(results::NoticeCode::few_samples, text)};
  results::CaseDraft draft = folder.draft();
  os::write_file(draft.path() / text, "");
  os::write_file(draft.path() / results::output_file, text);
  folder.commit(std::move(draft), record);
  EXPECT_EQ(data()["cases"][0]["name"], "\"><img src=x>\x1b\uFFFD");
  for (const char* part : {"<img", "\x1b", "\xff"}) EXPECT_FALSE(contains(page(), part));
}

TEST_F(IndexPage, ReadsNoLinkOrPipe) {
  results::CaseRecord record = profiled_case("a");
  record.profiles.front().files = {"cpu.pb.gz"};
  results::CaseDraft draft = folder.draft();
  std::filesystem::create_symlink("case.json", draft.path() / results::output_file);
  ASSERT_EQ(::mkfifo((draft.path() / "cpu.pb.gz").c_str(), 0600), 0);
  folder.commit(std::move(draft), record);
  const PageJson detail = data("part-0")[0];
  EXPECT_FALSE(detail.contains("output"));
  EXPECT_TRUE(contains(detail["profiles"][0].dump(), "Cannot read cpu.pb.gz"));
}

}  // namespace
}  // namespace caseprof::report
