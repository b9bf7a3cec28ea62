#include "report/page_case_detail.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <algorithm>

#include "analysis/recent_profiles.hpp"
#include "formats/packed.hpp"
#include "formats/pprof.hpp"
#include "os/descriptor.hpp"
#include "report/page_profile.hpp"
#include "results/profile_file.hpp"
#include "text/quantity.hpp"

namespace caseprof::report {
namespace {

constexpr std::size_t output_head_bytes = 8 << 10;
constexpr std::size_t output_tail_bytes = 24 << 10;
constexpr std::size_t largest_file_shown = std::size_t{64} << 20;

// Never a link, which may lead out of the folder, or a pipe, which may never end.
class RegularFile {
 public:
  explicit RegularFile(const std::filesystem::path& path)
      : file_(::open(path.c_str(), O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC)) {
    struct stat status {};
    if (file_ && ::fstat(file_.get(), &status) == 0 && S_ISREG(status.st_mode)) size_ = status.st_size;
  }

  // None if it cannot be read.
  std::optional<std::size_t> size() const { return size_; }

  std::string read(std::size_t offset, std::size_t count) const {
    std::string bytes(count, '\0');
    bytes.resize(std::max<ssize_t>(0, ::pread(file_.get(), bytes.data(), count, static_cast<off_t>(offset))));
    return bytes;
  }

 private:
  os::Descriptor file_;
  std::optional<std::size_t> size_;
};

// Sections and rounds list their own.
PageJson file_links(const std::filesystem::path& root, const std::filesystem::path& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(root / folder, error), end; !error && entry != end;
       entry.increment(error)) {
    std::error_code not_a_file;
    if (entry->is_regular_file(not_a_file)) names.push_back(entry->path().filename());
  }
  std::ranges::sort(names, {},
                    [](std::string_view name) { return std::pair(!name.ends_with(".svg"), name); });
  PageJson links = PageJson::array();
  for (const std::string& name : names) {
    PageJson& link = links.emplace_back();
    link["name"] = name;
    link["url"] = relative_url(folder / name);
  }
  return links;
}

// A long one is cut at the ends of lines, where it has any.
PageJson output_json(const RegularFile& log, std::size_t size) {
  const bool is_whole = size <= output_head_bytes + output_tail_bytes;
  std::string head = log.read(0, is_whole ? size : output_head_bytes);
  std::string tail;
  if (!is_whole) {
    head.resize(std::min(head.size() - 1, head.rfind('\n')) + 1);
    tail = log.read(size - output_tail_bytes, output_tail_bytes);
    if (const std::size_t end = tail.find('\n'); end < tail.size() / 2) tail.erase(0, end + 1);
  }
  PageJson json;
  json["omitted"] = size - head.size() - tail.size();
  json["head"] = std::move(head);
  json["tail"] = std::move(tail);
  return json;
}

PageJson findings_json(const text::Table& table) {
  PageJson json{{"title", table.title}, {"columns", PageJson::array()}, {"rows", PageJson::array()}};
  for (const text::Table::Column& column : table.columns)
    json["columns"].push_back({{"title", column.title}, {"unit", column.unit}, {"metric", column.metric}});
  json["roots"] = table.roots;
  for (const auto& row : table.rows) {
    PageJson& cells = json["rows"].emplace_back(PageJson::array());
    for (const text::Table::Cell& cell : row) {
      PageJson& value = cells.emplace_back();
      if (const auto* number = std::get_if<double>(&cell)) value = *number;
      if (const auto* text = std::get_if<std::string>(&cell)) value = *text;
    }
  }
  return json;
}

std::string packed_stacks(const std::string& pprof, const results::ProfileSummary& summary,
                          PageFunctions& functions) {
  if (const auto known = analysis::recall_profile(pprof))
    return packed_profile(known->whole, functions, &known->own);
  profile::Profile profile = formats::read_pprof(pprof);
  results::restore_meanings(profile, summary);
  return packed_profile(profile, functions);
}

void put_stacks(PageJson& json, const std::filesystem::path& folder, const results::ProfileSummary& summary,
                PageFunctions& functions) {
  // case.json may come from anywhere, and names no file outside its folder.
  const std::string stem = std::filesystem::path(summary.profiler).filename();
  const std::string file = stem + results::profile_extension;
  const RegularFile pprof(folder / file);
  const auto size = pprof.size();
  if (!size) {
    json["problem"] = fmt::format("Cannot read {} in the case's folder.", file);
  } else if (*size > largest_file_shown) {
    json["problem"] =
        fmt::format("{} is over {}, too large for this page. Open {}.svg, or use `caseprof top`.", file,
                    text::format_quantity(largest_file_shown, "bytes"), stem);
  } else {
    // The other cases do not depend on this one.
    try {
      json["stacks"] = packed_stacks(pprof.read(0, *size), summary, functions);
    } catch (const std::runtime_error& error) {
      json["problem"] = fmt::format("Cannot show {}: {}. Record it again.", file, error.what());
    } catch (const std::bad_alloc&) {
      json["problem"] =
          fmt::format("There was too little memory to show {}. Run `caseprof report` with more.", file);
    }
  }
  const RegularFile source(folder / (stem + std::string(results::source_extension)));
  if (const auto source_size = source.size())
    json["source"] = formats::packed(source.read(0, std::min(*source_size, largest_file_shown)));
}

PageJson profile_detail_json(const std::filesystem::path& folder, const results::ProfileSummary& summary,
                             PageFunctions& functions) {
  PageJson json = PageJson::object();
  if (summary.has_stacks()) put_stacks(json, folder, summary, functions);
  for (const text::Table& table : summary.tables) json["tables"].push_back(findings_json(table));
  for (const results::IterationCost& cost : summary.per_iteration) {
    json["perIteration"].push_back(
        {{"function", cost.function}, {"self", cost.self_ns}, {"inclusive", cost.inclusive_ns}});
  }
  return json;
}

}  // namespace

PageJson benchmark_row_json(const results::BenchmarkResult& row) {
  PageJson json;
  json["aggregate"] = row.aggregate;
  json["label"] = row.label;
  json["iterations"] = row.iterations;
  json["real"] = row.real_time_ns;
  json["cpu"] = row.cpu_time_ns;
  PageJson& counters = json["counters"] = PageJson::array();
  for (const auto& [name, value] : row.counters)
    counters.push_back(
        {{"name", name}, {"unit", name == "bytes_per_second" ? "bytes" : "count"}, {"value", value}});
  return json;
}

PagePart case_detail(const std::filesystem::path& root, const results::StoredCase& stored,
                     const std::vector<std::string>& problems) {
  PagePart part;
  const std::filesystem::path folder = root / stored.folder;
  PageJson json;
  json["profiles"] = json["benchmark"] = PageJson::array();
  for (const results::ProfileSummary& summary : stored.record.profiles)
    json["profiles"].push_back(profile_detail_json(folder, summary, part.functions));
  for (const results::BenchmarkResult& row : stored.record.benchmark)
    json["benchmark"].push_back(benchmark_row_json(row));
  const RegularFile log(folder / results::output_file);
  if (const auto size = log.size()) json["output"] = output_json(log, *size);
  json["problems"] = problems;
  json["rerun"] = stored.record.rerun;
  json["files"] = file_links(root, stored.folder);
  part.json = page_text(json);
  return part;
}

}  // namespace caseprof::report
