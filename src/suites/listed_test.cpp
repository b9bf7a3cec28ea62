#include "suites/listed_test.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>
#include <map>

#include "os/text.hpp"
#include "suites/framework.hpp"

namespace caseprof::suites {

std::string trimmed(std::string_view text) { return std::string(os::trim(text)); }

std::string folded_name(std::string_view name) {
  std::string text = trimmed(name);
  for (char& c : text) c = static_cast<char>(std::tolower(static_cast<unsigned char>(c)));
  return text;
}

std::vector<std::size_t> find_tests(const std::vector<ListedTest>& some, std::vector<ListedTest>& all) {
  const auto key = [](const ListedTest& test) { return std::tuple(test.name, test.location, test.tags); };
  std::map<std::tuple<std::string, std::string, std::string>, std::deque<std::size_t>> unclaimed;
  for (std::size_t index = 0; index < all.size(); ++index) unclaimed[key(all[index])].push_back(index);
  std::vector<std::size_t> indices;
  for (const ListedTest& test : some) {
    std::deque<std::size_t>& equals = unclaimed[key(test)];
    if (equals.empty()) {
      equals.push_back(all.size());
      all.push_back(test);
    }
    indices.push_back(equals.front());
    equals.pop_front();
  }
  return indices;
}

std::vector<Case> number_tests(const std::string& suite, const std::vector<ListedTest>& all) {
  std::vector<std::string> names(all.size());
  std::ranges::transform(all, names.begin(), &ListedTest::name);
  const auto counts = count_names(names);
  std::vector<Case> cases = number_cases(suite, names);
  for (Case& listed : cases) {
    if (const int count = counts.at(listed.id.name); count > 1) {
      listed.warnings.push_back(
          fmt::format("duplicate name: {} tests are called {}.", count, listed.id.name));
    }
  }
  return cases;
}

}  // namespace caseprof::suites
