#include "results/folder_name.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>

#include "text/safe_text.hpp"

namespace caseprof::results {
namespace {

// The shortest limit in common use is eCryptfs's 143 bytes.
constexpr std::size_t longest_plain_name = 128;
constexpr std::size_t longest_readable_part = 80;

bool is_word_character(char byte) {
  return (byte >= 'a' && byte <= 'z') || (byte >= 'A' && byte <= 'Z') || (byte >= '0' && byte <= '9') ||
         byte == '_';
}

// Zero if the byte has no spelling of its own. No byte spells the separators "@" and "~".
char spelling_of(char byte) {
  if (is_word_character(byte) || byte == '.' || byte == '-') return byte;
  if (byte == '/') return '+';
  if (byte == ':') return '=';
  return 0;
}

std::string spell(const CaseId& id) {
  std::string name;
  for (const char byte : id.suite) name += spelling_of(byte);
  if (!name.empty()) name += '@';
  for (const char byte : id.name) name += spelling_of(byte);
  return name;
}

// Result folders are unpacked on Windows too, where these are devices whatever follows a dot.
bool is_device_name(const std::string& name) {
  std::string stem = name.substr(0, name.find('.'));
  if (stem.size() == 4 && stem[3] >= '0' && stem[3] <= '9') stem[3] = '#';
  return std::ranges::any_of(std::array{"con", "prn", "aux", "nul", "com#", "lpt#"},
                             [&](const char* device) { return ::strcasecmp(stem.c_str(), device) == 0; });
}

}  // namespace

std::string folder_name(const CaseId& id) {
  const std::string name = spell(id);
  const bool plain = !name.empty() && name.size() <= longest_plain_name &&
                     name.find('\0') == std::string::npos && is_word_character(name.front()) &&
                     name.back() != '.' && name.find("..") == std::string::npos && !is_device_name(name);
  if (!plain) return hashed_folder_name(id);
  return id.occurrence == 1 ? name : fmt::format("{}~{}", name, id.occurrence);
}

std::string hashed_folder_name(const CaseId& id) {
  std::string readable;
  for (const char byte : spell(id)) {
    const bool kept =
        readable.empty() ? is_word_character(byte) : byte != 0 && !(byte == '.' && readable.back() == '.');
    if (kept) {
      readable += byte;
    } else if (!readable.empty() && readable.back() != '_') {
      readable += '_';
    }
    if (readable.size() == longest_readable_part) break;
  }
  if (readable.empty()) readable = "case";
  if (is_device_name(readable)) readable.insert(0, "_");
  const std::string identity = fmt::format("{}:{}:{}{}", id.occurrence, id.suite.size(), id.suite, id.name);
  return fmt::format("{}~{:016x}", readable, text::stable_hash(identity));
}

}  // namespace caseprof::results
