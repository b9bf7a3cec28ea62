#pragma once

#include <charconv>
#include <map>
#include <optional>
#include <string>

#include "record/probe/probed_process.hpp"
#include "results/case_record.hpp"

namespace caseprof::runner::session {

// What a process does until its next cut.
enum class Activity : std::uint8_t {
  shared,   // work for all cases
  test,     // a case's own
  timed,    // the calls that a case times
  repeats,  // a case again, for --min-time
  nothing,  // it has left the session
};

// One message of a framework's helper. docs/architecture.md lists the words.
class Cut : public wire::Cut {
 public:
  // Throws if it is malformed.
  explicit Cut(record::Payload payload);

  bool has(std::string_view key) const { return words_.contains(key); }
  // Empty, or zero, if it is missing.
  std::string text(std::string_view key) const;
  std::int64_t number(std::string_view key) const;
  std::optional<Activity> activity() const;
  std::optional<results::Status> status() const;

 private:
  std::map<std::string, std::string, std::less<>> words_;
};

// A word of an answer.
std::string word(std::string_view key, std::string_view value = "1");

}  // namespace caseprof::runner::session
