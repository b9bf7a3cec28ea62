#include "suites/doctest/doctest_progress.hpp"

#include <re2/re2.h>

#include <map>

#include "suites/doctest/doctest_report.hpp"

namespace caseprof::suites {
namespace {

class DoctestProgress final : public RunReader {
 public:
  explicit DoctestProgress(const std::vector<ListedTest>& tests) {
    for (const ListedTest& test : tests)
      unbegun_.emplace(std::pair(test.name, test.location), unbegun_.size());
  }

 private:
  void read_report() override {
    while (is_in_test_ ? end_test() : begin_test()) is_in_test_ = !is_in_test_;
  }

  // A test that is left out has an empty element.
  bool begin_test() {
    static const RE2 opening(R"re((<TestCase(?: \w+="[^"]*")+>))re", RE2::Latin1);
    re2::StringPiece tag;
    if (!RE2::PartialMatch(unread_, opening, &tag)) {
      unread_.erase(0, std::min(unread_.rfind('<'), unread_.size()));
      return false;
    }
    const ListedTest test = read_doctest_element(std::string(tag)).test;
    unread_.erase(0, tag.data() - unread_.data());
    searched_ = 0;
    const auto [found, none] = unbegun_.equal_range({test.name, test.location});
    edge(shared, found != none ? unbegun_.extract(found).mapped() : shared);
    return true;
  }

  bool end_test() {
    constexpr std::string_view closing = "</TestCase>";
    const std::size_t at = unread_.find(closing, searched_);
    searched_ = unread_.size() - std::min(unread_.size(), closing.size());
    if (at == std::string::npos) return false;
    const DoctestElement element = read_doctest_element(unread_.substr(0, at + closing.size()));
    unread_.erase(0, at + closing.size());
    const Owner own = running_;
    // After a crash, doctest lets the signal end the process.
    edge(own, element.has_crashed ? own : shared);
    add_lines(own, element.messages);
    if (own != shared && !element.has_crashed) end(own, element.verdict);
    return true;
  }

  void read_end() override {
    if (!is_in_test_) return;
    edge(running_, running_);
    add_lines(running_, read_doctest_element(unread_).messages);
  }

  std::multimap<std::pair<std::string, std::string>, Owner> unbegun_;
  bool is_in_test_ = false;
  std::size_t searched_ = 0;
};

}  // namespace

std::shared_ptr<RunReader> doctest_progress_reader(const std::vector<ListedTest>& tests) {
  return std::make_shared<DoctestProgress>(tests);
}

}  // namespace caseprof::suites
