#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "formats/byte_source.hpp"

namespace caseprof::formats {

struct SizeLimits;

inline bool is_gzip(std::string_view bytes) { return bytes.starts_with("\x1f\x8b"); }

// At the fastest level. The same input always gives the same bytes.
std::string gzip(std::string_view bytes);

// Unpacks a stream of gzip members. Throws std::runtime_error if the data is damaged.
class Gunzipper {
 public:
  explicit Gunzipper(ByteSource packed);
  ~Gunzipper();

  // It refers to this object.
  ByteSource source();
  // From now on, refuses data that packs so well that its start shows it to be past a limit.
  void foresee(const SizeLimits& limits);

 private:
  class Inflater;
  std::unique_ptr<Inflater> inflater_;
};

}  // namespace caseprof::formats
