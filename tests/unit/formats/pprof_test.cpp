#include "formats/pprof.hpp"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <sstream>

#include "formats/gzip.hpp"
#include "unpacked.hpp"

namespace caseprof::formats {
namespace {

using namespace std::string_view_literals;
using profile::Frame;
using profile::Function;
using profile::Profile;
using profile::StackId;

// Everything in a profile, without its ids.
std::string describe(const Profile& data) {
  std::ostringstream text;
  for (const auto& metric : data.metrics()) text << metric.name << '/' << metric.unit << '\n';
  text << data.default_metric << ' ' << data.period << ' ' << data.duration_ns << '\n';
  for (const auto& note : data.notes) text << "note " << note << '\n';
  for (std::size_t index = 0; index < data.samples().size(); ++index) {
    const auto& thread = data[data.samples()[index].thread];
    text << thread.pid << ' ' << thread.tid << ' ' << thread.process_name << '|' << thread.thread_name;
    for (const auto id : data.frames_of(data.samples()[index].stack)) {
      const Function& function = data[data[id].function];
      text << (data[id].inlined ? " +" : " >") << function.name << '|' << function.file << '|'
           << function.module << '|' << data[id].line;
    }
    for (const std::int64_t value : data.values(index)) text << " =" << value;
    text << '\n';
  }
  return text.str();
}

std::int64_t pick(std::int64_t low, std::int64_t high) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(low, high));
}

std::string pick_text() {
  static const std::vector<std::string> texts{"",       "main",       "f<int>(a, b)",
                                              "日本語", "two\nlines", "/lib/libc.so.6"};
  return texts[pick(0, std::ssize(texts))];
}

Profile pick_profile() {
  Profile data({{"alloc_objects", "count"}, {"alloc_space", "bytes"}});
  data.default_metric = pick(0, 2);
  data.period = pick(0, 1'000'000);
  data.duration_ns = pick(0, std::int64_t{1} << 50);
  for (auto count = pick(0, 3); count > 0; --count) data.notes.push_back(pick_text());
  for (auto count = pick(0, 25); count > 0; --count) {
    const auto caller = static_cast<StackId>(pick(0, std::ssize(data.stacks())));
    const bool inlined = caller != StackId::empty && pick(0, 2) == 1;
    const std::string module = inlined ? data[data[data[caller].frame].function].module : pick_text();
    const auto function = data.intern(Function{pick_text(), pick_text(), module});
    data.push(caller, data.intern(Frame{function, static_cast<std::uint32_t>(pick(0, 3)), inlined}));
  }
  for (auto count = pick(0, 12); count > 0; --count) {
    const auto thread = data.intern(profile::Thread{static_cast<int>(pick(0, 3)),
                                                    static_cast<int>(pick(-1, 3)), pick_text(), pick_text()});
    data.add({static_cast<StackId>(pick(0, std::ssize(data.stacks()))), thread},
             {pick(-2, 3), pick(0, std::int64_t{1} << 55)});
  }
  return data;
}

TEST(Pprof, ReadsBackWhatWasWritten) {
  rc::detail::TestParams parameters;
  parameters.seed = 1;
  const auto result = rc::detail::checkTestable(
      [] {
        const Profile data = pick_profile();
        RC_ASSERT(describe(read_pprof(write_pprof(data))) == describe(data));
      },
      rc::detail::TestMetadata{}, parameters);
  std::ostringstream message;
  rc::detail::printResultMessage(result, message);
  EXPECT_TRUE(result.is<rc::detail::SuccessResult>()) << message.str();
}

Profile small_profile(std::string_view leaf) {
  Profile data({profile::Metric{"cpu", "nanoseconds"}});
  data.add({data.push(data.push(StackId::empty, "main"), leaf)}, {7});
  return data;
}

std::string refusal_of(std::string_view bytes) {
  try {
    read_pprof(bytes);
  } catch (const std::runtime_error& error) {
    return error.what();
  }
  return "accepted";
}

TEST(Pprof, StoresOnlyValidUtf8) {
  EXPECT_EQ(read_pprof(write_pprof(small_profile("bad\xff"))).functions().back().name, "bad\uFFFD");
}

TEST(Pprof, ReadsPlainDataAndGzipOfSeveralMembers) {
  const Profile data = small_profile("work");
  const std::string plain = unpacked(write_pprof(data));
  EXPECT_EQ(describe(read_pprof(plain)), describe(data));
  EXPECT_EQ(describe(read_pprof(gzip(plain.substr(0, 9)) + gzip(plain.substr(9)))), describe(data));
}

// Encoded from profile.proto, with unpacked numbers and a location that has only an address.
constexpr std::string_view foreign_header =
    "\x32\x00\x32\x01n\x32\x05/l/so"       // strings
    "\x0a\x02\x08\x01"                     // sample type n
    "\x1a\x06\x08\x09\x10\x10\x28\x02"     // mapping 9, at 0x10
    "\x22\x06\x08\x05\x10\x09\x18\x3a"sv;  // location 5, at 0x3a

TEST(Pprof, NamesAnAddressByItsModule) {
  const Profile data = read_pprof(std::string(foreign_header) + "\x12\x04\x08\x05\x10\x03");
  EXPECT_EQ(data.functions().at(0).name, "so+0x2a");
  EXPECT_EQ(data.total(0), 3);
}

TEST(Pprof, SaysWhatIsWrongWithDamagedInput) {
  const std::string packed = write_pprof(small_profile("work"));
  std::string bad_checksum = packed;
  bad_checksum[packed.size() - 6] ^= 1;
  const std::string header(foreign_header);
  const std::string huge_sample = "\x12\x0a\x10\xff\xff\xff\xff\xff\xff\xff\xff\x7f";
  const std::map<std::string, std::string> causes{
      {"", "it is empty"},
      {packed.substr(0, packed.size() - 1), "cut short"},
      {bad_checksum, "gzip data is damaged"},
      {"main;work 7\n", "not a readable pprof profile"},
      {header + "\x12\x04\x08\x06\x10\x03", "refers to location 6"},
      {header + "\x12\x02\x08\x05", "0 values for 1 sample types"},
      {header + "\x68\x63", "refers to string 99"},
      {header + huge_sample + huge_sample, "more than 64 bits"},
  };
  for (const auto& [bytes, cause] : causes)
    EXPECT_NE(refusal_of(bytes).find(cause), std::string::npos) << cause;
}

TEST(Pprof, AnyChangedByteIsReadOrRefused) {
  const std::string plain = unpacked(write_pprof(small_profile("work")));
  int refused = 0;
  for (std::size_t position = 0; position < plain.size(); ++position) {
    for (const char byte : {'\x00', '\x7f', '\xff'}) {
      std::string damaged = plain;
      damaged[position] = byte;
      refused += refusal_of(damaged).starts_with("not a readable pprof profile: ") ? 1 : 0;
    }
  }
  EXPECT_GT(refused, plain.size());
}

}  // namespace
}  // namespace caseprof::formats
