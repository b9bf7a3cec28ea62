#include "formats/readers.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <map>
#include <random>

#include "formats/folded.hpp"
#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/pprof.hpp"
#include "unpacked.hpp"

namespace caseprof::formats {
namespace {

using testing::HasSubstr;
// Names from the entry point down, with " | " between them, to the value.
using Stacks = std::map<std::string, std::int64_t>;

Imported import(std::string_view bytes) { return read_any_format(source_of(bytes)); }

Stacks stacks_in(const profile::Profile& data, std::size_t metric = 0) {
  Stacks stacks;
  for (std::size_t index = 0; index < data.samples().size(); ++index) {
    std::string names;
    for (const profile::FrameId frame : data.frames_of(data.samples()[index].stack))
      names += (names.empty() ? "" : " | ") + data[data[frame].function].name;
    if (data.values(index)[metric] != 0) stacks[names] += data.values(index)[metric];
  }
  return stacks;
}

Stacks cleanly_read(std::string_view bytes) {
  const Imported imported = import(bytes);
  EXPECT_THAT(imported.complaints, testing::IsEmpty());
  return stacks_in(imported.profile);
}

std::string why_refused(std::string_view bytes) {
  try {
    import(bytes);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "it was read";
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  for (std::size_t at = 0; (at = text.find(from, at)) != std::string::npos; at += to.size())
    text.replace(at, from.size(), to);
  return text;
}

std::vector<std::string> as_people_save_it(const std::string& clean) {
  return {clean,
          replaced(clean, "\n", "\r\n"),
          replaced(clean, "\n", "\r"),
          replaced(clean, "\n", " \t\n"),
          replaced(clean, "\n", "\n\n"),
          replaced(clean, "\n", "\n# a note 5\n"),
          replaced(clean, "\t", "    "),
          "\xef\xbb\xbf" + clean,
          clean.substr(0, clean.find_last_not_of('\n') + 1),
          gzip(clean),
          gzip(clean.substr(0, 9)) + gzip(clean.substr(9))};
}

TEST(Folded, ReadsTheSameHoweverItWasSaved) {
  const std::string clean =
      "main;run(int, char**);sort 3\nworker 1;wait\t2\n main; run(int, char**) ;;sort; 4.0 # slow\n";
  for (const std::string& text : as_people_save_it(clean))
    EXPECT_EQ(cleanly_read(text), (Stacks{{"main | run(int, char**) | sort", 7}, {"worker 1 | wait", 2}}))
        << text;
}

TEST(Folded, ASemicolonWithinBracketsIsPartOfTheName) {
  EXPECT_EQ(cleanly_read("a;<[u8; 4] as Hash>::hash;put(LKey;LValue;)V;b 1\na;cut(in;b "
                         "2\na;operator<;operator> 3\na;cut(in;side) 4\n"),
            (Stacks{{"a | <[u8; 4] as Hash>::hash | put(LKey;LValue;)V | b", 1},
                    {"a | cut(in | b", 2},
                    {"a | operator< | operator>", 3},
                    {"a | cut(in;side)", 4}}));
}

TEST(Folded, KeepsDecimals) {
  EXPECT_EQ(write_folded(import("a 0.1\na 0.2\nb 274.321\nc 1e3\n").profile), "a 0.3\nb 274.321\nc 1000\n");
  EXPECT_EQ(write_folded(import("a 0.000125\n").profile), "a 0.000125\n");
  EXPECT_EQ(write_folded(import("a 4000000000000000001\n").profile), "a 4000000000000000001\n");
}

TEST(Folded, BadLinesAreReportedByNumber) {
  const Imported imported = import("m;a 1\nno count\n\nb 1,5\nc 1 2 3\nd nan\nm;e 2\n");
  EXPECT_EQ(stacks_in(imported.profile), (Stacks{{"m | a", 1}, {"m | e", 2}}));
  EXPECT_THAT(imported.complaints, testing::ElementsAre(HasSubstr("line 2 "), HasSubstr("line 4 "),
                                                        HasSubstr("line 5 "), HasSubstr("line 6 ")));
  EXPECT_THAT(imported.profile.notes, testing::Contains(HasSubstr("4 line(s)")));
}

TEST(Folded, AnEmptyStackKeepsItsCount) {
  for (const std::string& text : as_people_save_it(" 5\nmain;a 10\n\t2\n; 1\nb 3\n"))
    EXPECT_EQ(cleanly_read(text), (Stacks{{"[no stack]", 8}, {"main | a", 10}, {"b", 3}})) << text;
}

TEST(Folded, IsNotTakenForPerfScriptWhenPadded) {
  EXPECT_EQ(cleanly_read("main;a                        10\n                    add 5\n  dec 2\n"),
            (Stacks{{"main | a", 10}, {"add", 5}, {"dec", 2}}));
}

TEST(Folded, TwoCountsAreTwoMetrics) {
  for (const std::string& text : as_people_save_it("main;parse 100 300\n 1 2\nmain;parse;lex 0 40\n")) {
    const auto [data, complaints] = import(text);
    EXPECT_EQ(data.metrics()[data.default_metric].name, "after");
    EXPECT_EQ(stacks_in(data, 0), (Stacks{{"main | parse", 100}, {"[no stack]", 1}}));
    EXPECT_EQ(stacks_in(data, 1),
              (Stacks{{"main | parse", 300}, {"[no stack]", 2}, {"main | parse | lex", 40}}));
    EXPECT_THAT(complaints, testing::ElementsAre(HasSubstr("two counts")));
  }
}

TEST(Folded, NamesMayEndInNumbers) {
  EXPECT_EQ(cleanly_read("pool;worker 1 5\npool;main 7\n"),
            (Stacks{{"pool | worker 1", 5}, {"pool | main", 7}}));
  const Imported lines = import("a.py 3;b.py 12 5\na.py 4 7\n");
  EXPECT_EQ(stacks_in(lines.profile), (Stacks{{"a.py 3 | b.py 12", 5}, {"a.py 4", 7}}));
  EXPECT_THAT(lines.complaints, testing::ElementsAre(HasSubstr("part of the name")));
}

TEST(Folded, NegativeCountsRoundTrip) {
  const Imported imported = import("m;a 1.5\nm;b -2\nm;b 0.5\n");
  EXPECT_THAT(imported.complaints, testing::ElementsAre(HasSubstr("line 2 has a negative count")));
  EXPECT_EQ(write_folded(imported.profile), "m;a 1.5\nm;b -1.5\n");
}

TEST(Folded, RoundTripsInAnyChunks) {
  const std::vector<std::string> names{"main", "ma",        "f<int>(a, b)", "日本語",       "7",
                                       "a 1",  "[unknown]", "x_[k]",        "{lambda()#1}", "12.5:"};
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  for (int trial = 0; trial < 200; ++trial) {
    profile::Profile data(
        {profile::Metric{"samples", trial % 2 == 0 ? "count" : std::string(text::thousandths_unit)}});
    data.add({data.push(profile::StackId::empty, "first")}, {1});
    for (auto count = random() % 30; count > 0; --count) {
      const auto caller = static_cast<profile::StackId>(random() % data.stacks().size());
      data.add({data.push(caller, names[random() % names.size()])},
               {static_cast<std::int64_t>(random() % 3 * random())});
    }
    const std::string text = write_folded(data);
    const Imported back = read_any_format([&random, whole = source_of(text)](std::span<char> room) {
      return whole(room.first(std::min<std::size_t>(room.size(), 1 + random() % 40)));
    });
    EXPECT_EQ(stacks_in(back.profile), stacks_in(data)) << text;
    EXPECT_EQ(back.profile.metrics(), data.metrics());
    EXPECT_EQ(stacks_in(import(write_pprof(back.profile)).profile), stacks_in(data));
  }
}

TEST(Folded, NoNameBreaksTheLayoutThatIsWritten) {
  profile::Profile data({profile::Metric{"cpu", "nanoseconds"}});
  data.add({data.push(data.push(profile::StackId::empty, "# a;b"), "c 1 # d\ne")}, {2});
  data.add({}, {3});
  EXPECT_EQ(cleanly_read(write_folded(data)),
            (Stacks{{"\\x23 a:b | c 1 \\x23 d\\x0ae", 2}, {"[no stack]", 3}}));
}

TEST(Folded, LinesMayOutgrowTheBuffer) {
  const std::string name(700'000, 'n');
  EXPECT_EQ(cleanly_read("a 1\n" + name + " 2\n" + name + ";b 3"),
            (Stacks{{"a", 1}, {name, 2}, {name + " | b", 3}}));
}

const std::string perf_text =
    "my [pool] 2 41/42 [001] 10.000001:       500 cpu-clock:u: \n"
    "\t    ffffffff81 [unknown] ([kernel.kallsyms])\n"
    "\t          4012 small(int)+0x2 (inlined)\n"
    "\t          4012 run(void (*)(int), a;b)+0x12 (/opt/my app (v2)/bin (deleted))\n"
    "\t          4100 main (/opt/my app (v2)/bin (deleted))\n"
    "\n"
    "dd 7 10.000002:       250 cpu-clock:u: \n"
    "\t          9abc [unknown] (/lib/libc.so.6)\n"
    "\t             0 [unknown] ([unknown])\n"
    "\n";

TEST(PerfScript, ReadsTheSameHoweverItWasSaved) {
  for (const std::string& text : as_people_save_it(perf_text)) {
    EXPECT_EQ(cleanly_read(text),
              (Stacks{{"main | run(void (*)(int), a;b) | small(int) | [kernel.kallsyms]", 500},
                      {"[unknown] | [libc.so.6]", 250}}))
        << text;
  }
}

TEST(PerfScript, KeepsThreadsModulesAndInlineFrames) {
  const profile::Profile data = read_pprof(write_pprof(import(perf_text).profile));
  EXPECT_EQ(data.metrics(), (std::vector<profile::Metric>{{"cpu-clock", "nanoseconds"}}));
  EXPECT_EQ(data[data.samples().at(0).thread], (profile::Thread{41, 42, "my [pool] 2", "my [pool] 2"}));
  const auto frames = data.frames_of(data.samples().at(0).stack);
  EXPECT_TRUE(data[frames.at(2)].inlined);
  EXPECT_EQ(data[data[frames.at(2)].function].module, "/opt/my app (v2)/bin (deleted)");
  EXPECT_EQ(data[data[frames.at(3)].function].module, profile::kernel_module);
}

TEST(PerfScript, KeepsEventsApart) {
  const profile::Profile data = import(
                                    "     cc1 5 1.1: 30 cycles:  4010 add+0x4 (/bin/cc1)\n"
                                    "     cc1 5 1.2: 7 instructions:  4010 add (/bin/cc1)\n"
                                    "     cc1 5 [000] 1.3: sched:sched_switch: prev_comm=cc1 prev_pid=5\n"
                                    "     cc1 5 1.4: 12 cycles:k:  4020 mul (/bin/cc1)\n")
                                    .profile;
  ASSERT_EQ(data.metrics().size(), 3U);
  EXPECT_EQ(stacks_in(data, data.find_metric("cycles").value()), (Stacks{{"add", 30}, {"mul", 12}}));
  EXPECT_EQ(stacks_in(data, data.find_metric("instructions").value()), (Stacks{{"add", 7}}));
  EXPECT_EQ(stacks_in(data, data.find_metric("sched:sched_switch").value()), (Stacks{{"[no stack]", 1}}));
}

TEST(PerfScript, TakesOtherChoicesOfFields) {
  EXPECT_EQ(cleanly_read("app 12 \n\t 40 leaf(int)\n\t 50 main\n\napp 12 \n\t 50 main\n"),
            (Stacks{{"main | leaf(int)", 1}, {"main", 1}}));
  const profile::Profile data = import(
                                    "app 3 1.0: PERF_RECORD_LOST lost 4\napp 3 1.5: 9 cycles:\n\t 40 leaf "
                                    "(/app)\n  my file.c:12\n\t 50 main (/app)\n  app[50]\n")
                                    .profile;
  const profile::Frame leaf = data[data[data.samples().at(0).stack].frame];
  EXPECT_EQ(std::pair(data[leaf.function].file, leaf.line), std::pair(std::string("my file.c"), 12U));
  EXPECT_THAT(data.notes, testing::Contains("perf lost some samples."));
}

std::map<std::string, std::int64_t> totals_of(const std::vector<std::string>& events) {
  std::string text;
  std::int64_t period = 1;
  for (const std::string& event : events)
    text += fmt::format("a 1 1.0: {} {}:\n\t 40 f (/a)\n\n", period *= 10, event);
  const profile::Profile data = import(text + text).profile;
  Stacks totals;
  for (std::size_t metric = 0; metric < data.metrics().size(); ++metric)
    totals[data.metrics()[metric].name] = data.total(metric) / 2;
  return totals;
}

TEST(PerfScript, AddsUpThePartsOfOneEvent) {
  EXPECT_EQ(totals_of({"cpu_atom/cycles/P", "cpu_core/cycles/P", "cpu_core/instructions/"}),
            (Stacks{{"cycles", 110}, {"instructions", 1000}}));
  EXPECT_EQ(totals_of({"cpu_atom/cycles:Pu/", "cpu_core/cycles:Pu/"}), (Stacks{{"cycles", 110}}));
  EXPECT_EQ(totals_of({"armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"}), (Stacks{{"cycles", 110}}));
  EXPECT_EQ(totals_of({"cpu/cycles/u", "cpu/cycles/k"}), (Stacks{{"cpu/cycles/", 110}}));
}

TEST(PerfScript, NeverAddsUpEventsThatOverlapOrMayDiffer) {
  for (const auto& [one, other] :
       {std::pair("cycles", "cycles:u"), std::pair("cycles:p", "cycles:pp"),
        std::pair("cycles", "cpu_core/cycles/"), std::pair("cpu_atom/event=0xc2/", "cpu_core/event=0xc2/")})
    EXPECT_EQ(totals_of({one, other}), (Stacks{{one, 10}, {other, 100}}));
}

TEST(PerfScript, TakesAnyFieldsAboveAStack) {
  const std::string stack = "\t          401136 add (/app)\n\t          401050 main (/app)\n";
  for (const auto& [header, weight] : std::map<std::string, int>{
           {"", 1},
           {"dd ", 1},
           {" 4100 ", 1},
           {"       500 ", 500},
           {"worker 1 41000 ", 1},
           {"app        500 ", 500},
           {"tmux: server  4100 [001]        500 cycles: ", 500},
           {"cycles:u: ", 1},
           {"app  4100 U         1.000000:        500 cycles:                0", 500}}) {
    for (const char* below : {"\n", " insn: 85 d2\n", " ABI:2    AX:0x1 \n", "               0\n"}) {
      const std::string sample = std::string(header).append("\n").append(stack).append(below);
      EXPECT_EQ(cleanly_read(sample + sample), (Stacks{{"main | add", 2 * weight}})) << sample;
    }
  }
  EXPECT_EQ(cleanly_read("dd 7 cycles:\n4011a0 add (/app)\n401050 main (/app)\n"),
            (Stacks{{"main | add", 1}}));
}

TEST(PerfScript, TakesAnyFieldsAroundALoneFrame) {
  for (const auto& [header, weight] : std::map<std::string, int>{
           {"", 1},
           {"              dd ", 1},
           {"       500 ", 500},
           {"             app  4100 cycles: ", 1},
           {"    1.000000: ", 1},
           {"             app  4100     1.000000: faults:         7f001000 buffer (/app)", 1}}) {
    for (const char* after : {"", " (/app)", " (/app) insn: 85 d2", " ilen: 2", " (/app)               0"}) {
      const std::string sample = header + "           401136 add" + after + "\n";
      EXPECT_EQ(cleanly_read(sample + sample), (Stacks{{"add", 2 * weight}})) << sample;
    }
  }
}

TEST(PerfScript, FramesAfterADamagedHeaderJoinNoOtherSample) {
  const Imported imported = import(
      "a 1 1.0: 5 cycles:\n\t 40 f (/a)\n\na 1 1.#?\n\t 50 g (/a)\n\na 1 1.2: 6 cycles:\n\t 60 h (/a)\n");
  EXPECT_EQ(stacks_in(imported.profile), (Stacks{{"f", 5}, {"h", 6}}));
  EXPECT_THAT(imported.complaints, testing::ElementsAre(HasSubstr("line 4 "), HasSubstr("line 5 ")));
}

TEST(AnyFormat, AFewLinesThatFitByChanceMakeNoProfile) {
  for (const char* text :
       {"Dear reader,\nsee page 5\nand be well.\n",
        "processor : 0\nvendor : x\nfamily : 6\nmodel : 85\nname : y\nstep : 7\nfpu : yes\n",
        "@[\n    leaf+12\n    main+3\n]: 5\n", "cpu 1 2 3\ncpu0 1 2 3\nctxt 9\n",
        "f:\n\tpush %rbx\n\tadd $1, %eax\n\tpop %rbx\n\tret\n"})
    EXPECT_THAT(why_refused(text), HasSubstr("another format")) << text;
  EXPECT_THAT(why_refused(" 1\n 2\n"), HasSubstr("no names"));
  EXPECT_THAT(why_refused("gc 1.5: pause\ngc 2.5: pause\n"), HasSubstr("neither functions nor events"));
  EXPECT_THAT(why_refused("# tracer: nop\n sh-1 [000] 1.5: sched_waking: x\n"), HasSubstr("ftrace"));
}

// Gzip members follow each other, so a huge input is cheap to make.
std::string packed_repetition(const std::string& start, std::string_view unit, int mebibytes) {
  std::string block;
  while (block.size() < (1U << 20)) block += unit;
  const std::string member = gzip(block);
  std::string bytes = gzip(start);
  for (int count = 0; count < mebibytes; ++count) bytes += member;
  return bytes;
}

TEST(AnyFormat, ASmallGzipOfHugeContentIsRefusedAtItsStart) {
  using namespace std::string_literals;
  const std::string pprof = unpacked(write_pprof(import("a 1\n").profile));
  const std::vector<std::tuple<std::string, std::string, int, std::string>> inputs{
      {"a 1\n", "\n", 100, "blank and comment lines"},
      {"a 1\n", "#\n", 100, "blank and comment lines"},
      {"a 1\n", "junk\n", 100, "another format"},
      {"", "junk\n", 100, "no usable line"},
      {"", "main;work 1\n", 10'000, "size"},
      {pprof, "\x32\x00"s, 100, "entries are empty"},
      {pprof, "\x32\x0e" + std::string(14, 'x'), 2000, "size"}};
  for (const auto& [start, unit, mebibytes, cause] : inputs) {
    // Reading that far would report the damage instead.
    const std::string bytes =
        packed_repetition(start, unit, 40) + "damage" + packed_repetition("", unit, mebibytes);
    EXPECT_THAT(why_refused(bytes), HasSubstr(cause)) << unit;
  }
}

TEST(AnyFormat, RepetitiveTextWithinTheLimitsIsRead) {
  const std::string name(61, 'f');
  EXPECT_EQ(cleanly_read(packed_repetition("", name + " 1\n", 40)), (Stacks{{name, 40 << 14}}));
}

TEST(AnyFormat, RefusalsNameTheCause) {
  using namespace std::string_literals;
  std::string deep;
  for (std::size_t depth = 0; depth < depth_limit.most; ++depth) deep += "f;";
  EXPECT_EQ(import(deep + " 1").profile.stacks().size(), depth_limit.most + 1);
  const std::string pprof = write_pprof(import(perf_text).profile);
  const std::vector<std::pair<std::string, std::string>> inputs{
      {"", "empty"},
      {"Dear reader,\nthis is prose.\n", "no usable line (line 1"},
      {"\xff\xfe"
       "a\0 \0"
       "1\0"s,
       "UTF-16"},
      {"a\0;\0b\0 \0"
       "1\0\n\0"s,
       "UTF-16"},
      {"a 1\ngr\xf6\xdf"
       "e 2\n",
       "line 2 is not in the UTF-8"},
      {"PERFILE2\0\0"s, "perf script"},
      {"{\"nodes\": 1\n}", "JSON"},
      {"\x89PNG\r\n\x1a\n\0\0\0\rIHDR\0\0\1\0"s, "binary"},
      {pprof.substr(0, pprof.size() / 2), "cut short"},
      {unpacked(pprof).substr(0, 40), "cut short"},
      {deep + "f 1", "depth is over the limit of 20,000"},
      {std::string(2 * line_size_limit.most + 1, 'x'), "length is over the limit of 16.0 MiB"},
      {"a 4000000000000000000\nb 4000000000000000000\n", "add up to more"}};
  for (const auto& [bytes, cause] : inputs) EXPECT_THAT(why_refused(bytes), HasSubstr(cause));
}

}  // namespace
}  // namespace caseprof::formats
