#include "subjects.hpp"

namespace caseprof::symbols {
namespace {

const std::string split_off = "objcopy --only-keep-debug program program.debug; strip program; ";
const std::string link_to_it = "objcopy --add-gnu-debuglink=program.debug program; ";

std::string move_to_build_id_folder(const Subject& subject, const std::string& folder) {
  const std::string id = subject.open()->build_id();
  const std::string place = folder + "/.build-id/" + id.substr(0, 2);
  return "mkdir -p " + place + "; mv program.debug " + place + "/" + id.substr(2) + ".debug";
}

TEST(DebugFiles, AStrippedFileIsNoProblem) {
  const Subject subject("gcc");
  subject.shell(split_off + link_to_it + "rm program.debug");
  const auto object = subject.open();
  EXPECT_EQ(functions_at(*object, subject["method"].address), Functions{""});
  EXPECT_EQ(object->naming_problem(), "");
}

TEST(DebugFiles, CompressedSectionsAreRead) {
  for (const std::string method : {"zlib", "zlib-gnu", "zstd"}) {
    const Subject subject("gcc");
    const auto size = std::filesystem::file_size(subject.path());
    subject.shell("objcopy --compress-debug-sections=" + method + " program");
    ASSERT_LT(std::filesystem::file_size(subject.path()), size);
    subject.expect_whole_names(*subject.open());
  }
}

TEST(DebugFiles, ALinkIsFollowedAndVerified) {
  // The first is verified by its build id, the second by its CRC.
  for (const char* build : {"gcc", "gcc_dwarf4"}) {
    const Subject subject(build);
    subject.shell(split_off + link_to_it);
    subject.expect_whole_names(*subject.open());
    subject.shell("mkdir .debug; mv program.debug .debug");
    subject.expect_whole_names(*subject.open());

    os::write_file(subject.path(".debug/program.debug"), os::read_file(Subject::original("gcc_ibt")));
    const auto object = subject.open();
    EXPECT_EQ(functions_at(*object, subject["method"].address), Functions{""});
    EXPECT_TRUE(problem_mentions(*object, "does not match"));
  }
}

TEST(DebugFiles, BuildIdFoldersComeFromTheVariable) {
  const Subject subject("clang");
  subject.shell(split_off + move_to_build_id_folder(subject, "store"));
  ::setenv("CASEPROF_DEBUG_DIRS", ("/absent::" + subject.path("store").string()).c_str(), 1);
  subject.expect_whole_names(*subject.open());
  ::unsetenv("CASEPROF_DEBUG_DIRS");
}

TEST(DebugFiles, ADebianPackageWithADwzFileIsReadUnderTheProcessesRoot) {
  const Subject subject("gcc");
  subject.shell(split_off +
                "mkdir -p usr/lib/debug/.dwz; cp program.debug twin.debug; "
                "dwz -m usr/lib/debug/.dwz/shared -M /usr/lib/debug/.dwz/shared program.debug twin.debug; "
                "objcopy --compress-debug-sections program.debug; " +
                move_to_build_id_folder(subject, "usr/lib/debug"));
  const auto open = [&] {
    return ObjectFile::open(os::Descriptor(::open(subject.path().c_str(), O_RDONLY)), "/program",
                            subject.path(""));
  };
  subject.expect_whole_names(*open());

  subject.shell("rm usr/lib/debug/.dwz/shared");
  const auto object = open();
  EXPECT_EQ(functions_at(*object, subject["method"].address)[0], "shop::checkout(int)");
  EXPECT_TRUE(problem_mentions(*object, ".dwz/shared, which is missing"));
}

TEST(DebugFiles, ASplitFileThatIsTruncatedCostsOnlyWhatWasNotYetRead) {
  const Subject subject("gcc");
  os::write_file(subject.path("split.c"), "int one(void) { return 1; }\nint main(void) { return 0; }\n");
  subject.shell("gcc -g -gsplit-dwarf -c split.c; gcc split.o -o program");
  const auto object = subject.open();
  EXPECT_EQ(object->describe(object->address_of_symbol("one").value())[0].line, 1U);
  subject.shell(": >split.dwo");
  EXPECT_EQ(object->describe(object->address_of_symbol("main").value())[0].line, 2U);
  const auto later = subject.open();
  EXPECT_EQ(functions_at(*later, later->address_of_symbol("main").value()), Functions{"main"});
  EXPECT_TRUE(problem_mentions(*later, "split.dwo"));
}

}  // namespace
}  // namespace caseprof::symbols
