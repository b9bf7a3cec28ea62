#include "suites/doctest/doctest_report.hpp"

#include <fmt/format.h>
#include <re2/re2.h>
#include <pugixml.hpp>

#include <algorithm>
#include <limits>

#include "os/files.hpp"
#include "suites/framework.hpp"
#include "suites/local_number.hpp"

namespace caseprof::suites {
namespace {

// After a failure the document still holds what came before it. White space in names is kept as it is.
bool load_xml(pugi::xml_document& document, std::string_view text) {
  return document.load_buffer(text.data(), text.size(), pugi::parse_escapes | pugi::parse_cdata,
                              pugi::encoding_utf8);
}

// A reporter that `main` adds writes into the same stream, even in the middle of a tag.
bool has_other_reporters_text(const std::string& text) {
  pugi::xml_document document;
  if (!load_xml(document, text)) return text.find("</doctest>") != std::string::npos;
  return !text.starts_with("<?xml") ||
         !document.select_node("//testsuites | //*[* and text()]").node().empty();
}

// Only the tags that a verdict needs, each of which is written in one piece.
std::string salvaged_report(const std::string& text) {
  static const RE2 tag(R"re((<(TestCase|OverallResultsTestCases)(?: \w+="[^"]*")+))re", RE2::Latin1);
  std::string tests;
  std::string totals;
  re2::StringPiece rest(text);
  rest.remove_prefix(std::min(text.find("<doctest binary="), text.size()));
  for (std::string found, kind; RE2::FindAndConsume(&rest, tag, &found, &kind);) {
    if (kind == "TestCase") {
      tests += found + "/>";
    } else {
      totals = found + "/>";  // any earlier ones are of a forked child that crashed
    }
  }
  return "<doctest><TestSuite>" + tests + "</TestSuite>" + totals + "</doctest>";
}

std::string location_of(pugi::xml_node node) {
  if (node.attribute("filename").empty()) return {};
  return fmt::format("{}:{}", node.attribute("filename").value(), node.attribute("line").value());
}

std::string trimmed_text(pugi::xml_node node) { return trimmed(node.text().get()); }

std::string describe_expression(pugi::xml_node node) {
  const std::string original = trimmed_text(node.child("Original"));
  const std::string expanded = trimmed_text(node.child("Expanded"));
  std::string text = fmt::format("{}({}) {}", node.attribute("type").value(), original,
                                 node.attribute("success").as_bool() ? "passed" : "failed");
  if (!expanded.empty() && expanded != original) text += ": " + expanded;
  if (!node.child("Exception").empty())
    text += ", with the exception " + trimmed_text(node.child("Exception"));
  return text;
}

// What a test said, for people.
struct Transcript {
  std::string text;
  std::string first_failure;

  void read(pugi::xml_node parent, const std::string& subcases) {
    for (const pugi::xml_node node : parent) {
      const std::string_view kind = node.name();
      const std::string_view type = node.attribute("type").value();
      if (kind == "SubCase") {
        read(node, fmt::format("{}  in: {}\n", subcases, node.attribute("name").value()));
      } else if (kind == "Expression") {
        add(node, subcases, describe_expression(node),
            !node.attribute("success").as_bool() && !type.starts_with("WARN"));
      } else if (kind == "Message") {
        add(node, subcases, fmt::format("{}: {}", type, trimmed_text(node.child("Text"))),
            type.ends_with("ERROR"));
      } else if (kind == "Exception") {
        add(node, subcases,
            (node.attribute("crash").as_bool() ? "crashed: " : "exception: ") + trimmed_text(node), true);
      }
    }
  }

