// caseprof run -p latency -- spans_example
// Queries that hit the cache and those that miss it take different steps, so each kind gets its own
// percentiles.
#include <caseprof/caseprof.hpp>

#include <cstdio>
#include <string>
#include <unordered_map>

#include "sample_text.hpp"
#include "word_index.hpp"

namespace {

class Server {
 public:
  Server() {
    CASEPROF_SPAN("load");
    for (const std::string& order : search::sample_orders(2000)) {
      CASEPROF_SPAN("add");
      index_.add(order);
    }
  }

  std::string answer(const std::string& query) {
    CASEPROF_SPAN("query");
    const auto [cached, is_new] = cache_.try_emplace(query);
    if (is_new) {
      CASEPROF_SPAN("search");
      cached->second = index_.find(query);
    } else {
      CASEPROF_MARK("cache hit");
    }
    CASEPROF_SPAN("format");
    std::string reply;
    for (const int document : cached->second) reply += std::to_string(document) + ' ';
    return reply;
  }

 private:
  search::WordIndex index_;
  std::unordered_map<std::string, search::DocumentIds> cache_;
};

}  // namespace

int main() {
  Server server;
  std::size_t bytes = 0;
  for (int turn = 0; turn < 5000; ++turn)
    bytes += server.answer("order " + std::to_string(turn % 500)).size();
  std::printf("%zu bytes of replies\n", bytes);
}
