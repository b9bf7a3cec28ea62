#include "formats/gzip.hpp"

#include <fmt/format.h>
#include <libdeflate.h>
#define ZLIB_CONST
#include <zlib.h>

#include <algorithm>
#include <deque>
#include <memory>
#include <optional>
#include <stdexcept>

#include "formats/limits.hpp"

namespace caseprof::formats {
namespace {

constexpr int gzip_window_bits = MAX_WBITS + 16;
constexpr std::size_t chunk_size = 32768;

void offer(z_stream& stream, std::span<char> room) {
  stream.next_out = reinterpret_cast<Bytef*>(room.data());
  stream.avail_out = static_cast<uInt>(std::min<std::size_t>(room.size(), std::size_t{1} << 30));
}

}  // namespace

// Hands zlib its input in parts, as it counts in 32 bits.
class GzipFeeder {
 public:
  explicit GzipFeeder(ByteSource source) : source_(std::move(source)) {}

  // False once the stream has used all input.
  bool feed(z_stream& stream) {
    if (stream.avail_in != 0) return true;
    if (ahead_.empty() && !read_ahead()) return false;
    chunk_ = std::move(ahead_.front());
    ahead_.pop_front();
    stream.next_in = reinterpret_cast<const Bytef*>(chunk_.data());
    stream.avail_in = static_cast<uInt>(chunk_.size());
    fed_ += chunk_.size();
    return true;
  }

  std::size_t fed() const { return fed_; }
  // The size of the whole input, if that is at most `enough`; else some larger number.
  std::size_t size_up_to(std::size_t enough) {
    while (read_ <= enough && read_ahead()) continue;
    return read_;
  }

 private:
  bool read_ahead() {
    if (!source_) return false;
    std::string chunk = take_bytes(source_, chunk_size);
    if (chunk.size() < chunk_size) source_ = nullptr;
    if (chunk.empty()) return false;
    read_ += chunk.size();
    ahead_.push_back(std::move(chunk));
    return true;
  }

  ByteSource source_;
  std::string chunk_;
  std::deque<std::string> ahead_;
  std::size_t read_ = 0;
  std::size_t fed_ = 0;
};

class Gunzipper::Inflater {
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
    const std::size_t count = offered - stream_.avail_out;
    unpacked_ += count;
    if (limits) check_foreseen_size(*limits);
    return count;
  }

  std::optional<SizeLimits> limits;

 private:
  // Unpacking up to a limit would take minutes. An ordinary file, whose size is hard to foresee, is left to
  // do so.
  void check_foreseen_size(const SizeLimits& sizes) {
    constexpr std::size_t telling_size = std::size_t{32} << 20;
    constexpr std::size_t ordinary_ratio = 100;
    if (unpacked_ < telling_size) return;
    const std::size_t ratio = unpacked_ / (input_.fed() - stream_.avail_in);
    if (ratio <= ordinary_ratio) return;
    const Limit& limit = ratio > SizeLimits::dense_ratio ? sizes.dense : sizes.any;
    limit.check(input_.size_up_to(limit.most / ratio) * ratio);
  }

  GzipFeeder input_;
  z_stream stream_{};
  std::size_t unpacked_ = 0;
  bool is_between_members_ = false;
};

std::string gzip(std::string_view bytes) {
  constexpr int fastest = 1;
  thread_local const std::unique_ptr<libdeflate_compressor, void (*)(libdeflate_compressor*)> compressor(
      ::libdeflate_alloc_compressor(fastest), ::libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  // Not cleared, since most of it is never touched.
  const std::size_t room = ::libdeflate_gzip_compress_bound(compressor.get(), bytes.size());
  const auto packed = std::make_unique_for_overwrite<char[]>(room);
  return {packed.get(),
          ::libdeflate_gzip_compress(compressor.get(), bytes.data(), bytes.size(), packed.get(), room)};
}

Gunzipper::Gunzipper(ByteSource packed) : inflater_(std::make_unique<Inflater>(std::move(packed))) {}
Gunzipper::~Gunzipper() = default;

ByteSource Gunzipper::source() {
  return [this](std::span<char> room) { return inflater_->read(room); };
}

void Gunzipper::foresee(const SizeLimits& limits) { inflater_->limits = limits; }

}  // namespace caseprof::formats
