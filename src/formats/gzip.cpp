#include "formats/gzip.hpp"

#include <fmt/core.h>
#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <stdexcept>

#include "formats/limits.hpp"

namespace caseprof::formats {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;
constexpr std::size_t chunk_size = 32768;

// Hands zlib its input in parts, as it counts in 32 bits.
class Feeder {
 public:
  explicit Feeder(ByteSource source) : source_(std::move(source)) {}

  // False once the stream has used all input.
  bool feed(z_stream& stream) {
    if (stream.avail_in != 0) return true;
    stream.next_in = reinterpret_cast<const Bytef*>(chunk_.data());
    stream.avail_in = static_cast<uInt>(source_(chunk_));
    return stream.avail_in != 0;
  }

 private:
  ByteSource source_;
  std::array<char, chunk_size> chunk_;
};

void offer(z_stream& stream, std::span<char> room) {
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(std::min<std::size_t>(room.size(), std::size_t{1} << 30));
}

class Inflater {
 public:
  explicit Inflater(ByteSource packed) : input_(std::move(packed)) {
    if (inflateInit2(&stream_, gzip_window_bits) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(&stream_); }

  std::size_t read(std::span<char> room) {
    offer(stream_, room);
    const uInt offered = stream_.avail_out;
    while (stream_.avail_out == offered) {
      const bool has_input = input_.feed(stream_);
      if (is_between_members_ && !has_input) break;
      const int status = inflate(&stream_, Z_NO_FLUSH);
      is_between_members_ = status == Z_STREAM_END;
      if (is_between_members_) {
        inflateReset(&stream_);
      } else if (status == Z_BUF_ERROR) {
        throw std::runtime_error("its gzip data is cut short");
      } else if (status != Z_OK) {
        throw std::runtime_error(fmt::format("its gzip data is damaged ({})",
                                             stream_.msg != nullptr ? stream_.msg : zError(status)));
      }
    }
    return offered - stream_.avail_out;
  }

 private:
  Feeder input_;
  z_stream stream_{};
  bool is_between_members_ = false;
};

}  // namespace

std::string gzip(std::string_view bytes) {
  constexpr int fastest = 1;
  const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      ::libdeflate_alloc_compressor(fastest), ::libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  // Not cleared, since most of it is never touched.
  const std::size_t room = ::libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(room);
  return {packed.get(),
          ::libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), packed.get(), room)};
}

ByteSource gunzipping(ByteSource packed) {
  return [inflater = std::make_shared<Inflater>(std::move(packed))](std::span<char> room) {
    return inflater->read(room);
  };
}

std::string gunzip(std::string_view bytes, std::size_t max_bytes) {
  std::string unpacked = take_bytes(gunzipping(source_of(bytes)), max_bytes + 1);
  Limit{"its unpacked size", max_bytes, "bytes"}.check(unpacked.size());
  return unpacked;
}

}  // namespace caseprof::formats
