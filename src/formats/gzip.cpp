#include "formats/gzip.hpp"

#include <fmt/core.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "formats/quantity.hpp"

namespace caseprof::formats {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;
using StreamGuard = std::unique_ptr<z_stream, int (*)(z_stream*)>;

// zlib counts in 32 bits, so long input is handed over in parts.
void feed(z_stream& stream, std::string_view& input) {
  if (stream.avail_in != 0) return;
  stream.next_in = reinterpret_cast<const Bytef*>(input.data());
  stream.avail_in = static_cast<uInt>(std::min<std::size_t>(input.size(), 1 << 30));
  input.remove_prefix(stream.avail_in);
}

int drain(z_stream& stream, int (*step)(z_stream*, int), int flush, std::string& output) {
  std::array<char, 32768> chunk;
  stream.next_out = reinterpret_cast<Bytef*>(chunk.data());
  stream.avail_out = chunk.size();
  const int status = step(&stream, flush);
  output.append(chunk.data(), chunk.size() - stream.avail_out);
  return status;
}

}  // namespace

std::string gzip(std::string_view bytes) {
  // Clearing the default hash table costs more than compressing a small profile.
  const int memory_level = bytes.size() < 32768 ? 5 : 8;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, gzip_window_bits, memory_level, Z_DEFAULT_STRATEGY) !=
      Z_OK) {
    throw std::bad_alloc();
  }
  const StreamGuard guard(&stream, deflateEnd);
  std::string packed;
  do {
    feed(stream, bytes);
  } while (drain(stream, deflate, bytes.empty() ? Z_FINISH : Z_NO_FLUSH, packed) != Z_STREAM_END);
  return packed;
}

std::string gunzip(std::string_view bytes, std::size_t max_bytes) {
  z_stream stream{};
  if (inflateInit2(&stream, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  const StreamGuard guard(&stream, inflateEnd);
  std::string unpacked;
  for (;;) {
    feed(stream, bytes);
    const int status = drain(stream, inflate, Z_NO_FLUSH, unpacked);
    if (unpacked.size() > max_bytes) {
      throw std::runtime_error(fmt::format("it unpacks to more than the limit of {}",
                                           format_quantity(static_cast<double>(max_bytes), "bytes")));
    }
    if (status == Z_STREAM_END) {
      if (stream.avail_in == 0 && bytes.empty()) return unpacked;
      inflateReset(&stream);  // a gzip file may have several members
    } else if (status == Z_BUF_ERROR) {
      throw std::runtime_error("its gzip data is cut short");
    } else if (status != Z_OK) {
      throw std::runtime_error(
          fmt::format("its gzip data is damaged ({})", stream.msg != nullptr ? stream.msg : zError(status)));
    }
  }
}

}  // namespace caseprof::formats
