#include "record/python/code_table.hpp"

#include <utf8.h>

#include "text/safe_text.hpp"

namespace caseprof::record::python {
namespace {

class LineTableReader {
 public:
  explicit LineTableReader(std::span<const std::byte> table) : rest_(table) {}

  bool at_end() const { return rest_.empty(); }

  // The first byte of the next entry.
  unsigned next_entry() {
    constexpr unsigned entry_bit = 0x80;
    unsigned byte = 0;
    while (!at_end() && (byte & entry_bit) == 0) byte = next_byte();
    return byte & entry_bit ? byte : 0;
  }

  std::int64_t signed_number() {
    constexpr unsigned continues = 0x40;
    std::uint64_t value = 0;
    for (unsigned shift = 0, byte = continues; (byte & continues) != 0 && shift < 36 && !at_end();
         shift += 6) {
      byte = next_byte();
      value |= std::uint64_t{byte % continues} << shift;
    }
    return static_cast<std::int64_t>(value >> 1) * (value % 2 == 1 ? -1 : 1);
  }

 private:
  unsigned next_byte() {
    const auto byte = std::to_integer<unsigned>(rest_.front());
    rest_ = rest_.subspan(1);
    return byte;
  }

  std::span<const std::byte> rest_;
};

std::string decoded(std::span<const std::byte> bytes, std::uint32_t width) {
  if (width == 0) return text::valid_utf8({reinterpret_cast<const char*>(bytes.data()), bytes.size()});
  std::string text;
  for (; bytes.size() >= width; bytes = bytes.subspan(width)) {
    std::uint32_t point = 0;
    std::memcpy(&point, bytes.data(), width);
    // Python keeps a byte of a file's name that is not UTF-8 as a lone surrogate.
    if (point >= 0xdc80 && point <= 0xdcff) {
      text += static_cast<char>(point);
    } else {
      utf8::append(point < 0xd800 || (point > 0xdfff && point <= 0x10'ffff) ? point : 0xfffd,
                   std::back_inserter(text));
    }
  }
  return text;
}

}  // namespace

std::vector<std::uint32_t> decode_lines(std::span<const std::byte> table, std::int64_t first_line) {
  enum Form : std::uint8_t { one_line = 10, no_columns = 13, long_form, no_location };
  std::vector<std::uint32_t> lines;
  LineTableReader reader(table);
  std::int64_t line = first_line;
  while (const unsigned entry = reader.next_entry()) {
    const unsigned form = entry >> 3 & 0xf;
    if (form == no_columns || form == long_form) {
      line += reader.signed_number();
    } else if (form >= one_line && form != no_location) {
      line += form - one_line;
    }
    lines.insert(lines.end(), entry % 8 + 1, static_cast<std::uint32_t>(std::max<std::int64_t>(line, 0)));
  }
  return lines;
}

CodeAddress CodeTable::Code::at(std::int32_t position) const {
  const auto instruction = static_cast<std::size_t>(position / 2);
  if (position < 0) return {function, first_line};
  return {function, instruction < lines.size() ? lines[instruction] : 0};
}

bool CodeTable::add(Payload description, CallTree& tree) {
  const auto header = description.take<wire::PythonCode>();
  if (!header) return false;
  const auto& [key, first_line, name, file, table] = *header;
  const std::span<const std::byte> parts = description.rest();
  if (std::size_t{name.size} + file.size + table.size > parts.size() ||
      std::max(name.width, file.width) > sizeof(std::uint32_t))
    return false;
  const std::string path = decoded(parts.subspan(name.size, file.size), file.width);
  codes_[key] = {tree.python_function(decoded(parts.first(name.size), name.width), path),
                 static_cast<std::uint32_t>(first_line),
                 decode_lines(parts.subspan(name.size + file.size, table.size), first_line),
                 path == "__init__"};
  return true;
}

}  // namespace caseprof::record::python
