#include "formats/writers.hpp"

#include <array>

#include "formats/callgrind.hpp"
#include "formats/folded.hpp"
#include "formats/pprof.hpp"
#include "formats/pstats.hpp"
#include "formats/svg.hpp"

namespace caseprof::formats {
namespace {

template <std::string (*write)(const profile::Profile&)>
std::string untitled(const profile::Profile& profile, std::string_view /*title*/) {
  return write(profile);
}

constexpr std::array writer_table{
    Writer{"pprof", ".pb.gz", true, untitled<write_pprof>},
    Writer{"svg", ".svg", true, write_svg},
    Writer{"folded", ".folded", false, untitled<write_folded>},
    Writer{"callgrind", ".callgrind", false, untitled<write_callgrind>},
    Writer{"pstats", ".pstat", false, untitled<write_pstats>},
};

}  // namespace

std::span<const Writer> writers() { return writer_table; }

}  // namespace caseprof::formats
