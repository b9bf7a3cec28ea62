#include "text/table.hpp"

#include <algorithm>

#include "text/quantity.hpp"
#include "text/safe_text.hpp"

namespace caseprof::text {

std::string cell_text(const Table::Cell& cell, const Table::Column& column) {
  if (const auto* number = std::get_if<double>(&cell)) return format_quantity(*number, column.unit);
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  return "unavailable";
}

std::string table_text(const Table& table) {
  const std::size_t column_count = table.columns.size();
  std::vector<std::vector<std::string>> lines(1);
  for (const Table::Column& column : table.columns) lines.front().push_back(printable(column.title));
  for (const auto& row : table.rows) {
    std::vector<std::string>& line = lines.emplace_back(column_count);
    for (std::size_t index = 0; index < std::min(row.size(), column_count); ++index)
      line[index] = printable(cell_text(row[index], table.columns[index]));
  }
  std::vector<std::size_t> widths(column_count);
  for (const auto& line : lines) {
    for (std::size_t index = 0; index < column_count; ++index)
      widths[index] = std::max(widths[index], display_width(line[index]));
  }
  std::string text = table.title.empty() ? "" : printable(table.title) + '\n';
  for (const auto& line : lines) {
    std::string padded;
    for (std::size_t index = 0; index < column_count; ++index) {
      const std::string padding(widths[index] - display_width(line[index]), ' ');
      padded += (table.columns[index].unit.empty() ? line[index] + padding : padding + line[index]) + "  ";
    }
    text += padded.substr(0, padded.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace caseprof::text
