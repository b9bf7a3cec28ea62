#include "results/renewal.hpp"

#include <algorithm>
#include <optional>

#include "os/error.hpp"

namespace caseprof::results {
namespace {

CaseId own_id(const CaseRecord& record) {
  return {record.own_suite.value_or(record.id.suite), record.id.name, record.id.occurrence};
}

}  // namespace

bool Renewal::supersedes(const CaseRecord& earlier) const {
  // A result that names neither its run nor its program is known by its suite alone.
  const bool is_same_program =
      earlier.program.empty() ? earlier.run.started.empty() : earlier.program == program;
  const CaseId id = own_id(earlier);
  return is_same_program && id.suite == suite && frameworks.contains(earlier.framework) &&
         (is_whole || cases.contains(id));
}

std::size_t remove_superseded(const ResultFolder& folder, std::span<const Renewal> renewals) {
  if (std::ranges::all_of(renewals, &std::string::empty, &Renewal::program)) return 0;
  const std::filesystem::path parent = folder.path() / cases_folder;
  std::set<std::string> current_names;
  for (const Renewal& renewal : renewals) {
    for (const CaseId& id : renewal.cases) current_names.insert(folder_name(id));
  }
  std::size_t unlisted = 0;
  std::vector<std::pair<std::filesystem::path, CaseRecord>> displaced;  // by a run at the same time
  // A case is moved out first, so that no reader meets half of it.
  std::optional<CaseDraft> bin;
  const FolderLock placing = lock_placement(parent);
  for (const std::filesystem::path& path : case_folders_in(parent)) {
    if (current_names.contains(path.filename()) || !id_of_own_case(path)) continue;
    const CaseRecord earlier = read_case(path);
    if (earlier.run.started == folder.started()) {
      if (earlier.own_suite) displaced.emplace_back(path, earlier);
      continue;
    }
    for (const Renewal& renewal : renewals) {
      if (earlier.finished < folder.started() && renewal.supersedes(earlier)) {
        if (!bin) bin = folder.draft();
        if (::rename(path.c_str(), (bin->path() / path.filename()).c_str()) != 0 && errno != ENOENT)
          throw os::system_error("cannot remove the earlier result " + path.string());
        if (!renewal.cases.contains(own_id(earlier))) ++unlisted;
        break;
      }
      if (earlier.id.suite == renewal.suite && !renewal.is_shared &&
          are_different_programs(earlier.program, renewal.program)) {
        set_aside(path, earlier, renewal.program);
        break;
      }
    }
  }
  for (const auto& [path, record] : displaced) bring_back(path, record);
  return unlisted;
}

}  // namespace caseprof::results
