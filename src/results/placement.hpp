#pragma once

#include <filesystem>
#include <string>

#include "results/case_record.hpp"
#include "results/drafts.hpp"

// Which folder a case gets, and what becomes of a result that is there already.
namespace caseprof::results {

// What becomes of the rounds of an earlier result that is replaced.
enum class EarlierRounds : bool { removed, kept };

// Moves the draft into `parent` and returns its name there. It replaces an earlier result of that case; one
// of another program is set aside instead.
std::string place_case(CaseDraft&& draft, const CaseRecord& record, const std::filesystem::path& parent,
                       EarlierRounds rounds);

// Gives the case in `folder` a suite that tells its program from `newcomer`, which takes the plain name.
// The caller holds `lock_placement`.
void set_aside(const std::filesystem::path& folder, CaseRecord record, const std::string& newcomer);

// The reverse, for which another program's case makes way.
void bring_back(const std::filesystem::path& folder, CaseRecord record);

// Held while a result in `parent` is looked at and then moved.
FolderLock lock_placement(const std::filesystem::path& parent);

bool are_different_programs(const std::string& one, const std::string& other);

}  // namespace caseprof::results
