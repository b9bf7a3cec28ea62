#include "profilers/ftrace/event_pages.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <zstd.h>

#include <array>
#include <cstring>

#include "os/error.hpp"
#include "os/files.hpp"
#include "process/temporary_folder.hpp"

namespace caseprof::profilers {
namespace {

// The layout is that of events/header_page and events/header_event in tracefs.
constexpr std::size_t page_length_offset = 8;
constexpr std::size_t page_header_size = 16;
constexpr std::uint64_t missed_events_flag = std::uint64_t{1} << 31;
constexpr std::uint64_t missed_count_flag = std::uint64_t{1} << 30;  // the count follows the events
constexpr int event_type_bits = 5;
constexpr std::int64_t longest_delta_ns = (std::int64_t{1} << 27) - 1;
constexpr std::size_t event_word = 4;
constexpr std::size_t longest_short_event = 28 * event_word;  // its type is its length in words

constexpr std::size_t chunk_bytes = std::size_t{128} << 10;

template <typename Number>
void put_at(char* place, Number number) {
  std::memcpy(place, &number, sizeof number);
}

os::Error spool_error(int code) {
  return os::Error(
      fmt::format("cannot keep the trace in a temporary file: {}. Set TMPDIR to a folder with free space.",
                  os::describe_errno(code)));
}

os::Descriptor nameless_file() {
  const process::TemporaryFolder folder;
  os::Descriptor file(
      ::open((folder.path() / "trace").c_str(), O_RDWR | O_CREAT | O_APPEND | O_CLOEXEC, 0600));
  if (!file) throw spool_error(errno);
  return file;
}

}  // namespace

std::string compressed_block(std::string_view bytes) {
  constexpr std::size_t header_size = 2 * sizeof(std::uint32_t);
  constexpr int fast_level = 1;
  std::string block(header_size + ::ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size = ::ZSTD_compress(&block[header_size], block.size() - header_size, bytes.data(),
                                           bytes.size(), fast_level);
  if (::ZSTD_isError(size) != 0)
    throw os::Error(fmt::format("cannot compress the trace: {}.", ::ZSTD_getErrorName(size)));
  put_at(block.data(),
         std::array{static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(bytes.size())});
  block.resize(header_size + size);
  return block;
}

EventPages::EventPages() : file_(std::make_shared<os::Descriptor>(nameless_file())) {}

EventPages::Lane& EventPages::lane_of(int cpu) {
  if (cpu >= std::ssize(lanes_)) lanes_.resize(cpu + 1);
  return lanes_[cpu];
}

void EventPages::add(const record::trace::Event& event) {
  static const std::size_t page_size = record::trace::page_size();
  Lane& lane = lane_of(event.cpu);
  const std::size_t size = event.bytes.size();
  const std::size_t header_size = size <= longest_short_event ? event_word : 2 * event_word;
  const bool fits = lane.used + header_size + size + sizeof lane.missed <= page_size;
  const bool is_near = event.time_ns >= lane.last_ns && event.time_ns - lane.last_ns <= longest_delta_ns;
  if (lane.used == 0 || !fits || !is_near || lane.missed_lately != 0) {
    close_page(lane);
    if (lane.pages.size() >= chunk_bytes) flush(event.cpu);
    lane.pages.resize(lane.pages.size() + page_size);
    put_at(&lane.pages[lane.pages.size() - page_size], event.time_ns);
    lane.used = page_header_size;
    lane.last_ns = event.time_ns;
    lane.missed = std::exchange(lane.missed_lately, 0);
  }
  char* place = &lane.pages[lane.pages.size() - page_size + lane.used];
  const std::int64_t delta_ns = event.time_ns - std::exchange(lane.last_ns, event.time_ns);
  const std::size_t type = size <= longest_short_event ? size / event_word : 0;
  put_at(place, static_cast<std::uint32_t>(delta_ns << event_type_bits | type));
  if (type == 0) put_at(place + event_word, static_cast<std::uint32_t>(size + event_word));
  std::memcpy(place + header_size, event.bytes.data(), size);
  lane.used += header_size + size;
}

void EventPages::add(const record::trace::Gap& gap) {
  std::int64_t& missed = lane_of(gap.cpu).missed_lately;
  missed = missed < 0 || gap.events < 0 ? -1 : missed + gap.events;
}

void EventPages::close_page(Lane& lane) {
  if (lane.used == 0) return;
  const std::size_t page_size = record::trace::page_size();
  char* page = &lane.pages[lane.pages.size() - page_size];
  std::uint64_t length = lane.used - page_header_size;
  if (lane.missed != 0) length |= missed_events_flag;
  if (lane.missed > 0 && lane.used + sizeof lane.missed <= page_size) {
    length |= missed_count_flag;
    put_at(page + lane.used, lane.missed);
  }
  put_at(page + page_length_offset, length);
  lane.used = 0;
}

void EventPages::flush(int cpu) {
  std::string& pages = lanes_[cpu].pages;
  if (!pages.empty()) chunks_[cpu].push_back(store(compressed_block(pages)));
  pages.clear();
}

void EventPages::finish() {
  for (int cpu = 0; cpu < std::ssize(lanes_); ++cpu) {
    close_page(lanes_[cpu]);
    flush(cpu);
  }
  lanes_.clear();
}

EventPages::Chunk EventPages::store(std::string_view block) {
  const Chunk chunk{::lseek(file_->get(), 0, SEEK_END), block.size()};
  if (const int code = os::write_all(*file_, block)) throw spool_error(code);
  return chunk;
}

std::string EventPages::read(Chunk chunk) const {
  std::string block(chunk.size, '\0');
  if (::pread(file_->get(), block.data(), block.size(), chunk.offset) != std::ssize(block))
    throw os::system_error("cannot read the trace's temporary file");
  return block;
}

void EventPages::absorb(const EventPages& earlier) {
  const EventPages later = std::exchange(*this, earlier);
  for (const auto& [cpu, chunks] : later.chunks_) {
    for (const Chunk chunk : chunks) chunks_[cpu].push_back(store(later.read(chunk)));
  }
}

}  // namespace caseprof::profilers
