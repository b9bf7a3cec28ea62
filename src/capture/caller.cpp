#include "capture/caller.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "os/error.hpp"
#include "os/guarded_paths.hpp"
#include "os/read_to_end.hpp"
#include "os/text.hpp"
#include "text/safe_text.hpp"

namespace caseprof::capture {
namespace {

// Nothing if there is none.
std::optional<std::string> read_verdict_file(const std::filesystem::path& path) {
  const os::Location location = os::locate(path, os::Access::read);
  if (location.folder) os::refuse_if_planted(location, path);
  const os::Descriptor file = location.open(O_RDONLY);
  auto text = file ? os::read_to_end(file) : std::nullopt;
  if (!text && errno != ENOENT) throw os::Error("cannot read the verdict file: " + os::describe_errno(errno));
  return text;
}

void read_verdict(std::string_view text, results::CaseRecord& record) {
  constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";
  constexpr std::size_t quoted_columns = 40;
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  const std::size_t line_end = std::min(text.find('\n'), text.size());
  const std::string_view word = os::trim(text.substr(0, line_end));
  const auto* status =
      std::ranges::find(results::all_statuses, word, [](results::Status each) { return name_of(each); });
  if (status != results::all_statuses.end()) {
    record.status = *status;
    record.reason = os::trim(text.substr(line_end));
    return;
  }
  record.status = results::Status::failed;
  record.reason = fmt::format(
      "the first line of the verdict file is '{}', but must be passed, failed, crashed, timeout, skipped or "
      "interrupted",
      text::clip(text::printable(word), quoted_columns));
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
  try {
    if (const auto text = read_verdict_file(*verdict_file)) read_verdict(*text, record);
  } catch (const os::Error& error) {
    record.reason = error.what();
    record.status = results::Status::failed;
  }
}

}  // namespace caseprof::capture
