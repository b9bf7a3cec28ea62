// The stream does not tell a failure from a skip; what GoogleTest prints does. Its printer comes before the
// stream at a test's start and for each message, and after it at a test's end.

#include "suites/gtest/gtest_stream.hpp"

#include <re2/re2.h>

#include <charconv>
#include <unordered_map>
#include <utility>

#include "suites/framework.hpp"

namespace caseprof::suites {
namespace {

std::string url_decoded(std::string_view text) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    auto byte = static_cast<unsigned char>(text[at]);
    if (byte == '%' && at + 2 < text.size()) {
      std::from_chars(&text[at + 1], &text[at + 2] + 1, byte, 16);
      at += 2;
    }
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

class GtestStream final : public RunReader {
 public:
  explicit GtestStream(const std::vector<const Case*>& cases) {
    for (const Case* each : cases) unbegun_.emplace(each->id.name, unbegun_.size());
  }

  bool accounts_for(int exit_code, std::span<const results::Status> statuses) const override {
    return is_over_ && RunReader::accounts_for(exit_code, statuses);
  }

 private:
  struct Test {
    Owner index = shared;
    std::string name;
    std::optional<std::string> failure;  // the first
    std::string message;                 // the last
    bool has_passed = false;
  };

  // A message has line breaks of its own, and is written in one piece.
  void read_report() override {
    while (!unread_.empty() && unread_.ends_with('\n')) {
      const std::size_t length = std::min(unread_.find("\nevent="), unread_.size() - 1);
      const std::string event = unread_.substr(0, length);
      unread_.erase(0, length + 1);
      read_event(event);
    }
  }

  void read_end() override { close_test(); }

  void read_event(std::string_view event) {
    const auto is = [&event](std::string_view start) {
      const bool is_it = event.starts_with(start);
      if (is_it) event.remove_prefix(start.size());
      return is_it;
    };
    close_test();
    if (is("event=TestStart&name=")) {
      begin_test(suite_ + '.' + std::string(event));
    } else if (is("event=TestEnd&passed=")) {
      test_.has_passed = event.starts_with('1');
      edge(running_, shared);
      closing_ = std::exchange(test_, {});
    } else if (is("event=TestCaseStart&name=")) {
      suite_ = event;
      suite_failure_.reset();
      suite_message_.clear();
    } else if (is("event=TestPartResult&file=")) {
      read_message(event);
    } else if (is("event=TestProgramEnd")) {
      is_over_ = true;
    }
  }

  void begin_test(const std::string& name) {
    const auto found = unbegun_.extract(name);
    test_ = {found ? found.mapped() : shared, name, {}, suite_message_};
    std::string own_line;
    if (const std::size_t tag = printed_.rfind("[ RUN      ] "); tag != std::string::npos) {
      const std::size_t start = printed_.rfind('\n', tag) + 1;
      own_line = printed_.substr(start);
      printed_.resize(start);
    }
    edge(running_, test_.index);
    printed_ = own_line;
  }

  void read_message(std::string_view fields) {
    static const RE2 parts(R"((?s)([^&]*)&line=(-?\d+)&message=(.*))", RE2::Latin1);
    std::string file;
    std::string line;
    std::string message;
    if (!RE2::FullMatch({fields.data(), fields.size()}, parts, &file, &line, &message)) return;
    const std::string place =
        file.empty() ? "unknown file" : url_decoded(file) + (line == "-1" ? "" : ':' + line);
    message = url_decoded(message);
    const bool is_failure = printed_.rfind(place + ": Failure\n") != std::string::npos;
    const std::string reason = one_line(place + ' ' + message);
    const bool is_in_test = !test_.name.empty();
    (is_in_test ? test_.message : suite_message_) = message;
    std::optional<std::string>& failure = is_in_test ? test_.failure : suite_failure_;
    if (is_failure && !failure) failure = reason;
    if (is_failure && !is_in_test) fail_shared(reason);
  }

  // Once its result has been printed.
  void close_test() {
    const Test test = std::exchange(closing_, {});
    if (test.index == shared) return;
    static const RE2 result(R"(\[(       OK|  FAILED|  SKIPPED) +\] )", RE2::Latin1);
    std::string word;
    re2::StringPiece rest(printed_);
    if (RE2::FindAndConsume(&rest, result, &word)) {
      const std::size_t length = printed_.find('\n', printed_.size() - rest.size()) + 1;
      add_output(test.index, printed_.substr(0, length));
      printed_.erase(0, length);
    }
    end(test.index, verdict_for(test, word));
  }

  std::optional<Verdict> verdict_for(const Test& test, std::string_view printed_word) const {
    if (suite_failure_) return failure(*suite_failure_);
    if (test.has_passed) return Verdict{};
    if (test.failure) return failure(*test.failure);
    if (printed_word.ends_with("FAILED")) return failure("GoogleTest printed a failure");
    if (!printed_word.ends_with("SKIPPED")) return std::nullopt;
    const std::string message = one_line(test.message);
    return Verdict{results::Status::skipped, message.empty() ? "GTEST_SKIP" : message};
  }

  std::unordered_map<std::string, Owner> unbegun_;
  std::string suite_;
  std::optional<std::string> suite_failure_;  // in its set-up
  std::string suite_message_;
  Test test_;
  Test closing_;
  bool is_over_ = false;
};

}  // namespace

std::shared_ptr<RunReader> gtest_stream_reader(const std::vector<const Case*>& cases) {
  return std::make_shared<GtestStream>(cases);
}

}  // namespace caseprof::suites
