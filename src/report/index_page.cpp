#include "report/index_page.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cstring>
#include <iterator>

#include "formats/quantity.hpp"
#include "formats/short_names.hpp"
#include "formats/text.hpp"
#include "os/command.hpp"
#include "os/files.hpp"
#include "report/phrases.hpp"
#include "web/index.css.hpp"

namespace caseprof::report {
namespace {

using formats::escape_markup;
using formats::format_quantity;
using results::StoredCase;

constexpr std::size_t hottest_function_columns = 44;

std::string relative_url(const std::filesystem::path& path) {
  std::string url;
  for (const unsigned char byte : path.string()) {
    const bool plain = (byte < 0x80 && std::isalnum(byte) != 0) ||
                       std::string_view("/._-~@=").find(static_cast<char>(byte)) != std::string_view::npos;
    url += plain ? std::string(1, static_cast<char>(byte)) : fmt::format("%{:02X}", byte);
  }
  return url;
}

std::string to_the_second(const std::string& time) {
  const std::size_t fraction = time.find('.');
  return fraction == std::string::npos ? time : time.substr(0, fraction) + 'Z';
}

// Keeps the line breaks.
std::string escape_lines(std::string_view text) {
  std::string markup;
  for (std::size_t end = 0; (end = text.find('\n')) != std::string_view::npos; text.remove_prefix(end + 1)) {
    markup += escape_markup(text.substr(0, end)) + '\n';
  }
  return markup + escape_markup(text);
}

// Relative to the case's folder, flame graphs first. Sections have their own rows.
std::vector<std::filesystem::path> files_of_case(const std::filesystem::path& folder) {
  std::vector<std::filesystem::path> files;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (entry.depth() == 0 && entry->path().filename() == results::sections_folder)
      entry.disable_recursion_pending();
    std::error_code not_a_file;
    if (entry->is_regular_file(not_a_file)) files.push_back(entry->path().lexically_relative(folder));
  }
  std::ranges::sort(files, {}, [](const std::filesystem::path& file) {
    return std::tuple(file.has_parent_path(), file.extension() != ".svg", file.extension() == ".json",
                      file.string());
  });
  return files;
}

class IndexWriter {
 public:
  IndexWriter(const std::filesystem::path& root, const results::FolderContent& content)
      : root_(root), content_(content) {}

  std::string write() && {
    const std::string command = content_.run.command.empty() ? "" : os::shell_line({content_.run.command});
    put(R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>caseprof: {}</title>
<style>
{}</style>
<h1>caseprof</h1>
)",
        escape_markup(command.empty() ? root_.filename().string() : command), web::index_css);
    if (!command.empty()) put("<p class=\"command\"><code>{}</code></p>\n", escape_markup(command));
    put_context();
    put_totals();
    for (const std::string& problem : content_.problems)
      put("<p class=\"problem\">{}</p>\n", escape_markup(problem));
    for (const std::string& warning : content_.merge_warnings)
      put("<p class=\"problem\">{}</p>\n", escape_markup(warning));
    put_cases();
    return std::move(page_);
  }

