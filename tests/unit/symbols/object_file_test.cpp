#include <dlfcn.h>
#include <elf.h>
#include <sys/auxv.h>

#include <algorithm>
#include <cstring>
#include <random>
#include <thread>

#include "subjects.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::symbols {
namespace {

std::string build_name(const testing::TestParamInfo<std::string>& info) { return info.param; }

class EveryBuild : public testing::TestWithParam<std::string> {};
INSTANTIATE_TEST_SUITE_P(Symbols, EveryBuild,
                         testing::Values("gcc", "gcc_dwarf4", "gcc_lto", "gcc_split", "gcc_static", "clang",
                                         "clang_dwarf4", "clang_lto"),
                         build_name);

TEST_P(EveryBuild, GivesFunctionsLinesAndMapping) {
  const Subject subject(GetParam());
  const auto object = subject.open();
  subject.expect_whole_names(*object);
  EXPECT_EQ(functions_at(*object, subject["outer"].address), Functions{"shop::checkout(int)"});
  EXPECT_EQ(functions_at(*object, subject["clone"].address), Functions{"shop::cloned(int, int)"});
  EXPECT_EQ(object->address_of_mapping(subject["mapping"].line), subject["mapping"].address);
  EXPECT_EQ(object->address_of_mapping(1 << 30), std::nullopt);
  EXPECT_EQ(functions_at(*object, object->entry_point()), Functions{"_start"});
}

TEST(ObjectFile, InlinedLambdasAreNamedAsTheDemanglerWould) {
  for (const char* build : {"gcc", "gcc_dwarf4", "gcc_lto"}) {
    const Subject subject(build);
    const auto object = subject.open();
    EXPECT_EQ(functions_at(*object, subject["first_lambda"].address).back(),
              "shop::checkout(int)::{lambda(int)#1}::operator()(int) const");
    EXPECT_EQ(functions_at(*object, subject["second_lambda"].address).back(),
              "shop::checkout(int)::{lambda(char)#2}::operator()(char) const");
  }
}

TEST(ObjectFile, DiscardedFunctionsLendNeitherNameNorLine) {
  for (const char* build : {"gcc_collected", "clang_collected"}) {
    const Subject subject(build);
    const auto object = subject.open();
    ASSERT_EQ(object->address_of_symbol("_Z9discardedv"), std::nullopt);
    const std::vector<SourceFrame> frames = object->describe(subject["method"].address);
    ASSERT_EQ(frames.size(), 3U);
    EXPECT_EQ(frames[0].line, subject["outer"].line);
    EXPECT_TRUE(frames[2].line == subject["method"].line || frames[2].line == 0) << frames[2].line;
    EXPECT_EQ(object->describe(object->entry_point())[0].line, 0U);
    EXPECT_EQ(functions_at(*object, 16), Functions{""});
  }
}

TEST(ObjectFile, ASymbolEndsAtItsSize) {
  const auto object = open_object(Subject::original("gcc"));
  const std::uint64_t sized = object->address_of_symbol("__sized_alias").value();
  EXPECT_EQ(functions_at(*object, sized), Functions{"sized"});
  EXPECT_EQ(functions_at(*object, sized + 1), Functions{""});
}

TEST(ObjectFile, FindsOnlyDefinedSymbols) {
  const Subject subject("gcc");
  const auto object = subject.open();
  EXPECT_EQ(object->address_of_symbol("_ZN4shop8checkoutEi"),
            std::stoull(subject.shell("nm program | grep 'T _ZN4shop8checkoutEi$'"), nullptr, 16));
  EXPECT_EQ(object->address_of_symbol("printf"), std::nullopt);
  EXPECT_EQ(object->address_of_symbol(""), std::nullopt);
}

TEST(ObjectFile, PltStubsAreNamedAsObjdumpNamesThem) {
  for (const char* build : {"gcc", "gcc_ibt", "clang"}) {
    const Subject subject(build);
    const auto object = subject.open();
    std::istringstream lines(
        subject.shell("objdump -d program | grep -E '^[0-9a-f]+ <\\w+@plt>:' | tr -d '<>:'"));
    int stubs = 0;
    for (std::string address, name; lines >> address >> name; ++stubs) {
      EXPECT_EQ(functions_at(*object, std::stoull(address, nullptr, 16) + 5), Functions{name}) << build;
    }
    EXPECT_GE(stubs, 5);
  }
}

TEST(ObjectFile, StubsOfIndirectFunctionsInAStaticProgramAreNamed) {
  const auto path = Subject::original("gcc_static");
  const auto object = open_object(path);
  const Elf64_Shdr plt = *ElfFile::open(path)->section(".plt");
  Functions names;
  for (std::uint64_t at = 0; at < plt.sh_size; at += 8)
    names.push_back(functions_at(*object, plt.sh_addr + at)[0]);
  EXPECT_NE(std::find(names.begin(), names.end(), "strlen@plt"), names.end());
  EXPECT_EQ(object->address_of_symbol("strlen"), std::nullopt);
}

TEST(ObjectFile, LibcFunctionsGoByTheirPublicNames) {
  void* libc = ::dlopen("libc.so.6", RTLD_NOW);
  for (const char* name : {"malloc", "free", "write", "fopen", "pthread_mutex_lock", "pthread_cond_wait"}) {
    const void* function = ::dlsym(libc, name);
    Dl_info info;
    ASSERT_NE(::dladdr(function, &info), 0);
    const auto address =
        reinterpret_cast<std::uintptr_t>(function) - reinterpret_cast<std::uintptr_t>(info.dli_fbase);
    static const auto object = open_object(info.dli_fname);
    EXPECT_EQ(functions_at(*object, address)[0], name);
    EXPECT_EQ(object->address_of_symbol(name), address);
    EXPECT_EQ(object->naming_problem(), "");
  }
}

TEST(ObjectFile, NamesTheVdso) {
  const auto* start = reinterpret_cast<const std::byte*>(::getauxval(AT_SYSINFO_EHDR));
  if (start == nullptr) GTEST_SKIP() << "this kernel maps no vdso";
  const auto* header = reinterpret_cast<const Elf64_Ehdr*>(start);
  const auto vdso = ObjectFile::from_image(
      {start, start + header->e_shoff + header->e_shnum * sizeof(Elf64_Shdr)}, "[vdso]");
  EXPECT_EQ(functions_at(*vdso, vdso->address_of_symbol("__vdso_clock_gettime").value())[0], "clock_gettime");
  EXPECT_EQ(vdso->address_of_mapping(0), 0U);
  EXPECT_EQ(vdso->naming_problem(), "");
}

TEST(ObjectFile, InAnImageABodyIsNamedAfterTheFunctionThatJumpsToIt) {
  const Subject subject("gcc");
  os::write_file(subject.path("image.c"),
                 "static __attribute__((noinline)) int body(volatile int* x) { return *x + *x; }\n"
                 "int exported(int* x) { return body(x); }\n");
  const std::string symbol =
      subject.shell("gcc -O2 -shared image.c -o image; nm image | grep body; strip image");
  const std::string bytes = os::read_file(subject.path("image"));
  const auto image = std::as_bytes(std::span(bytes));
  const auto object = ObjectFile::from_image({image.begin(), image.end()}, "image");
  EXPECT_EQ(functions_at(*object, std::stoull(symbol, nullptr, 16) + 2), Functions{"exported"});
}

TEST(ObjectFile, FindsUnwindTablesWithoutSectionHeaders) {
  for (const char* build : {"gcc", "clang"}) {
    const Subject subject(build);
    std::string bytes = os::read_file(subject.path());
    std::memset(&bytes[offsetof(Elf64_Ehdr, e_shoff)], 0, sizeof(Elf64_Off));
    os::write_file(subject.path("bare"), bytes);
    const auto whole = subject.open();
    const auto bare = open_object(subject.path("bare"));
    EXPECT_EQ(bare->build_id(), whole->build_id());
    EXPECT_EQ(bare->section(".eh_frame_hdr").bytes, whole->section(".eh_frame_hdr").bytes);
    SectionContent frames = whole->section(".eh_frame");
    frames.bytes.resize(frames.bytes.size() - 4);  // the terminator
    EXPECT_EQ(bare->section(".eh_frame").address, frames.address);
    EXPECT_EQ(bare->section(".eh_frame").bytes, frames.bytes);
    EXPECT_TRUE(bare->section(".text").bytes.empty());
  }
}

TEST(ObjectFile, RefusesWhatIsNotAnElfFile) {
  EXPECT_EQ(open_object(SUBJECT_SOURCE), nullptr);
  EXPECT_EQ(open_object(SUBJECT_FOLDER), nullptr);
  EXPECT_EQ(ObjectFile::from_image({}, "empty"), nullptr);
}

TEST(ObjectFile, ThreadsGetTheSameAnswer) {
  const Subject subject("gcc");
  const auto object = subject.open();
  std::vector<SourceFrame> other;
  std::thread thread([&] { other = object->describe(subject["method"].address); });
  const std::vector<SourceFrame> own = object->describe(subject["method"].address);
  thread.join();
  EXPECT_NE(own.back().line, 0U);
  EXPECT_EQ(std::tie(own.back().function, own.back().line),
            std::tie(other.back().function, other.back().line));
}

TEST(ChangedFile, AReplacedFileKeepsItsNames) {
  const Subject subject("gcc");
  const auto object = subject.open();
  subject.shell("echo other >new; mv new program");
  subject.expect_whole_names(*object);
}

TEST(ChangedFile, NamesReadBeforeARewriteStay) {
  const Subject subject("gcc");
  const auto object = subject.open();
  object->load_names();
  subject.shell(": >program");
  subject.expect_whole_names(*object);
}

TEST(ChangedFile, ARewrittenFileLendsNoNames) {
  for (const char* rewrite : {": >program", "cat other >program",
                              "truncate -r program other; touch -r program other; cp -p other program"}) {
    const Subject subject("gcc");
    std::filesystem::copy_file(Subject::original("gcc_ibt"), subject.path("other"));
    const auto object = subject.open();
    subject.shell(rewrite);
    EXPECT_EQ(functions_at(*object, subject["method"].address), Functions{""}) << rewrite;
    EXPECT_TRUE(problem_mentions(*object, "changed before its names were read"));
    EXPECT_TRUE(object->section(".eh_frame").bytes.empty());
  }
}

TEST(DamagedFile, ATruncatedFileSaysSoAndStillUnwinds) {
  const Subject subject("gcc");
  subject.shell("truncate -s -100 program");
  const auto object = subject.open();
  EXPECT_EQ(functions_at(*object, subject["method"].address), Functions{""});
  EXPECT_TRUE(problem_mentions(*object, "damaged"));
  EXPECT_FALSE(object->section(".eh_frame").bytes.empty());
}

TEST(DamagedFile, BadDebugInformationLeavesTheSymbols) {
  for (const char* section : {".debug_info", ".debug_abbrev", ".debug_line"}) {
    const Subject subject("gcc");
    subject.shell(std::string("echo nonsense >junk; objcopy --update-section ") + section + "=junk program");
    const auto object = subject.open();
    EXPECT_EQ(functions_at(*object, subject["method"].address)[0], "shop::checkout(int)");
    EXPECT_TRUE(problem_mentions(*object, "damaged")) << section;
  }
}

TEST(DamagedFile, RandomDamageCostsOnlyNames) {
  std::mt19937 random(1);
  for (const char* build : {"gcc", "gcc_dwarf4", "clang"}) {
    const Subject subject(build);
    const std::string whole = os::read_file(subject.path());
    const ElfFile elf = ElfFile::open(subject.path()).value();
    std::vector<Elf64_Shdr> parts = {
        {.sh_offset = 0, .sh_size = 1024},
        {.sh_offset = elf.header().e_shoff, .sh_size = elf.size() - elf.header().e_shoff}};
    for (const char* name :
         {".debug_info", ".debug_abbrev", ".debug_line", ".symtab", ".rela.plt", ".eh_frame_hdr"}) {
      parts.push_back(*elf.section(name));
    }
    for (std::size_t round = 0; round < 400; ++round) {
      const auto bytes = std::as_bytes(std::span(whole));
      std::vector<std::byte> image(bytes.begin(), bytes.end());
      const Elf64_Shdr& part = parts[round % parts.size()];
      for (auto n = random() % 16 + 1; n > 0; --n) {
        image[part.sh_offset + random() % part.sh_size] = static_cast<std::byte>(random());
      }
      const auto object = ObjectFile::from_image(std::move(image), "damaged");
      if (!object) continue;
      EXPECT_LE(object->section(".eh_frame").bytes.size(), whole.size());
      for (const char* label : {"method", "first_lambda", "second_lambda", "clone"}) {
        EXPECT_FALSE(object->describe(subject[label].address).empty());
      }
    }
  }
}

}  // namespace
}  // namespace caseprof::symbols
