#include "suites/catch2/catch2_listing.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <pugixml.hpp>

#include <algorithm>
#include <array>
#include <sstream>

#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

// Its entries, and their number.
const RE2& wrapped_list() {
  static const RE2 list(
      R"((?s)(?:Matching|All available) test cases:\n(|.*?\n)(\d[^\na-z]*) (?:matching )?test cases?\n\n)",
      RE2::Latin1);
  return list;
}

std::string unquoted(const std::string& name) {
  return name.starts_with("\"#") && name.ends_with('"') ? name.substr(1, name.size() - 2) : name;
}

}  // namespace

std::optional<Catch2Help> read_catch2_help(const std::string& output) {
  static const RE2 banner(R"(\nCatch2? v(\d+)\.\d+)", RE2::Latin1);
  // A value's name may be wrapped onto the next line.
  static const RE2 option(R"(\n  (-[^\s,]+(?:, -[^\s,]+)*)( <|[^\n]*\n  <)?)", RE2::Latin1);
  re2::StringPiece rest(output);
  Catch2Help help;
  if (!RE2::FindAndConsume(&rest, banner, &help.major_version)) return std::nullopt;
  for (std::string spellings, value; RE2::FindAndConsume(&rest, option, &spellings, &value);) {
    std::istringstream names(spellings);
    for (std::string name; std::getline(names, name, ',');)
      help.takes_value.emplace(trimmed(name), !value.empty());
  }
  return help;
}

std::optional<std::vector<ListedTest>> read_catch2_2_listing(const std::string& output) {
  static const RE2 entry(R"((?s)(.*?)\t@([^\t\n]*:\d[^\n]*)\n)", RE2::Latin1);
  re2::StringPiece rest(output);
  std::string wrapped;
  std::string printed_count;
  if (!RE2::FindAndConsume(&rest, wrapped_list(), &wrapped, &printed_count)) return std::nullopt;
  const auto count = static_cast<std::size_t>(local_integer(printed_count));

  std::vector<ListedTest> tests;
  while (tests.size() < count) {
    ListedTest& test = tests.emplace_back();
    if (!RE2::Consume(&rest, entry, &test.name, &test.location)) return std::nullopt;
    test.name = unquoted(test.name);
  }

  // A test starts at two spaces, and its tags at six.
  std::vector<std::string> tags;
  std::istringstream lines(wrapped);
  for (std::string line; std::getline(lines, line);) {
    const std::size_t indent = line.find_first_not_of(' ');
    if (indent == 2 || tags.empty()) tags.emplace_back();
    if (indent == 6) tags.back() += line.substr(indent);
  }
  // A name that starts with spaces hides where a test starts.
  if (tags.size() != tests.size()) return tests;
  for (std::size_t index = 0; index < count; ++index) tests[index].tags = tags[index];
  return tests;
}

std::optional<std::vector<ListedTest>> read_catch2_3_listing(const std::string& xml) {
  static const RE2 element(R"((?s)(<MatchingTests(?:/>|>.*</MatchingTests>)))", RE2::Latin1);
  re2::StringPiece list;
  pugi::xml_document document;
  if (!RE2::PartialMatch(xml, element, &list) ||
      !document.load_buffer(list.data(), list.size(), pugi::parse_escapes, pugi::encoding_utf8))
    return std::nullopt;
  std::vector<ListedTest> tests;
  for (const pugi::xml_node test : document.child("MatchingTests").children("TestCase")) {
    const pugi::xml_node source = test.child("SourceInfo");
    tests.push_back({.name = test.child_value("Name"),
                     .location = fmt::format("{}:{}", source.child_value("File"), source.child_value("Line")),
                     .tags = test.child_value("Tags")});
  }
  return tests;
}

std::optional<std::vector<ListedTest>> read_catch2_3_names(const std::string& usual,
                                                           const std::string& quiet) {
  std::array<re2::StringPiece, 3> parts;
  if (!wrapped_list().Match(usual, 0, usual.size(), RE2::UNANCHORED, parts.data(), parts.size()))
    return std::nullopt;
  const std::string_view noise(usual.data(), parts[0].data() - usual.data());
  std::istringstream lines(quiet);
  std::string line;
  for (auto left = std::ranges::count(noise, '\n'); left > 0; --left) std::getline(lines, line);
  lines.ignore(static_cast<std::streamsize>(noise.size() - (noise.rfind('\n') + 1)));
  std::vector<ListedTest> tests;
  for (auto left = local_integer({parts[2].data(), parts[2].size()}); left > 0; --left) {
    if (!std::getline(lines, line)) return std::nullopt;
    tests.push_back({.name = unquoted(line)});
  }
  return tests;
}

void restore_catch2_bytes(std::vector<ListedTest>& tests, const std::string& quiet) {
  static const RE2 escape(R"((?s)(.*?)\\x([0189A-F][0-9A-F]|7F))", RE2::Latin1);
  for (ListedTest& test : tests) {
    re2::StringPiece rest(test.name);
    std::string bytes;
    unsigned byte = 0;
    for (std::string text; RE2::Consume(&rest, escape, &text, RE2::Hex(&byte));)
      bytes += text + static_cast<char>(byte);
    if (!bytes.empty() && quiet.find(test.name) == std::string::npos)
      test.name = bytes.append(rest.data(), rest.size());
  }
}

}  // namespace caseprof::suites
