#include "capture/caller.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>

#include "formats/text.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/text.hpp"

namespace caseprof::capture {
namespace {

void read_verdict(std::string_view text, results::CaseRecord& record) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  constexpr std::size_t quoted_columns = 40;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::size_t line_end = std::min(text.find('\n'), text.size());
  const std::string_view word = os::trim(text.substr(0, line_end));
  const auto* status = std::ranges::find(results::all_statuses, word, results::name_of);
  if (status != results::all_statuses.end()) {
    record.status = *status;
    record.reason = os::trim(text.substr(line_end));
    return;
  }
  record.status = results::Status::failed;
  record.reason = fmt::format(
      "the first line of the verdict file is '{}', but must be passed, failed, crashed, timeout, skipped or "
      "interrupted",
      formats::clip(formats::printable(word), quoted_columns));
}

}  // namespace

results::CaseId Caller::identify(results::CaseId own) const {
  if (suite) own.suite = *suite;
  if (name) own = {own.suite, *name};
  return own;
}

void Caller::apply_verdict(results::CaseRecord& record) const {
  // These two are how a caller stops a server.
  const int signal = record.signal.value_or(0);
  const bool was_asked_to_end = signal == SIGTERM || signal == SIGINT;
  if (!verdict_file || (record.status == results::Status::crashed && !was_asked_to_end)) return;
  if (const auto text = os::try_read_file(*verdict_file)) {
    read_verdict(*text, record);
  } else if (errno != ENOENT) {
    record.reason = "cannot read the verdict file: " + os::describe_errno(errno);
    record.status = results::Status::failed;
  }
}

}  // namespace caseprof::capture
