#include <gtest/gtest.h>

#include "symbols/kernel_symbols.hpp"
#include "symbols/perf_map.hpp"
#include "text/demangle.hpp"
#include "text/short_names.hpp"

namespace caseprof::symbols {
namespace {

TEST(Demangle, ClonesShareTheirFunctionsName) {
  for (const std::string suffix : {"", ".cold", ".cold.1", ".isra.0", ".constprop.0.isra.0.cold", ".part.12",
                                   ".llvm.123456789", ".lto_priv.0", "@@LIB_1.0", "@LIB_1.0"}) {
    EXPECT_EQ(text::readable_name("_ZN1a1bEi" + suffix), "a::b(int)");
    EXPECT_EQ(text::readable_name("parse" + suffix), "parse");
  }
}

TEST(Demangle, OtherNamesStayAsTheyAre) {
  for (const char* name :
       {"f", "main._omp_fn.0", "runtime.main", "main.init.0", "_Znonsense", "cold", ".cold", ""}) {
    EXPECT_EQ(text::readable_name(name), name);
  }
}

TEST(Demangle, KnowsWhatClangWritesForCpp20) {
  EXPECT_EQ(text::readable_name("_Z11constrainedITkSt8integraliEvT_"), "void constrained<int>(int)");
  // The rest depends on whether the system's demangler, which comes first, knows `requires`.
  EXPECT_TRUE(
      text::readable_name("_Z8requiredIiQsr3stdE8integralIT_EEvS0_").starts_with("void required<int>("));
  EXPECT_EQ(text::readable_name("_Z6sfinaeIiTnNSt9enable_ifIX13is_integral_vIT_EEiE4typeELi0EEvS1_"),
            "void sfinae<int, 0>(int)");
  EXPECT_EQ(text::readable_name("_Z1fITk1C1AI1BIiEEEvT_"), "void f<A<B<int> > >(A<B<int> >)");
}

TEST(Demangle, RustNamesLoseTheirHashes) {
  const std::pair<const char*, const char*> examples[] = {
      {"_ZN1m4main17h0123456789abcdefE.llvm.77", "m::main"},
      {"_ZN1m4main28_$u7b$$u7b$closure$u7d$$u7d$17h0123456789abcdefE.5", "m::main::{{closure}}"},
      {"_ZN40_$LT$m..A$LT$T$GT$$u20$as$u20$m..Run$GT$3run17h0123456789abcdefE", "<m::A<T> as m::Run>::run"},
      {"_RINvCs1234_1m6crunchmEB2_.llvm.9", "m::crunch::<u32>"},
      {"m::drop$LT$$RF$str$GT$::h0123456789abcdef", "m::drop<&str>"},
      {"std[0123456789abcdef]::rt::lang_start::<[u8]>", "std::rt::lang_start::<[u8]>"},
      {"Table::hash::h0123", "Table::hash::h0123"},
      {"_Reserved.cold", "_Reserved.cold"},
      {"_ZN1a1bEi@plt", "a::b(int)@plt"}};
  for (const auto& [given, readable] : examples) EXPECT_EQ(text::readable_imported_name(given), readable);
}

TEST(ShortNames, KeepWhatTellsAFunctionOfRustOrGo) {
  const std::pair<const char*, const char*> examples[] = {
      {"m::crunch::<u32>", "m::crunch"},
      {"<m::Table<fn() -> u8> as core::ops::Index<usize>>::index", "m::Table::index"},
      {"<&T as core::fmt::Display>::fmt", "core::fmt::Display::fmt"},
      {"<m::Table<(u8, u8)>>::get::<[u8; 4]>", "m::Table::get"},
      {"core::slice::<impl [T]>::sort", "core::slice::sort"},
      {"m::main::{{closure}}", "m::main::{{closure}}"},
      {"main.(*Table).Get", "main.(*Table).Get"},
      {"a::f(int) or void b::g<int>(int)", "a::f or b::g"}};
  for (const auto& [name, bare] : examples) {
    const std::vector<std::string> spellings = text::spellings_of(name);
    EXPECT_EQ(spellings[text::index_of_bare(spellings)], bare);
  }
}

TEST(KernelSymbols, AFunctionReachesToTheNextSymbol) {
  const KernelSymbols kernel(
      "ffffffff81000000 T _stext\n"
      "ffffffff81000000 T startup\n"
      "ffffffff81000100 t read_page.isra.0\n"
      "ffffffff81000200 T _etext\n"
      "ffffffff81000300 D jiffies\n"
      "nonsense\n"
      "ffffffffc0002000 t late\t[ext4]\n"
      "ffffffffc0001000 t early\t[ext4]");
  EXPECT_EQ(kernel.name_of(0xffffffff80ffffff), "");
  EXPECT_EQ(kernel.name_of(0xffffffff810000ff), "startup");
  EXPECT_EQ(kernel.name_of(0xffffffff81000100), "read_page");
  EXPECT_EQ(kernel.name_of(0xffffffff81000210), "");
  EXPECT_EQ(kernel.name_of(0xffffffff81000300), "");
  EXPECT_EQ(kernel.name_of(0xffffffffc0001010), "early");
  EXPECT_EQ(kernel.name_of(0xffffffffc0002010), "late");
  EXPECT_EQ(kernel.name_of(0xffffffffd0000000), "");
}

TEST(KernelSymbols, HiddenAddressesNameNothing) {
  const KernelSymbols kernel("0000000000000000 T startup\n0000000000000000 t read_page\n");
  EXPECT_EQ(kernel.name_of(0), "");
  EXPECT_EQ(kernel.name_of(0xffffffff81000000), "");
}

TEST(PerfMap, ReadsWhatCompilersWrite) {
  const PerfMap map(
      "1000 10 JS:*sort app.js:3\r\n"
      "not a line\n\n"
      "0x2000  0X10\tvoid Main.run()\n"
      "ffffffffffffff00 200 wraps\n"
      "3000 10 half-writ");
  EXPECT_EQ(map.name_of(0xfff), "");
  EXPECT_EQ(map.name_of(0x100f), "JS:*sort app.js:3");
  EXPECT_EQ(map.name_of(0x1010), "");
  EXPECT_EQ(map.name_of(0x2000), "void Main.run()");
  EXPECT_EQ(map.name_of(0x3000), "");
  EXPECT_EQ(map.name_of(0xffffffffffffff10), "");
}

TEST(PerfMap, TheLastLineCountsWhereLinesOverlap) {
  const PerfMap map("100 100 old\n140 10 inside\n180 8 covered\n170 20 cover\nf0 20 across\n");
  EXPECT_EQ(map.name_of(0x10f), "across");
  EXPECT_EQ(map.name_of(0x110), "old");
  EXPECT_EQ(map.name_of(0x140), "inside");
  EXPECT_EQ(map.name_of(0x150), "old");
  EXPECT_EQ(map.name_of(0x180), "cover");
  EXPECT_EQ(map.name_of(0x1ff), "old");
}

}  // namespace
}  // namespace caseprof::symbols
