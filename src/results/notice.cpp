#include "results/notice.hpp"

#include <algorithm>
#include <tuple>

namespace caseprof::results {

bool Notice::is_like(const Notice& other) const {
  return std::tie(code, cause, subject, detail, limit) ==
         std::tie(other.code, other.cause, other.subject, other.detail, other.limit);
}

Notice notice(NoticeCode code, std::string sentence) { return {.code = code, .detail = std::move(sentence)}; }

void add_notice(Notices& notices, const Notice& added) {
  const auto known = std::ranges::find_if(notices, [&](const Notice& each) { return each.is_like(added); });
  if (known == notices.end()) return notices.push_back(added);
  known->amount += added.amount;
  known->whole += added.whole;
}

void add_notices(Notices& notices, const Notices& added) {
  for (const Notice& each : added) add_notice(notices, each);
}

void remove_notices(Notices& notices, NoticeCode code) {
  std::erase_if(notices, [code](const Notice& each) { return each.code == code; });
}

const Notice* find_notice(const Notices& notices, NoticeCode code) {
  const auto found = std::ranges::find(notices, code, &Notice::code);
  return found == notices.end() ? nullptr : &*found;
}

Notices hints_in(Notices notices) {
  std::erase_if(notices, [](const Notice& each) { return !is_hint(each); });
  return notices;
}

Notices warnings_in(Notices notices) {
  std::erase_if(notices, is_hint);
  return notices;
}

std::vector<std::string> sentences_of(const Notices& notices) {
  std::vector<std::string> sentences;
  sentences.reserve(notices.size());
  for (const Notice& each : notices) sentences.push_back(sentence_of(each));
  return sentences;
}

}  // namespace caseprof::results
