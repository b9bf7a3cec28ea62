#include "report/page.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <iterator>

#include "analysis/names.hpp"
#include "formats/packed.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/parallel.hpp"
#include "report/page_json.hpp"
#include "text/safe_text.hpp"
#include "web/viewer/main.js.hpp"
#include "web/viewer/viewer.css.hpp"

namespace caseprof::report {
namespace {

constexpr std::size_t most_embedded_bytes = std::size_t{8} << 20;
constexpr std::size_t most_embedded_before_minor = std::size_t{1} << 20;
constexpr std::size_t script_bytes = std::size_t{2} << 20;
constexpr std::string_view script_prefix = "parts-";

// The parts come last, so that the page is shown before they have been read.
constexpr std::string_view page_pattern = R"(<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src 'unsafe-inline' 'self' file:; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>caseprof: {}</title>
<style>
{}</style>
<main><p class="empty">This page needs JavaScript. The .svg flame graphs in each case's folder do not.</p></main>
<script type="application/json" id="report">{}</script>
<script type="application/json" id="names">{}</script>
<script>
{}</script>
{}<script type="application/json" id="functions">"{}"</script>
<script type="application/json" id="part-files">{{{}}}</script>
)";

// A StoredName.
PageJson name_json(const std::string& name) {
  auto [spellings, bare] = analysis::spelled(name);
  PageJson json{name, bare};
  std::move(spellings.begin() + 1, spellings.end(), std::back_inserter(json));
  return json;
}

std::string functions_text(const PageFunctions& functions) {
  constexpr std::size_t worth_a_thread = 1000;
  std::vector<std::string> entries(functions.values().size());
  os::in_parallel(entries.size(), worth_a_thread, [&](std::size_t index) {
    const auto& [function, role] = functions[index];
    PageJson entry = PageJson::array();
    entry.push_back(name_json(function.name));
    for (const std::string_view field : {name_of(role), {function.file}, {function.module}})
      entry.emplace_back(field);
    entries[index] = page_text(entry);
  });
  return fmt::format("[{}]", fmt::join(entries, ","));
}

}  // namespace

Page::Page(std::filesystem::path folder, std::string name)
    : folder_(std::move(folder)), data_folder_(std::move(name) + "-data") {}

const std::string& Page::spelled(const std::string& name) { return *names_.insert(name).first; }

std::size_t Page::add_part(const PagePart& part, Importance importance) {
  std::vector<std::size_t> functions;
  for (const PageFunction& function : part.functions.values())
    functions.push_back(functions_.intern(function));
  const std::string json = fmt::format("[{},[{}]]", part.json, fmt::join(functions, ","));
  const std::size_t room = importance == Importance::major ? most_embedded_bytes : most_embedded_before_minor;
  const std::size_t number = part_count_++;
  if (data_folder_.empty() || embedded_.size() + json.size() <= room) {
    fmt::format_to(std::back_inserter(embedded_),
                   "<script type=\"application/json\" id=\"part-{}\">{}</script>\n", number, json);
    return number;
  }
  fmt::format_to(std::back_inserter(pending_parts_), "{}:{},\n", number, json);
  pending_numbers_.push_back(number);
  if (pending_parts_.size() >= script_bytes) write_script();
  return number;
}

// Named by its content, so that a page left open never shows a later run's data as its own.
void Page::write_script() {
  const std::filesystem::path folder = folder_ / data_folder_;
  std::error_code ignored;
  std::filesystem::create_directory(folder, ignored);
  if (std::filesystem::is_symlink(folder, ignored))
    throw os::Error(fmt::format("cannot use {}: it is a link, not a folder. Remove it.", folder.string()));
  const std::string name = fmt::format("{}{:016x}.js", script_prefix, text::stable_hash(pending_parts_));
  os::write_file_atomically(folder / name, "document.currentScript.parts = {\n" + pending_parts_ + "};\n");
  scripts_.insert(name);
  script_entries_.push_back(
      fmt::format(R"("{}/{}":[{}])", data_folder_, name, fmt::join(pending_numbers_, ",")));
  pending_parts_.clear();
  pending_numbers_.clear();
}

std::string Page::html(std::string_view title, std::string_view report_json) {
  if (!pending_numbers_.empty()) write_script();
  PageJson names = PageJson::array();
  for (const std::string& name : names_) names.push_back(name_json(name));
  return fmt::format(page_pattern, text::escape_markup(title), web::viewer_viewer_css, report_json,
                     page_text(names), web::viewer_main_js, embedded_,
                     formats::packed(functions_text(functions_)), fmt::join(script_entries_, ","));
}

void Page::remove_stale_scripts() const {
  const std::filesystem::path folder = folder_ / data_folder_;
  std::error_code ignored;
  if (std::filesystem::is_symlink(folder, ignored)) return;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (name.starts_with(script_prefix) && !scripts_.contains(name)) ::unlink(entry.path().c_str());
  }
  if (scripts_.empty()) ::rmdir(folder.c_str());
}

std::string relative_url(const std::filesystem::path& path) {
  std::string url;
  for (const char byte : path.string()) {
    const auto code = static_cast<unsigned char>(byte);
    if ((code < 0x80 && std::isalnum(code) != 0) || std::string_view("/._-~@=+").find(byte) != url.npos) {
      url += byte;
    } else {
      url += fmt::format("%{:02X}", code);
    }
  }
  return url;
}

}  // namespace caseprof::report