  void add(pugi::xml_node node, const std::string& subcases, const std::string& message, bool is_failure) {
    const std::string location = location_of(node);
    const std::string line = location.empty() ? message : location + ": " + message;
    text += line + '\n' + subcases;
    for (const pugi::xml_node info : node.children("Info"))
      text += fmt::format("  with: {}\n", trimmed_text(info));
    if (is_failure && first_failure.empty()) first_failure = one_line(line);
  }
};

// For a test that failed though no assertion did.
std::string broken_expectation(pugi::xml_node test) {
  if (test.attribute("should_fail").as_bool()) return "it should have failed, but passed";
  if (const auto count = test.child("OverallResultsAsserts").attribute("expected_failures"))
    return fmt::format("it should have failed {} times", count.value());
  if (const auto limit = test.attribute("timeout"))
    return fmt::format("it exceeded its own time limit of {} s", limit.value());
  return "doctest reported a failure";
}

Verdict failure_of(pugi::xml_node test, const Transcript& transcript) {
  return failure(transcript.first_failure.empty() ? broken_expectation(test) : transcript.first_failure);
}

}  // namespace

std::optional<DoctestListing> read_doctest_listing(const std::string& text) {
  const std::size_t start = text.rfind("<doctest binary=");
  const std::size_t end = text.find("</doctest>", start);
  pugi::xml_document document;
  if (end == std::string::npos || !load_xml(document, text.substr(start, end - start) + "</doctest>"))
    return std::nullopt;
  const pugi::xml_node root = document.child("doctest");
  if (root.child("OverallResultsTestCases").attribute("unskipped").empty()) return std::nullopt;
  const pugi::xml_node options = root.child("Options");
  DoctestListing listing{.first = static_cast<std::size_t>(
                             std::max<std::int64_t>(1, local_integer(options.attribute("first").value())))};
  listing.has_range = listing.first > 1 || local_integer(options.attribute("last").value()) !=
                                               std::numeric_limits<unsigned>::max();
  for (const pugi::xml_node test : root.children("TestCase")) {
    listing.tests.push_back(
        {test.attribute("name").value(), location_of(test), test.attribute("testsuite").value()});
  }
  return listing;
}

DoctestElement read_doctest_element(const std::string& text) {
  pugi::xml_document document;
  const bool is_well_formed = load_xml(document, text);
  const pugi::xml_node test = document.child("TestCase");
  Transcript transcript;
  transcript.read(test, "");
  DoctestElement element{{test.attribute("name").value(), location_of(test)}, transcript.text};
  element.has_crashed =
      !test.find_node([](pugi::xml_node node) { return node.attribute("crash").as_bool(); }).empty();
  const pugi::xml_attribute success = test.child("OverallResultsAsserts").attribute("test_case_success");
  if (is_well_formed && !success.empty())
    element.verdict = success.as_bool() ? Verdict{} : failure_of(test, transcript);
  return element;
}

Verdict judge_doctest_report(const ListedTest& selected, const Attempt& attempt, os::Exit exit) {
  // There is no file if `main` has given doctest a stream, such as its standard output.
  const auto written = os::try_read_file(attempt.result_file);
  const bool is_mixed = !written || has_other_reporters_text(*written);
  const std::string text = written ? *written : os::read_file(attempt.output_file);
  if (written && is_mixed) append_to_output(attempt.output_file, text);
  pugi::xml_document document;
  const bool is_well_formed = load_xml(document, is_mixed ? salvaged_report(text) : text);
  const pugi::xml_node root = document.child("doctest");
  const pugi::xpath_node_set started = root.select_nodes("TestSuite/TestCase[not(@skipped='true')]");
  Transcript transcript;
  for (const pugi::xpath_node& test : started) transcript.read(test.node(), "");
  append_to_output(attempt.output_file, transcript.text);

  const pugi::xml_node totals = root.child("OverallResultsTestCases");
  if (exit.signal != 0 || !is_well_formed || totals.empty()) return verdict_without_report(attempt, exit);
  pugi::xml_node own;
  for (const pugi::xpath_node& test : started) {
    const std::string name = test.node().attribute("name").value();
    if (!own.empty() || name != selected.name || location_of(test.node()) != selected.location)
      return verdict_for_other_case(name);
    own = test.node();
  }
  if (own.empty()) return verdict_for_missing_case();
  const bool has_failed = totals.attribute("failures").as_int() > 0;
  if (has_failed && is_mixed) return failure("doctest reported a failure");
  if (has_failed) return failure_of(own, transcript);
  if (!exit.succeeded()) return failure(os::describe(exit) + ", though the test itself reported no failure");
  return {};
}

}  // namespace caseprof::suites
