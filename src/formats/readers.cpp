#include "formats/readers.hpp"

#include <algorithm>
#include <array>

#include "formats/folded.hpp"
#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/perf_script.hpp"
#include "formats/pprof.hpp"
#include "formats/sample_types.hpp"
#include "profile/fold.hpp"
#include "text/demangle.hpp"

namespace caseprof::formats {
namespace {

using namespace std::string_view_literals;

constexpr std::size_t head_size = std::size_t{1} << 18;

struct Signature {
  std::string_view start;
  std::string_view kind;
  std::string_view advice;
};

constexpr std::string_view recode_advice = "Convert it to UTF-8, as with `iconv -f utf-16 -t utf-8`";
constexpr std::string_view unpack_advice = "Unpack it first; only gzip is read as it is";
constexpr std::string_view protobuf_advice = "Convert it first, with `pprof -proto`";

constexpr std::array foreign_signatures{
    Signature{"PERFILE", "a perf.data file",
              "Give its text instead: `perf script -i FILE | caseprof convert - -o OUT`"},
    Signature{"\x7f"
              "ELF",
              "a program", "To profile it, use `caseprof run`"},
    Signature{"\xff\xfe\0\0"sv, "in the UTF-32 encoding", "Convert it to UTF-8"},
    Signature{"\0\0\xfe\xff"sv, "in the UTF-32 encoding", "Convert it to UTF-8"},
    Signature{"\xff\xfe", "in the UTF-16 encoding", recode_advice},
    Signature{"\xfe\xff", "in the UTF-16 encoding", recode_advice},
    Signature{"\x28\xb5\x2f\xfd", "compressed with zstd", unpack_advice},
    Signature{"\xfd"
              "7zXZ",
              "compressed with xz", unpack_advice},
    Signature{"BZh9", "compressed with bzip2", unpack_advice},
    Signature{"PK\3\4", "a zip archive", unpack_advice},
    Signature{"\x1f\x8b", "gzipped twice", "Unpack it once"},
    Signature{"# callgrind format", "a callgrind file", known_formats},
    Signature{"version: 1\n", "a callgrind file", known_formats},
    Signature{"events: ", "a callgrind file", known_formats},
    Signature{"desc: ", "a cachegrind or massif file", known_formats},
    Signature{"# tracer: ", "ftrace text", known_formats},
    Signature{"Flat profile:", "a gprof report", known_formats},
    Signature{"# To display the perf.data header", "a `perf report`",
              "Give the text of `perf script` instead"},
    Signature{"heap profile: ", "a pprof profile in the text form", protobuf_advice},
    Signature{"goroutine profile: ", "a pprof profile in the text form", protobuf_advice},
    Signature{"# HELP ", "a list of Prometheus metrics", known_formats},
    Signature{"# TYPE ", "a list of Prometheus metrics", known_formats},
    Signature{"<?xml", "SVG or other XML", known_formats},
    Signature{"<svg ", "SVG", known_formats},
    Signature{"<!DOCTYPE", "HTML", known_formats},
    Signature{"<html", "HTML", known_formats},
    Signature{"{\"", "JSON", known_formats},
    Signature{"{\n", "JSON", known_formats},
    Signature{"{\r", "JSON", known_formats},
    Signature{"[{\"", "JSON", known_formats},
    Signature{"[\n", "JSON", known_formats},
};

void refuse_foreign_format(std::string_view head) {
  if (head.starts_with(byte_order_mark)) head.remove_prefix(byte_order_mark.size());
  for (const Signature& signature : foreign_signatures) {
    if (head.starts_with(signature.start))
      throw std::runtime_error(fmt::format("it is {}. {}", signature.kind, signature.advice));
  }
}

// A stray control character in a name does not make a file binary.
void refuse_binary(std::string_view head) {
  head = head.substr(0, 4096);
  const auto zeros = static_cast<std::size_t>(std::ranges::count(head, '\0'));
  const auto controls =
      static_cast<std::size_t>(std::ranges::count_if(head, [](unsigned char byte) { return byte < '\t'; }));
  if (zeros == controls && 5 * zeros > 2 * head.size() && 2 * zeros <= head.size())
    throw std::runtime_error(fmt::format("it seems to be in the UTF-16 encoding. {}", recode_advice));
  if (zeros > 0 && controls > 2 + head.size() / 50)
    throw std::runtime_error(
        fmt::format("it is binary data of an unknown format, or a damaged pprof profile. {}", known_formats));
}

bool starts_like_perf_script(LineReader lines) {
  constexpr int lines_asked = 200;
  int for_perf = 0;
  int for_folded = 0;
  for (auto line = lines.next(); line && for_perf + for_folded < lines_asked; line = lines.next()) {
    if (without_blanks(*line).starts_with('#')) continue;
    if (is_perf_script_line(*line)) {
      ++for_perf;
    } else if (is_folded_line(*line)) {
      ++for_folded;
    }
  }
  // A header without a time looks like a folded line.
  return for_perf > 0 && 2 * for_perf >= for_folded;
}

Imported read_text(ByteSource source) {
  LineReader lines(std::move(source));
  Imported imported{starts_like_perf_script(lines.preview()) ? read_perf_script(lines) : read_folded(lines),
                    lines.complaints()};
  for (std::size_t index = 0; const profile::Metric& metric : imported.profile.metrics())
    imported.profile.describe(index++, sample_type(metric.name, metric.unit).meaning);
  if (lines.rejected_count() > 0)
    imported.profile.notes.push_back(
        fmt::format("{} line(s) of the input could not be read, and are left out.", lines.rejected_count()));
  return imported;
}

Imported with_readable_names(Imported imported) {
  imported.profile = profile::renamed(std::move(imported.profile), text::readable_imported_name);
  return imported;
}

Imported read_unpacked(std::string_view head, const ByteSource& rest) {
  if (head.empty()) throw std::runtime_error("it is empty");
  refuse_foreign_format(head);
  if (starts_like_pprof(head)) return with_readable_names({read_unpacked_pprof(source_of(head, rest))});
  refuse_binary(head);
  return with_readable_names(read_text(source_of(head, rest)));
}

// Reading on after the end of a terminal's input would wait for more.
ByteSource rest_after(std::string_view head, const ByteSource& source) {
  return head.size() < head_size ? ByteSource() : source;
}

}  // namespace

Imported read_any_format(const ByteSource& source) {
  const std::string head = take_bytes(source, head_size);
  if (!is_gzip(head)) return read_unpacked(head, rest_after(head, source));
  Gunzipper unpacked(source_of(head, rest_after(head, source)));
  const std::string unpacked_head = take_bytes(unpacked.source(), head_size);
  unpacked.foresee(starts_like_pprof(unpacked_head) ? pprof_size_limits : text_size_limits);
  return read_unpacked(unpacked_head, rest_after(unpacked_head, unpacked.source()));
}

}  // namespace caseprof::formats