 private:
  template <typename... Arguments>
  void put(fmt::format_string<Arguments...> pattern, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(page_), pattern, std::forward<Arguments>(arguments)...);
  }

  void put_context() {
    const results::RunContext& context = content_.context;
    if (context.caseprof_version.empty()) return;
    put("<p class=\"context\">{} &middot; <a href=\"run.json\">run.json</a></p>\n",
        escape_markup(fmt::format("{} · {} · {}, {} · Linux {} · caseprof {}", to_the_second(context.started),
                                  context.host, context.cpu_model, counted(context.cpus, "CPU"),
                                  context.kernel_version, context.caseprof_version)));
  }

  bool is_from_earlier_run(const StoredCase& stored) const {
    return stored.record.finished < content_.context.started;
  }

  void put_totals() {
    put("<p class=\"totals\"><b>{}</b>", counted(std::ssize(content_.cases), "case"));
    for (const results::Status status : results::all_statuses) {
      const auto count = std::ranges::count(content_.cases, status,
                                            [](const StoredCase& stored) { return stored.record.status; });
      if (count > 0) put(R"( <span class="status {0}">{1} {0}</span>)", results::name_of(status), count);
    }
    const auto earlier = std::ranges::count_if(
        content_.cases, [this](const StoredCase& stored) { return is_from_earlier_run(stored); });
    if (earlier > 0) put(R"( <span class="status earlier">{} from before this run</span>)", earlier);
    put("</p>\n");
  }

  // Within each suite, what went wrong comes first.
  void put_cases() {
    if (content_.cases.empty()) return;
    std::vector<const StoredCase*> cases;
    for (const StoredCase& stored : content_.cases) cases.push_back(&stored);
    std::ranges::stable_sort(cases, [](const StoredCase* left, const StoredCase* right) {
      const results::CaseRecord& a = left->record;
      const results::CaseRecord& b = right->record;
      if (a.id.suite != b.id.suite) return a.id.suite < b.id.suite;
      if (is_failure(a.status) != is_failure(b.status)) return is_failure(a.status);
      return ::strverscmp(a.id.name.c_str(), b.id.name.c_str()) < 0;
    });
    put(R"(<table>
<thead><tr><th>Status<th>Case<th class="number">Wall<th class="number">CPU<th class="number">Peak memory)"
        R"(<th>Hottest function<th class="number">Samples<th>Files</thead>)"
        "\n");
    std::string_view suite;
    for (const StoredCase* stored : cases) {
      if (stored->record.id.suite != suite) {
        suite = stored->record.id.suite;
        put("<tbody class=\"suite\"><tr><th colspan=\"8\">{}</tbody>\n", escape_markup(suite));
      }
      put_case(*stored, 0);
    }
    put("</table>\n");
  }

  void put_case(const StoredCase& stored, int depth) {
    const results::CaseRecord& record = stored.record;
    const std::vector<std::filesystem::path> files = files_of_case(root_ / stored.folder);
    put(R"(<tbody class="{}" style="--depth:{}"><tr>)", depth == 0 ? "case" : "section", depth);
    put(R"(<td><span class="status {0}">{0}</span><td class="name">)", results::name_of(record.status));
    if (!files.empty() && files.front().extension() == ".svg") {
      put_link(stored.folder / files.front(), display_name(record.id));
    } else {
      page_ += escape_markup(display_name(record.id));
    }
    if (record.runs > 1) put(" <small>{}</small>", counted(record.runs, "run"));
    if (depth == 0 && is_from_earlier_run(stored)) {
      put(R"( <small class="damage earlier">earlier run {}</small>)",
          escape_markup(to_the_second(record.finished)));
    }
    put_measure(record.wall_ns, "nanoseconds");
    put_measure(record.cpu_ns(), "nanoseconds");
    put_measure(record.peak_memory_bytes, "bytes");
    put_hottest(record);
    put_sampling(record);
    put(R"(<td class="files">)");
    for (const std::filesystem::path& file : files) put_link(stored.folder / file, file.string());
    put_details(record);
    put("</tbody>\n");
    for (const StoredCase& section : stored.sections) put_case(section, depth + 1);
  }

  void put_link(const std::filesystem::path& target, std::string_view text) {
    put(R"(<a href="{}">{}</a> )", relative_url(target), escape_markup(text));
  }

  void put_measure(std::int64_t value, std::string_view unit) {
    put(R"(<td class="number">{})", value > 0 ? format_quantity(static_cast<double>(value), unit) : "");
  }

  void put_hottest(const results::CaseRecord& record) {
    put(R"(<td class="hottest">)");
    const results::ProfileSummary* summary = leading_profile(record);
    if (summary == nullptr) return;
    put(R"(<span class="share" style="--share:{:.0f}%">{}</span> <code title="{}">{}</code>)",
        100 * static_cast<double>(summary->hottest_self) /
            std::max(1.0, static_cast<double>(summary->hottest_whole())),
        escape_markup(hottest_share(*summary)), escape_markup(summary->hottest_function),
        escape_markup(formats::fit_name(summary->hottest_function, hottest_function_columns)));
  }

  void put_sampling(const results::CaseRecord& record) {
    put(R"(<td class="number">)");
    for (const results::ProfileSummary& summary : record.profiles) {
      if (!summary.sampling) continue;
      const results::Sampling& sampling = *summary.sampling;
      const std::string lost = format_quantity(static_cast<double>(sampling.lost_samples), "count") + " lost";
      const std::string truncated =
          escape_markup(formats::format_share(sampling.truncated_share(), 1)) + " truncated";
      put(R"(<div title="{}, {}">{}{}</div>)", lost, truncated,
          record.profiles.size() > 1 ? escape_markup(summary.profiler) + " " : "",
          format_quantity(static_cast<double>(sampling.samples), "count"));
      if (sampling.lost_samples > 0) put(R"(<div class="damage">{}</div>)", lost);
      if (sampling.truncated_samples > 0) put(R"(<div class="damage">{}</div>)", truncated);
    }
  }

  void put_benchmark(const results::BenchmarkResult& result) {
    put(R"(<p class="benchmark">)");
    if (!result.aggregate.empty()) put("<span>{}</span> ", escape_markup(result.aggregate));
    put("<span><b>{}</b> per iteration</span> ", format_quantity(result.real_time_ns, "nanoseconds"));
    if (result.cpu_time_ns > 0)
      put("<span>CPU <b>{}</b></span> ", format_quantity(result.cpu_time_ns, "nanoseconds"));
    if (result.aggregate.empty()) put("<span>{}</span> ", counted(result.iterations, "iteration"));
    for (const auto& [name, value] : result.counters) {
      put("<span>{} <b>{}</b></span> ", escape_markup(name),
          format_quantity(value, name == "bytes_per_second" ? "bytes" : "count"));
    }
    put("<span>{}</span></p>", escape_markup(result.label));
  }

  void put_costs_per_iteration(const results::ProfileSummary& summary) {
    constexpr std::size_t functions_shown = 4;
    if (summary.per_iteration.empty()) return;
    put(R"(<p class="benchmark"><span>Per iteration of the timed loop:</span> )");
    for (const auto& cost :
         std::span(summary.per_iteration).first(std::min(functions_shown, summary.per_iteration.size()))) {
      put(R"(<span><code title="{}">{}</code> <b>{}</b></span> )", escape_markup(cost.function),
          escape_markup(formats::fit_name(cost.function, hottest_function_columns)),
          format_quantity(cost.self_ns, "nanoseconds"));
    }
    put("</p>");
  }

  void put_tables(const results::ProfileSummary& summary) {
    if (summary.tables.empty()) return;
    put("<details><summary>{} {}</summary>", escape_markup(summary.profiler),
        escape_markup(summary.headline));
    for (const formats::Table& table : summary.tables)
      put("<pre>{}</pre>", escape_lines(formats::table_text(table)));
    put("</details>");
  }

  void put_details(const results::CaseRecord& record) {
    const std::vector<std::string> warnings = warnings_of(record);
    const bool shows_rerun = is_failure(record.status) && !record.rerun.empty();
    const bool has_tables = std::ranges::any_of(
        record.profiles, [](const results::ProfileSummary& summary) { return !summary.tables.empty(); });
    if (record.reason.empty() && !shows_rerun && record.benchmark.empty() && warnings.empty() && !has_tables)
      return;
    put(R"(<tr class="details"><td><td colspan="7">)");
    if (!record.reason.empty()) put(R"(<p class="reason">{}</p>)", escape_lines(record.reason));
    if (shows_rerun) put(R"(<p class="rerun">Rerun: <code>{}</code></p>)", escape_lines(record.rerun));
    for (const results::BenchmarkResult& result : record.benchmark) put_benchmark(result);
    for (const results::ProfileSummary& summary : record.profiles) put_costs_per_iteration(summary);
    for (const results::ProfileSummary& summary : record.profiles) put_tables(summary);
    for (const std::string& warning : warnings) put(R"(<p class="warning">{}</p>)", escape_lines(warning));
  }

  const std::filesystem::path& root_;
  const results::FolderContent& content_;
  std::string page_;
};

}  // namespace

std::filesystem::path write_index(const results::ResultFolder& folder) {
  const results::FolderLock lock = folder.lock_pages();
  std::filesystem::path page = folder.path() / "index.html";
  os::write_file_atomically(page, IndexWriter(folder.path(), folder.read()).write());
  return page;
}

}  // namespace caseprof::report
