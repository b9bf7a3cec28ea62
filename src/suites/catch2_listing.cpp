#include "suites/catch2_listing.hpp"

#include <fmt/core.h>
#include <re2/re2.h>
#include <pugixml.hpp>

#include <sstream>

namespace caseprof::suites {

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
  static const RE2 first_list(
      R"((?s)(?:Matching|All available) test cases:\n(|.*?\n)(\d+) (?:matching )?test cases?\n\n)",
      RE2::Latin1);
  static const RE2 entry(R"((?s)(.*?)\t@([^\t\n]*:\d+)\n)", RE2::Latin1);
  re2::StringPiece rest(output);
  std::string wrapped;
  std::size_t count = 0;
  if (!RE2::FindAndConsume(&rest, first_list, &wrapped, &count)) return std::nullopt;

  std::vector<ListedTest> tests;
  while (tests.size() < count) {
    ListedTest& test = tests.emplace_back();
    if (!RE2::Consume(&rest, entry, &test.name, &test.location)) return std::nullopt;
    if (test.name.starts_with("\"#") && test.name.ends_with('"'))
      test.name = test.name.substr(1, test.name.size() - 2);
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

std::optional<std::vector<ListedTest>> read_catch2_3_listing(const std::filesystem::path& path) {
  pugi::xml_document document;
  if (!document.load_file(path.c_str(), pugi::parse_escapes, pugi::encoding_utf8) ||
      document.child("MatchingTests").empty())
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

}  // namespace caseprof::suites
