"""From the exit of a compiler that ran for about ten seconds to the finished report, beside `perf script`."""

import time

from comparisons import perf
from comparisons.measure import Bench, Ratio, at_least, seconds

SOURCE = """#include <nlohmann/json.hpp>
#include <regex>
template <class Json> std::string pack(const std::string& text) {
  const Json value = Json::parse(std::regex_replace(text, std::regex("#.*"), ""));
  return Json::from_cbor(Json::to_cbor(Json::from_msgpack(Json::to_msgpack(value.flatten())))).dump(2);
}
template std::string pack<nlohmann::json>(const std::string&);
"""
COMPILE = ("sh", "-c", "g++ -std=c++20 -O2 -c unit.cpp && date +%s.%N >exited")


def measure(bench: Bench) -> list[Ratio]:
    (bench.folder / "unit.cpp").write_text(SOURCE)
    lengths = []

    def ours() -> float:
        start = time.time()
        bench.run(bench.caseprof, "run", *COMPILE)
        finished = time.time()
        exited = float((bench.folder / "exited").read_text())
        lengths.append(exited - start)
        return finished - exited

    def theirs() -> float:
        bench.run("perf", "record", "-o", "perf.data", *perf.RECORD_OPTIONS, "--", *COMPILE)
        return seconds(lambda: bench.run("sh", "-c", "perf script -i perf.data --no-inline >/dev/null"))

    perf_s, caseprof_s = bench.in_turn(theirs, ours)
    title = f"After a {sum(lengths) / len(lengths):.0f} s compiler run: `perf script --no-inline` / caseprof"
    return [Ratio(title, perf_s, caseprof_s, "s", at_least(20))]
