#include "formats/writers.hpp"

#include <array>

#include "formats/callgrind.hpp"
#include "formats/folded.hpp"
#include "formats/pprof.hpp"
#include "formats/pstats.hpp"
#include "formats/speedscope.hpp"
#include "formats/svg.hpp"

namespace caseprof::formats {
namespace {

template <std::string (*write)(const profile::Profile&)>
std::string untitled(const profile::Profile& profile, std::string_view /*title*/) {
  return write(profile);
}

constexpr std::array writer_table{
    Writer{"pprof", ".pb.gz", true, true, untitled<write_pprof>, true, true},
    Writer{"svg", ".svg", true, false, write_svg, false, true},
    Writer{"folded", ".folded", false, false, untitled<write_folded>, true},
    Writer{"callgrind", ".callgrind", false, true, untitled<write_callgrind>, false, true},
    Writer{"pstats", ".pstat", false, false, untitled<write_pstats>},
    Writer{"speedscope", ".speedscope.json", false, true, write_speedscope},
};

}  // namespace

std::span<const Writer> writers() { return writer_table; }

}  // namespace caseprof::formats
