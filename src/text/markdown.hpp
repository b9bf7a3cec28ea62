#pragma once

#include <string>
#include <string_view>

#include "text/table.hpp"

namespace caseprof::text {

// Printable, and no markup, link or mention in GitHub's Markdown, inside a table or not.
std::string escape_markdown(std::string_view bytes);

std::string markdown_table(const Table& table);

}  // namespace caseprof::text
