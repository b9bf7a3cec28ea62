#pragma once

#include <string>
#include <variant>
#include <vector>

namespace caseprof::text {

// What is not made of stacks, in a shape that every view can show.
struct Table {
  struct Column {
    std::string title;
    std::string unit;    // of its numbers, as `format_quantity` takes it; empty for a column of text
    std::string metric;  // of the profile, whose stacks lie behind its cells
  };
  // The first alternative is a number that could not be measured.
  using Cell = std::variant<std::monostate, double, std::string>;

  std::string title;
  std::vector<Column> columns;
  std::vector<std::vector<Cell>> rows;
  std::vector<std::string> roots;  // for each row, the frame that those stacks start with; or none
};

// Not yet printable.
std::string cell_text(const Table::Cell& cell, const Table::Column& column);

// Printable lines in aligned columns, under the title if there is one.
std::string table_text(const Table& table);

}  // namespace caseprof::text
