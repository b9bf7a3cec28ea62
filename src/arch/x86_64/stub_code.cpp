#include "symbols/stub_code.hpp"

#include <cstring>

namespace caseprof::symbols {
namespace {

constexpr std::string_view endbr64 = "\xf3\x0f\x1e\xfa";
constexpr std::string_view bnd_prefix = "\xf2";
constexpr std::string_view jump_through_slot = "\xff\x25";
constexpr std::string_view jump_relative = "\xe9";
constexpr std::string_view jump_short = "\xeb";
constexpr std::string_view push_number = "h";         // 0x68
constexpr std::string_view load_number = "\x41\xbb";  // into r11d, which is mold's way

// Steps through machine code.
struct CodeReader {
  std::string_view rest;
  std::uint64_t address = 0;

  bool take(std::string_view bytes) {
    if (!rest.starts_with(bytes)) return false;
    rest.remove_prefix(bytes.size());
    address += bytes.size();
    return true;
  }

  template <typename Operand = std::int32_t>
  std::optional<std::int64_t> take_operand_of(std::string_view opcode) {
    Operand operand = 0;
    if (rest.size() < opcode.size() + sizeof operand || !take(opcode)) return std::nullopt;
    std::memcpy(&operand, rest.data(), sizeof operand);
    take(rest.substr(0, sizeof operand));
    return operand;
  }
};

}  // namespace

// Linkers order and size their stubs differently, so each stub's own jump is decoded.
std::vector<PltEntry> decode_plt(std::string_view code, std::uint64_t address) {
  std::vector<PltEntry> entries;
  for (std::size_t at = 0; at < code.size();) {
    CodeReader stub{code.substr(at), address + at};
    const bool is_branch_target = stub.take(endbr64);
    const bool is_numbered = stub.take_operand_of(load_number).has_value();
    stub.take(bnd_prefix);
    PltEntry entry{address + at, address + at + 16};
    if (const auto distance = stub.take_operand_of(jump_through_slot)) {
      entry.slot = stub.address + *distance;
      if (!is_branch_target && !is_numbered && !stub.take(push_number)) entry.end -= 8;
    } else {
      entry.index = stub.take_operand_of(push_number);  // the half of a stub that binds lazily
    }
    at = entry.end - address;
    entries.push_back(entry);
  }
  return entries;
}

// Any four bytes are tried as an operand, so no instruction needs decoding.
std::vector<std::uint64_t> addresses_named_by(std::string_view code, std::uint64_t address) {
  std::vector<std::uint64_t> named;
  for (std::size_t at = 0; at + sizeof(std::int32_t) <= code.size(); ++at) {
    std::int32_t operand = 0;
    std::memcpy(&operand, code.data() + at, sizeof operand);
    named.push_back(address + at + sizeof operand + operand);
    if (static_cast<std::uint64_t>(operand) == address) named.push_back(address);
  }
  return named;
}

std::optional<std::uint64_t> jump_at_start(std::string_view code, std::uint64_t address) {
  CodeReader function{code, address};
  function.take(endbr64);
  auto distance = function.take_operand_of(jump_relative);
  if (!distance) distance = function.take_operand_of<std::int8_t>(jump_short);
  return distance ? std::optional(function.address + *distance) : std::nullopt;
}

}  // namespace caseprof::symbols
