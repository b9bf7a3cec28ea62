#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>

#include "os/descriptor.hpp"
#include "os/mapping.hpp"
#include "record/perf/record.hpp"

namespace caseprof::record::perf {

// The buffer into which the kernel writes the records of one CPU. It belongs to an idle event on caseprof
// itself, and other events are redirected into it.
class Ring {
 public:
  // Nothing if the lock limit does not allow `size` bytes, a power of two.
  static std::optional<Ring> open(int cpu, std::size_t size);

  int cpu() const { return cpu_; }
  std::size_t size() const { return page().data_size; }
  // Readable when a quarter has been filled.
  int descriptor() const { return owner_.get(); }

  void drain(const std::function<void(Record)>& deliver);
  // Whether it has ever been half full. No record takes as much, so none was lost unless it has.
  bool has_been_crowded() const { return was_crowded_ || is_crowded(); }

 private:
  Ring(int cpu, os::Descriptor owner, os::Mapping memory)
      : cpu_(cpu), owner_(std::move(owner)), memory_(std::move(memory)) {}

  perf_event_mmap_page& page() const { return memory_.as<perf_event_mmap_page>(); }
  bool is_crowded() const;
  void copy_out(std::uint64_t position, void* destination, std::size_t count) const;
  template <typename Field>
  Field field_at(std::uint64_t position) const;
  Record read_sample(std::uint64_t start, std::uint64_t end, bool has_stack) const;
  Record read_other(std::uint64_t start, std::uint64_t end) const;

  int cpu_;
  os::Descriptor owner_;
  os::Mapping memory_;
  bool was_crowded_ = false;
};

}  // namespace caseprof::record::perf
