#include "word_index.hpp"

#include <algorithm>
#include <cctype>
#include <iterator>

namespace search {
namespace {

// The example's slowdown, which docs/slow-suite.md walks through.
bool already_listed(const DocumentIds& documents, int document) {
  for (const int listed : documents) {
    if (listed == document) return true;
  }
  return false;
}

DocumentIds intersect(const DocumentIds& left, const DocumentIds& right) {
  DocumentIds both;
  std::set_intersection(left.begin(), left.end(), right.begin(), right.end(), std::back_inserter(both));
  return both;
}

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words(1);
  for (const unsigned char letter : text) {
    if (std::isalnum(letter)) {
      words.back() += static_cast<char>(std::tolower(letter));
    } else if (!words.back().empty()) {
      words.emplace_back();
    }
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

int WordIndex::add(std::string_view text) {
  const int document = document_count_++;
  for (const std::string& word : split_words(text)) {
    DocumentIds& documents = documents_by_word_[word];
    if (!already_listed(documents, document)) documents.push_back(document);
  }
  return document;
}

DocumentIds WordIndex::find(std::string_view query) const {
  DocumentIds matches;
  for (const std::string& word : split_words(query)) {
    const auto entry = documents_by_word_.find(word);
    if (entry == documents_by_word_.end()) return {};
    matches = matches.empty() ? entry->second : intersect(matches, entry->second);
    if (matches.empty()) break;
  }
  return matches;
}

}  // namespace search
