#include "formats/packed.hpp"

#include "formats/gzip.hpp"

namespace caseprof::formats {
namespace {

std::string base64(std::string_view bytes) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string text((bytes.size() + 2) / 3 * 4, '=');
  std::size_t length = 0;
  unsigned bits = 0;
  unsigned bit_count = 0;
  for (const unsigned char byte : bytes) {
    bits = bits << 8 | byte;
    for (bit_count += 8; bit_count >= 6;) text[length++] = digits[bits >> (bit_count -= 6) & 63];
  }
  if (bit_count > 0) text[length] = digits[bits << (6 - bit_count) & 63];
  return text;
}

}  // namespace

std::string packed(std::string_view bytes) { return base64(gzip(bytes)); }

}  // namespace caseprof::formats
