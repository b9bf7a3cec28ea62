#include "results/result_folder.hpp"

#include <gtest/gtest.h>
#include <sys/wait.h>

#include <thread>

#include "os/error.hpp"
#include "os/files.hpp"
#include "os/proc.hpp"
#include "process/temporary_folder.hpp"
#include "results/renewal.hpp"

namespace caseprof::results {
namespace {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

class Folder : public testing::Test {
 protected:
  ResultFolder open() const { return ResultFolder::open_for_writing(root); }

  static StoredCase add(const ResultFolder& folder, const std::string& name,
                        const char* file = "output.log") {
    CaseDraft draft = folder.draft();
    os::write_file(draft.path() / file, name);
    return folder.commit(std::move(draft), {.id = {"", name}});
  }

  // The number of cases that a whole run of just these finds no longer listed.
  std::size_t finish_run_of(std::set<CaseId> cases) const {
    ResultFolder folder = open();
    folder.begin_run({});
    return remove_superseded(
        folder, {{{.program = "/t", .frameworks = {""}, .cases = std::move(cases), .is_whole = true}}});
  }

  static void put(const fs::path& path, std::string_view text) {
    fs::create_directories(path.parent_path());
    os::write_file(path, text);
  }

  static Names listing(const fs::path& folder) {
    std::set<std::string> names;
    for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename());
    return {names.begin(), names.end()};
  }

  template <typename Action>
  static testing::AssertionResult fails_with(std::string_view cause, Action action) {
    try {
      action();
    } catch (const os::Error& error) {
      return testing::AssertionResult(std::string_view(error.what()).find(cause) != std::string_view::npos)
             << error.what();
    }
    return testing::AssertionFailure() << "no error";
  }

