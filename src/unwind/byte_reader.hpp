#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

namespace caseprof::unwind {

using Bytes = std::span<const std::byte>;

// A cursor over untrusted bytes. After a read past the end it stays failed, at its end, and yields zeros.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes, std::uint64_t address = 0) : bytes_(bytes), address_(address) {}

  bool failed() const { return failed_; }
  bool at_end() const { return offset_ == bytes_.size(); }
  std::size_t offset() const { return offset_; }
  std::uint64_t address() const { return address_ + offset_; }
  Bytes rest() const { return bytes_.subspan(offset_); }

  void fail() {
    failed_ = true;
    offset_ = bytes_.size();
  }

  void seek(std::uint64_t offset) {
    if (failed_ || offset > bytes_.size()) return fail();
    offset_ = offset;
  }

  Bytes take(std::uint64_t size) {
    if (size > bytes_.size() - offset_) {
      fail();
      return {};
    }
    offset_ += size;
    return bytes_.subspan(offset_ - size, size);
  }

  ByteReader take_reader(std::uint64_t size) {
    const std::uint64_t start = address();
    ByteReader part(take(size), start);
    part.failed_ = failed_;
    return part;
  }

  template <typename Integer>
  Integer read() {
    Integer value = 0;
    if (const Bytes bytes = take(sizeof value); !bytes.empty())
      std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }

  // Signed values come back in two's complement, so that arithmetic on corrupt ones wraps.
  template <typename Integer>
  std::uint64_t widened() {
    return static_cast<std::uint64_t>(read<Integer>());
  }
  std::uint64_t uleb() { return leb(false); }
  std::uint64_t sleb() { return leb(true); }

  // Bytes preceded by their count.
  Bytes block() { return take(uleb()); }

 private:
  std::uint64_t leb(bool is_signed) {
    std::uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
      const std::uint64_t byte = read<std::uint8_t>();
      value |= (byte & 0x7f) << shift;
      if ((byte & 0x80) != 0) continue;
      if (is_signed && (byte & 0x40) != 0 && shift + 7 < 64) value |= ~std::uint64_t{0} << (shift + 7);
      return value;
    }
    fail();
    return 0;
  }

  Bytes bytes_;
  std::uint64_t address_;
  std::size_t offset_ = 0;
  bool failed_ = false;
};

}  // namespace caseprof::unwind
