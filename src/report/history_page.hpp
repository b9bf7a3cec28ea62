#pragma once

#include <string>
#include <vector>

#include "revisions/history_steps.hpp"
#include "text/table.hpp"

namespace caseprof::report {

// One row for each step.
text::Table steps_table(const revisions::Timeline& timeline);

// An HTML file that needs no other, and no script.
std::string history_page(const std::vector<revisions::Timeline>& timelines, double threshold);

}  // namespace caseprof::report
