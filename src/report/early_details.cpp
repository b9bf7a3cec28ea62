#include "report/early_details.hpp"

#include "report/page_case_detail.hpp"

namespace caseprof::report {

void EarlyDetails::prepare(const std::filesystem::path& root, const results::StoredCase& stored) {
  constexpr std::size_t most_bytes = std::size_t{64} << 20;
  constexpr std::size_t bytes_per_function = 300;
  std::unique_lock lock(mutex_);
  if (bytes_ > most_bytes || stored.record.finished.empty()) return;
  lock.unlock();
  PagePart part = case_detail(root, stored, {});
  lock.lock();
  bytes_ += part.json.size() + bytes_per_function * part.functions.values().size();
  parts_.insert_or_assign({stored.folder, stored.record.finished}, std::move(part));
}

std::optional<PagePart> EarlyDetails::take(const results::StoredCase& stored) {
  const std::scoped_lock lock(mutex_);
  auto found = parts_.extract({stored.folder, stored.record.finished});
  return found ? std::optional(std::move(found.mapped())) : std::nullopt;
}

}  // namespace caseprof::report
