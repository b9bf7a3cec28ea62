#include "record/perf/ring.hpp"

#include <atomic>

#include "os/machine.hpp"
#include "record/perf/event.hpp"

namespace caseprof::record::perf {
namespace {

// The fields that event_attributes asks for: at the start of a sample, and at the end of any other record.
struct SampleHead {
  std::uint64_t event_id;
  std::int32_t pid, tid;
  std::int64_t time_ns;
};
struct RecordTail {
  std::int32_t pid, tid;
  std::int64_t time_ns;
  std::uint64_t event_id;
};

// No sample of ours is this large unless it ends in a stack copy.
constexpr std::size_t smallest_sample_with_stack = 2048;

}  // namespace

std::optional<Ring> Ring::open(int cpu, std::size_t size) {
  perf_event_attr attributes = event_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY);
  attributes.disabled = 1;
  attributes.watermark = 1;
  attributes.wakeup_watermark = static_cast<std::uint32_t>(size / 4);
  os::Descriptor owner = open_event(attributes, ::getpid(), cpu);
  if (!owner) throw open_error(errno);
  os::Mapping memory(owner.get(), size + ::getpagesize());
  if (!memory && errno != EPERM && errno != ENOMEM) throw os::system_error("cannot map the sample buffer");
  if (!memory) return std::nullopt;
  return Ring(cpu, std::move(owner), std::move(memory));
}

void Ring::copy_out(std::uint64_t position, void* destination, std::size_t count) const {
  if (count == 0) return;
  const std::byte* data = memory_.data() + page().data_offset;
  const std::size_t offset = position & (size() - 1);
  const std::size_t before_wrap = std::min(count, size() - offset);
  std::memcpy(destination, data + offset, before_wrap);
  std::memcpy(static_cast<std::byte*>(destination) + before_wrap, data, count - before_wrap);
}

template <typename Field>
Field Ring::field_at(std::uint64_t position) const {
  Field field;
  copy_out(position, &field, sizeof field);
  return field;
}

Record Ring::read_sample(std::uint64_t start, std::uint64_t end, bool has_stack) const {
  const auto head = field_at<SampleHead>(start);
  Record record{.event_id = head.event_id, .pid = head.pid, .tid = head.tid, .time_ns = head.time_ns};
  start += sizeof head;
  std::size_t count = end - start;
  std::uint64_t filled = 0;
  if (has_stack) {
    // The stack copy has its full size in the ring, but only the part counted by its last word is filled.
    filled = field_at<std::uint64_t>(end - sizeof filled);
    count = std::min(count - sizeof filled, smallest_sample_with_stack + filled);
  }
  record.body.resize(count + (has_stack ? sizeof filled : 0));
  copy_out(start, record.body.data(), count);
  if (has_stack) std::memcpy(record.body.data() + count, &filled, sizeof filled);
  return record;
}

Record Ring::read_other(std::uint64_t start, std::uint64_t end) const {
  const auto tail = field_at<RecordTail>(end - sizeof(RecordTail));
  Record record{.event_id = tail.event_id, .pid = tail.pid, .tid = tail.tid, .time_ns = tail.time_ns};
  record.body.resize(end - sizeof tail - start);
  copy_out(start, record.body.data(), record.body.size());
  return record;
}

bool Ring::is_crowded() const {
  return std::atomic_ref(page().data_head).load() - page().data_tail >= size() / 2;
}

void Ring::drain(const std::function<void(Record)>& deliver) {
  // Acquire: the records before this head are complete.
  const std::uint64_t head = std::atomic_ref(page().data_head).load(std::memory_order_acquire);
  for (std::uint64_t position = page().data_tail; position < head;) {
    const auto header = field_at<perf_event_header>(position);
    const std::uint64_t start = position + sizeof header;
    position += header.size;
    Record record = header.type == PERF_RECORD_SAMPLE
                        ? read_sample(start, position, header.size >= smallest_sample_with_stack)
                        : read_other(start, position);
    was_crowded_ = has_been_crowded();
    // Release: once the kernel sees this tail it may overwrite the bytes just copied.
    std::atomic_ref(page().data_tail).store(position, std::memory_order_release);
    record.type = header.type;
    record.misc = header.misc;
    record.cpu = cpu_;
    record.time_ns += os::own_clock_offset_ns();
    deliver(std::move(record));
  }
}

}  // namespace caseprof::record::perf