  process::TemporaryFolder temporary;
  fs::path root = temporary.path() / "new" / "out";
  fs::path outside = temporary.path() / "outside";
};

TEST(TemporaryFolder, StartsNoCopyOfAProgramThatIsNotCaseprof) {
  const process::TemporaryFolder folder;
  EXPECT_TRUE(os::descendants_of(::getpid()).empty());
}

TEST_F(Folder, ReadsBackTheRunAndItsCases) {
  ResultFolder folder = open();
  folder.begin_run({{"./tests", "-v"}, {{"jobs", "2"}}});
  add(folder, "b");
  EXPECT_EQ(add(folder, "a").folder, "cases/a");
  const CaseDraft unfinished = folder.draft();

  const FolderContent content = open().read();
  EXPECT_EQ(content.run.command, (Names{"./tests", "-v"}));
  EXPECT_EQ(content.run.options.at("jobs"), "2");
  EXPECT_GT(content.context.cpus, 0);
  ASSERT_EQ(content.cases.size(), 2);
  EXPECT_EQ(content.cases[0].record.id.name, "a");
  EXPECT_EQ(content.problems, Names{});
}

TEST_F(Folder, ARerunReplacesTheWholeCase) {
  add(open(), "a", "old.svg");
  add(open(), "a", "new.svg");
  EXPECT_EQ(listing(root / "cases/a"), (Names{"case.json", "new.svg"}));
  EXPECT_EQ(listing(root / ".caseprof-drafts"), Names{});
}

TEST_F(Folder, ACaseNeverReplacesAnother) {
  ResultFolder folder = open();
  folder.begin_run({});
  add(folder, "LOAD");
  fs::rename(root / "cases/LOAD", root / "cases/load");  // as a file system that ignores case sees it
  add(folder, "load");
  EXPECT_EQ(add(folder, "load").folder.filename(), hashed_folder_name({"", "load"}));
  remove_superseded(
      folder,
      {{{.program = "/t", .frameworks = {""}, .cases = {{"", "LOAD"}, {"", "load"}}, .is_whole = true}}});
  EXPECT_EQ(folder.read().cases.size(), 2);
}

TEST_F(Folder, SectionsAppearWithTheirCase) {
  const ResultFolder folder = open();
  CaseDraft parent = folder.draft();
  ResultFolder::commit_section(parent.path(), folder.draft(), {.id = {"", "load"}, .runs = 1});
  ResultFolder::commit_section(parent.path(), folder.draft(), {.id = {"", "load"}, .runs = 2});
  EXPECT_TRUE(folder.read().cases.empty());
  EXPECT_EQ(folder.commit(std::move(parent), {.id = {"s", "a"}}).sections.size(), 1);
  const StoredCase section = folder.read().cases.at(0).sections.at(0);
  EXPECT_EQ(section.folder, "cases/s@a/sections/load");
  EXPECT_EQ(section.record.runs, 2);
}

TEST_F(Folder, RemovesOnlyItsOwnStaleCases) {
  const ResultFolder folder = open();
  for (const char* name : {"kept", "stale", "stale\xff"}) add(folder, name);
  fs::copy(root / "cases/stale", root / "cases/backup");
  put(root / "cases/notes/mine.txt", "mine");
  EXPECT_EQ(finish_run_of({{"", "kept"}}), 2);
  EXPECT_EQ(listing(root / "cases"), (Names{"backup", "kept", "notes"}));
}

TEST_F(Folder, NeverFollowsLinks) {
  const ResultFolder folder = open();
  add(folder, "linked");
  fs::rename(root / "cases/linked", outside);
  add(folder, "stale");
  for (const char* link :
       {"cases/linked", "cases/replaced", "cases/stale/link", ".caseprof-drafts/writer-x"}) {
    fs::create_directory_symlink(outside, root / link);
  }
  add(open(), "replaced");
  finish_run_of({});
  EXPECT_EQ(listing(outside), (Names{"case.json", "output.log"}));

  fs::remove_all(root / "cases");
  fs::create_directory_symlink(outside, root / "cases");
  EXPECT_TRUE(fails_with("not a folder", [&] { open(); }));
}

TEST_F(Folder, RefusesAForeignFolderAndLeavesItAlone) {
  for (const char* file : {"index.html", "run.json", ".hidden", "cases/a/case.json"}) {
    put(root / file, R"({"format": 1})");
    EXPECT_TRUE(fails_with("is not a caseprof result folder", [&] { open(); })) << file;
    EXPECT_EQ(listing(root).size(), 1);
    fs::remove_all(root);
  }
  put(root, "a file");
  EXPECT_TRUE(fails_with("cannot create the result folder", [&] { open(); }));
}

TEST_F(Folder, RefusesANewerFormat) {
  open();
  put(root / "run.json", R"({"format": 2, "versions": {"caseprof": "9"}, "command": 1})");
  EXPECT_TRUE(fails_with("have format 2", [&] { open(); }));
}

TEST_F(Folder, ACopyWithoutHiddenFilesIsStillOurs) {
  add(open(), "a");
  put(root / "index.html", "");
  fs::remove(root / ".caseprof-drafts");
  open().begin_run({});
  fs::remove(root / ".caseprof-drafts");
  EXPECT_EQ(open().read().cases.size(), 1);
}

TEST_F(Folder, ADamagedCaseIsReportedAndTheOthersAreRead) {
  const ResultFolder folder = open();
  add(folder, "a");
  put(root / "cases/b/case.json", "{");
  EXPECT_EQ(folder.read().cases.size(), 1);
  EXPECT_EQ(folder.read().problems, Names{"Cannot read cases/b/case.json: it is not a JSON object."});
}

TEST_F(Folder, SweepsTheDraftsOfDeadWritersOnly) {
  const CaseDraft live = open().draft();
  if (::fork() == 0) {
    const CaseDraft abandoned = open().draft();
    ::raise(SIGKILL);
  }
  ::wait(nullptr);
  EXPECT_EQ(listing(root / ".caseprof-drafts").size(), 2);
  open();
  EXPECT_EQ(listing(root / ".caseprof-drafts").size(), 1);
  EXPECT_TRUE(fs::exists(live.path()));
}

TEST_F(Folder, WritersMayStartTogether) {
  for (int round = 0; round < 10; ++round) {
    fs::remove_all(root);
    std::vector<std::thread> writers;
    for (const char* name : {"a", "b", "c", "d"}) {
      writers.emplace_back([this, name] {
        ResultFolder folder = open();
        folder.begin_run({});
        add(folder, name);
        add(folder, "shared");
      });
    }
    for (std::thread& writer : writers) writer.join();
    ASSERT_EQ(listing(root / "cases"), (Names{"a", "b", "c", "d", "shared"}));
  }
}

TEST_F(Folder, AFullDiskIsNamedAndTheEarlierResultStays) {
  const ResultFolder folder = open();
  add(folder, "a");
  CaseDraft draft = folder.draft();
  fs::create_symlink("/dev/full", draft.path() / "case.json");
  EXPECT_TRUE(fails_with("No space left", [&] { folder.commit(std::move(draft), {.id = {"", "a"}}); }));
  EXPECT_EQ(os::read_file(root / "cases/a/output.log"), "a");
}

}  // namespace
}  // namespace caseprof::results
