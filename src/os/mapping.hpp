#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <utility>

namespace caseprof::os {

// Owns shared, writable memory. Like a Descriptor it is empty, with errno set, if it could not be made.
class Mapping {
 public:
  Mapping() = default;
  // A negative descriptor gives anonymous memory that forked children share.
  Mapping(int fd, std::size_t size) {
    void* start =
        ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_SHARED | (fd < 0 ? MAP_ANONYMOUS : 0), fd, 0);
    if (start == MAP_FAILED) return;
    start_ = static_cast<std::byte*>(start);
    size_ = size;
  }
  Mapping(Mapping&& other) noexcept { *this = std::move(other); }
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(start_, other.start_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~Mapping() {
    if (start_ != nullptr) ::munmap(start_, size_);
  }

  explicit operator bool() const { return start_ != nullptr; }
  std::byte* data() const { return start_; }
  std::size_t size() const { return size_; }
  template <typename Layout>
  Layout& as() const {
    return *reinterpret_cast<Layout*>(start_);
  }

 private:
  std::byte* start_ = nullptr;
  std::size_t size_ = 0;
};

}  // namespace caseprof::os
