#include "text/markdown.hpp"

#include "text/safe_text.hpp"

namespace caseprof::text {

std::string escape_markdown(std::string_view bytes) {
  constexpr std::string_view special = "\\`*_[]<>|~&$!#@";
  // Mentions, references and bare links are found after escapes are resolved, so only a character that breaks
  // them helps.
  constexpr std::string_view word_joiner = "&#8288;";
  std::string text;
  for (const char byte : printable(bytes)) {
    if ((byte == '/' && text.ends_with(":/")) || (byte == '.' && text.ends_with("www"))) text += word_joiner;
    if (special.find(byte) != std::string_view::npos) text += '\\';
    text += byte;
    if (byte == '@' || byte == '#') text += word_joiner;
  }
  return text;
}

std::string markdown_table(const Table& table) {
  std::string text = table.title.empty() ? "|" : "**" + escape_markdown(table.title) + "**\n\n|";
  std::string rule = "\n|";
  for (const Table::Column& column : table.columns) {
    text += ' ' + escape_markdown(column.title) + " |";
    rule += column.unit.empty() ? "---|" : "--:|";
  }
  text += rule;
  for (const auto& row : table.rows) {
    text += "\n|";
    for (std::size_t index = 0; index < row.size(); ++index)
      text += ' ' + escape_markdown(cell_text(row[index], table.columns.at(index))) + " |";
  }
  return text + '\n';
}

}  // namespace caseprof::text
