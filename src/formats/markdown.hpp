#pragma once

#include <string>
#include <string_view>

#include "formats/table.hpp"

namespace caseprof::formats {

// Printable, and no markup, link or mention in GitHub's Markdown, inside a table or not.
std::string escape_markdown(std::string_view bytes);

std::string markdown_table(const Table& table);

}  // namespace caseprof::formats
