#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "os/descriptor.hpp"
#include "record/trace/buffers.hpp"

namespace caseprof::profilers {

// Compressed with zstd, after its compressed and its plain size, as a trace file holds all data.
std::string compressed_block(std::string_view bytes);

// Packs events into pages of the kernel's layout, and keeps those compressed in a nameless temporary file.
// The kernel's own pages will not do: they also hold events outside the window, and many are nearly empty.
class EventPages {
 public:
  struct Chunk {
    std::int64_t offset = 0;
    std::size_t size = 0;
  };

  EventPages();

  void add(const record::trace::Event& event);
  void add(const record::trace::Gap& gap);
  void finish();
  // Puts the pages of a finished, earlier trace before these, which must be finished too.
  void absorb(const EventPages& earlier);

  // By CPU, in the order of time.
  const std::map<int, std::vector<Chunk>>& chunks() const { return chunks_; }
  std::string read(Chunk chunk) const;

 private:
  struct Lane {
    std::string pages;  // the last is open if `used` is not zero
    std::size_t used = 0;
    std::int64_t last_ns = 0;
    std::int64_t missed = 0;         // before the open page; negative if unknown
    std::int64_t missed_lately = 0;  // before the next event
  };

  Lane& lane_of(int cpu);
  static void close_page(Lane& lane);
  void flush(int cpu);
  Chunk store(std::string_view block);

  std::vector<Lane> lanes_;
  std::map<int, std::vector<Chunk>> chunks_;
  std::shared_ptr<os::Descriptor> file_;  // only ever appended to
};

}  // namespace caseprof::profilers
