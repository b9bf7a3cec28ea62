#include "results/notice_sums.hpp"

#include <algorithm>

namespace caseprof::results {

Notices all_notices_of(const CaseRecord& record) {
  Notices all = record.notices;
  for (const ProfileSummary& summary : record.profiles) {
    // Two profilers that share a sampler tell of the same samples.
    for (const Notice& notice : summary.notices) {
      if (std::ranges::none_of(all, [&](const Notice& known) { return known.is_like(notice); }))
        all.push_back(notice);
    }
  }
  return all;
}

void settle_notices(ProfileSummary& sum) {
  if (!sum.sampling) return;
  const Sampling& sampling = *sum.sampling;
  if (sampling.samples >= enough_samples) remove_notices(sum.notices, NoticeCode::few_samples);
  for (Notice& notice : sum.notices) {
    if (notice.whole == 0) continue;
    if (notice.code == NoticeCode::unsampled) {
      notice.amount = sampling.unsampled_ns;
      notice.whole = sum.total;
    } else if (notice.code == NoticeCode::truncated) {
      notice.amount = sampling.truncated_samples;
      notice.whole = sampling.samples;
    }
  }
}

void NoticeTally::add(const std::string& holder, const Notices& notices) {
  Notices distinct;
  add_notices(distinct, notices);
  for (Notice& notice : distinct) {
    const auto known =
        std::ranges::find_if(entries_, [&](const Entry& entry) { return entry.sum.is_like(notice); });
    if (known == entries_.end()) {
      entries_.push_back({std::move(notice), {holder}});
    } else {
      known->sum.amount += notice.amount;
      known->sum.whole += notice.whole;
      known->holders.push_back(holder);
    }
  }
}

}  // namespace caseprof::results
