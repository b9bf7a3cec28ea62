#include "formats/line_reader.hpp"

#include <cstring>

#include "formats/limits.hpp"
#include "text/safe_text.hpp"

namespace caseprof::formats {
namespace {

constexpr std::size_t first_buffer_size = std::size_t{1} << 18;
constexpr std::size_t most_complaints = 20;
constexpr std::size_t quoted_columns = 60;
constexpr std::size_t lines_per_judged_line = 10;
constexpr std::size_t telling_rejections = 10'000;

}  // namespace

LineReader::LineReader(ByteSource source) : source_(std::move(source)), buffer_(first_buffer_size, '\0') {
  while (unread_.size() < first_buffer_size / 2 && refill()) continue;
  if (unread_.find('\n') == std::string_view::npos &&
      without_blanks(unread_).find('\r') != std::string_view::npos)
    line_end_ = '\r';
}

LineReader LineReader::preview() const {
  return LineReader(source_of(source_ ? unread_.substr(0, unread_.rfind(line_end_) + 1) : unread_));
}

bool LineReader::refill() {
  if (!source_) return false;
  const std::size_t kept = unread_.size();
  line_size_limit.check(kept);
  const std::size_t judged = used_count_ + rejected_count_;
  idle_line_limit.check(number_ - std::min(number_, lines_per_judged_line * judged));
  if (kept > 0) std::memmove(buffer_.data(), unread_.data(), kept);
  if (2 * kept > buffer_.size()) buffer_.resize(2 * buffer_.size());
  const std::size_t count = source_(std::span(buffer_).subspan(kept));
  text_size_limits.any.check(size_ += count);
  unread_ = {buffer_.data(), kept + count};
  if (count == 0) source_ = nullptr;
  return count > 0;
}

std::optional<std::string_view> LineReader::next() {
  std::size_t end = unread_.find(line_end_);
  for (std::size_t searched = unread_.size(); end == std::string_view::npos && refill();
       searched = unread_.size())
    end = unread_.find(line_end_, searched);
  if (unread_.empty()) return std::nullopt;
  line_ = unread_.substr(0, end);
  unread_.remove_prefix(std::min(line_.size() + 1, unread_.size()));
  ++number_;
  // Files that were joined have one in the middle.
  if (line_.starts_with(byte_order_mark)) line_.remove_prefix(byte_order_mark.size());
  while (!line_.empty() && is_blank(line_.back())) line_.remove_suffix(1);
  return line_;
}

void LineReader::reject(std::string_view why) {
  if (++rejected_count_ >= telling_rejections) require_fitting_format();
  if (rejected_count_ > most_complaints) return;
  const std::string start = text::printable(without_blanks(line_).substr(0, 4 * quoted_columns));
  complaints_.push_back(
      fmt::format("line {} is skipped, as {}: {}", number_, why, text::clip(start, quoted_columns)));
}

void LineReader::require_fitting_format() const {
  const std::size_t tolerated = std::max(3 * distinctive_count_, std::min(used_count_, 2 + used_count_ / 10));
  if (used_count_ > 0 && rejected_count_ <= tolerated) return;
  const std::string found =
      used_count_ == 0
          ? fmt::format("it has no usable line{}", source_ ? fmt::format(" among its first {}", number_) : "")
          : fmt::format("it seems to have another format: only {} of {} lines can be used", used_count_,
                        used_count_ + rejected_count_);
  throw std::runtime_error(fmt::format(
      "{}{}. {}", found, complaints_.empty() ? "" : " (" + complaints_.front() + ")", known_formats));
}

void LineReader::remark(std::string_view text) {
  remarks_.push_back(fmt::format("line {} {}", number_, text));
}

std::vector<std::string> LineReader::complaints() const {
  std::vector<std::string> all = complaints_;
  if (rejected_count_ > all.size())
    all.push_back(fmt::format("{} more lines are skipped.", rejected_count_ - all.size()));
  all.insert(all.end(), remarks_.begin(), remarks_.end());
  return all;
}

void LineReader::require_utf8(std::string_view text) const {
  if (text::valid_utf8(text) == text) return;
  throw std::runtime_error(
      fmt::format("line {} is not in the UTF-8 encoding. Convert the file first; from Latin-1, with `iconv "
                  "-f latin1 -t utf-8`",
                  number_));
}

}  // namespace caseprof::formats
