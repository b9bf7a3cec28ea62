#include "sections/namesakes.hpp"

#include <algorithm>

#include "os/files.hpp"
#include "os/guarded_paths.hpp"
#include "results/json.hpp"
#include "results/result_folder.hpp"

namespace caseprof::sections {
namespace {

bool is_cut_short(const results::CaseRecord& record) {
  return record.status == results::Status::interrupted || record.status == results::Status::crashed;
}

bool is_one_of_its_runs(const results::CaseRecord& record) {
  return record.section_runs && record.section_runs->number > 0;
}

}  // namespace

Namesakes::Namesakes(const std::filesystem::path& parent, const results::CaseRecord& section,
                     std::string since)
    : since_(std::move(since)) {
  results::CaseId id = section.id;
  const auto add_if_there = [&](const std::string& name) {
    const std::filesystem::path folder = parent / name;
    if (!results::is_real_folder(folder)) return false;
    try {
      results::CaseRecord record = results::read_case(folder);
      if (record.id != id || results::are_different_programs(record.program, section.program)) return false;
      entries_.push_back({folder, std::move(record)});
      return true;
    } catch (const std::runtime_error&) {
      return false;
    }
  };
  id.occurrence = 1;
  while (add_if_there(results::folder_name(id)) || add_if_there(results::hashed_folder_name(id)))
    ++id.occurrence;
}

// A result from the future was stored by another clock.
bool Namesakes::is_current(const results::CaseRecord& record) const {
  return record.finished >= since_ && record.finished <= results::utc_now();
}

int Namesakes::occurrence_for(const results::CaseRecord& section) const {
  const auto may_go = [&](const Entry& entry) {
    const results::CaseRecord& earlier = entry.record;
    if (!is_current(earlier)) return is_cut_short(earlier) || !is_cut_short(section);
    return is_one_of_its_runs(earlier) && is_one_of_its_runs(section) &&
           is_cut_short(earlier) == is_cut_short(section);
  };
  return static_cast<int>(std::ranges::find_if(entries_, may_go) - entries_.begin()) + 1;
}

std::int64_t Namesakes::runs_so_far() const {
  std::int64_t count = 0;
  for (const Entry& entry : entries_) {
    if (is_current(entry.record) && entry.record.section_runs && is_one_of_its_runs(entry.record))
      count = std::max(count, entry.record.section_runs->count);
  }
  return count;
}

void Namesakes::update(const results::CaseRecord& stored) {
  for (auto& [folder, record] : entries_) {
    if (record.id == stored.id) continue;
    if (!is_current(record)) {
      if (!is_cut_short(stored)) os::guarded_remove(folder);
    } else if (record.section_runs && stored.section_runs && is_one_of_its_runs(record) &&
               is_one_of_its_runs(stored)) {
      record.section_runs->count = stored.section_runs->count;
      os::write_file_atomically(folder / results::case_file, results::write_case_json(record));
    }
  }
}

}  // namespace caseprof::sections
