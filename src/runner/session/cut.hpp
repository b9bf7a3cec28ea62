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

// One message of a framework's helper, in these words:
//   hello       the first; the answer has the settings, and the prefix of the files by which large things
//   travel listed      the file `listing` has the cases, and the recorder marks those to run in `chosen` next
//   the Activity that follows case        the listed case that begins; with `alone`, without child processes
//   status, reason, output, done   the open case's verdict; that the file `output` is written; that it has
//   ended repetitions, fails_again, iterations, timed_ns, not_marked   how its repeats and timed calls went
//   withdrawn   another recorder stores that case
//   exit        the status of a session that caseprof did not start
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
