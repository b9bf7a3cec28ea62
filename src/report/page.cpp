#include "report/page.hpp"

#include <fmt/format.h>

#include <cctype>
#include <iterator>

#include "formats/text.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "web/viewer.js.hpp"
#include "web/viewer/viewer.css.hpp"

namespace caseprof::report {
namespace {

constexpr std::size_t most_embedded_bytes = std::size_t{8} << 20;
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
<script>
{}</script>
{}<script type="application/json" id="part-files">{{{}}}</script>
)";

}  // namespace

Page::Page(std::filesystem::path folder, std::string name)
    : folder_(std::move(folder)), data_folder_(std::move(name) + "-data") {}

std::size_t Page::add_part(std::string_view json) {
  const std::size_t number = part_count_++;
  if (data_folder_.empty() || embedded_.size() + json.size() <= most_embedded_bytes) {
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
  const std::string name = fmt::format("{}{:016x}.js", script_prefix, formats::stable_hash(pending_parts_));
  os::write_file_atomically(folder / name, "document.currentScript.parts = {\n" + pending_parts_ + "};\n");
  scripts_.insert(name);
  script_entries_.push_back(
      fmt::format(R"("{}/{}":[{}])", data_folder_, name, fmt::join(pending_numbers_, ",")));
  pending_parts_.clear();
  pending_numbers_.clear();
}

std::string Page::html(std::string_view title, std::string_view report_json) {
  if (!pending_numbers_.empty()) write_script();
  return fmt::format(page_pattern, formats::escape_markup(title), web::viewer_viewer_css, report_json,
                     web::viewer_js, embedded_, fmt::join(script_entries_, ","));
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

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  std::size_t length = 0;
  unsigned bits = 0;
  unsigned bit_count = 0;
  for (const unsigned char byte : bytes) {
    bits = bits << 8 | byte;
    for (bit_count += 8; bit_count >= 6;) text[length++] = digits[bits >> (bit_count -= 6) & 63];
  }
  if (bit_count > 0) text[length] = digits[bits << (6 - bit_count) & 63];
  return text;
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
