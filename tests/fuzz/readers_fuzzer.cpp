// Any bytes are either refused with a reason, or give a profile that every writer takes and that keeps its
// totals through pprof.

#include <cstdint>
#include <cstdlib>
#include <optional>
#include <stdexcept>

#include "formats/folded.hpp"
#include "formats/perf_script.hpp"
#include "formats/pprof.hpp"
#include "formats/readers.hpp"
#include "formats/writers.hpp"

namespace {

using namespace caseprof;

std::optional<profile::Profile> read_with(std::string_view reader, std::string_view bytes) {
  try {
    if (reader == "any") return formats::read_any_format(formats::source_of(bytes)).profile;
    if (reader == "pprof") return formats::read_pprof(bytes);
    formats::LineReader lines(formats::source_of(bytes));
    return reader == "folded" ? formats::read_folded(lines) : formats::read_perf_script(lines);
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto profile = read_with(FUZZED_READER, {reinterpret_cast<const char*>(data), size});
  if (!profile || profile->samples().empty()) return 0;
  const auto writers = formats::writers();
  writers[size % writers.size()].get().write(*profile, "title");
  const profile::Profile back = formats::read_pprof(formats::write_pprof(*profile));
  for (std::size_t metric = 0; metric < profile->metrics().size(); ++metric) {
    if (back.total(metric) != profile->total(metric)) std::abort();
  }
  return 0;
}
