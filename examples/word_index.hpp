#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace search {

using DocumentIds = std::vector<int>;  // ascending

// The runs of letters and digits, in lower case.
std::vector<std::string> split_words(std::string_view text);

// Finds the documents that hold given words.
class WordIndex {
 public:
  // Documents are numbered from zero, in the order they are added.
  int add(std::string_view text);
  // The documents that hold every word of the query.
  DocumentIds find(std::string_view query) const;

 private:
  std::unordered_map<std::string, DocumentIds> documents_by_word_;
  int document_count_ = 0;
};

}  // namespace search
