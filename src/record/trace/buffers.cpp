#include "record/trace/buffers.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <sstream>

#include "os/clock.hpp"
#include "os/machine.hpp"
#include "record/trace/libraries.hpp"

namespace caseprof::record::trace {
namespace {

// Beyond this the kernel drops events, and counts them.
constexpr std::size_t most_copied_bytes = std::size_t{128} << 20;
constexpr Field page_time_field{0, 8};

std::int64_t on_own_clock(std::uint64_t stamp_ns) {
  return static_cast<std::int64_t>(stamp_ns) + os::own_clock_offset_ns();
}

}  // namespace

std::size_t page_size() { return static_cast<std::size_t>(::getpagesize()); }

void Buffers::FreeParser::operator()(kbuffer* parser) const { ::kbuffer_free(parser); }

Buffers::Buffers(const Instance& instance) : instance_(instance) {
  instance.write("buffer_percent", "10");
  const std::vector<int> numbers = os::known_cpus();
  cpus_ = std::vector<Cpu>(numbers.size());
  for (std::size_t index = 0; index < numbers.size(); ++index) {
    Cpu& cpu = cpus_[index];
    cpu.number = numbers[index];
    cpu.pipe = instance.open(fmt::format("per_cpu/cpu{}/trace_pipe_raw", cpu.number), O_RDONLY | O_NONBLOCK);
    cpu.parser.reset(::kbuffer_alloc(KBUFFER_LSIZE_8, KBUFFER_ENDIAN_LITTLE));
  }
  drainer_ = std::jthread([this] { drain(); });
}

Buffers::~Buffers() {
  const std::lock_guard lock(mutex_);
  closing_.set();
  has_room_.notify_one();
}

void Buffers::drain() {
  std::vector<pollfd> waited{{closing_.descriptor(), POLLIN, 0}};
  for (const Cpu& cpu : cpus_) waited.push_back({cpu.pipe.get(), POLLIN, 0});
  for (;;) {
    ::poll(waited.data(), waited.size(), -1);
    std::unique_lock lock(mutex_);
    has_room_.wait(lock, [this] { return copied_bytes_ < most_copied_bytes || closing_.is_set(); });
    if (closing_.is_set() || read_error_ != 0) return;
    copy_until(os::now_ns());
  }
}

void Buffers::copy_until(std::int64_t time_ns) {
  for (Cpu& cpu : cpus_) {
    for (std::int64_t page_ns = 0; page_ns <= time_ns;) {
      Page page(page_size());
      const ssize_t count = TEMP_FAILURE_RETRY(::read(cpu.pipe.get(), page.data(), page.size()));
      if (count < 0 && errno != EAGAIN) read_error_ = errno;
      if (count <= 0) break;
      page_ns = on_own_clock(page_time_field.number(page));
      copied_bytes_ += page.size();
      cpu.copied.push_back(std::move(page));
    }
  }
}

// Moves to the first event of the pages that are left.
void Buffers::load_page(Cpu& cpu, EventListener& listener) {
  for (; !cpu.pages.empty(); cpu.pages.pop_front()) {
    ::kbuffer_load_subbuffer(cpu.parser.get(), cpu.pages.front().data());
    const int missed = ::kbuffer_missed_events(cpu.parser.get());
    cpu.next = static_cast<const char*>(::kbuffer_read_event(cpu.parser.get(), &cpu.next_ns));
    if (missed != 0)
      listener.on_gap({cpu.number, on_own_clock(page_time_field.number(cpu.pages.front())), missed});
    if (cpu.next != nullptr) return;
  }
}

void Buffers::deliver(EventListener& listener) {
  // A later event waits for the next turn: its thread's previous one may yet be in another CPU's buffer.
  const std::int64_t complete_ns = os::now_ns();
  {
    const std::lock_guard lock(mutex_);
    copy_until(complete_ns);
    if (read_error_ != 0) throw os::system_error("cannot read the trace", read_error_);
    for (Cpu& cpu : cpus_) std::ranges::move(std::exchange(cpu.copied, {}), std::back_inserter(cpu.pages));
    copied_bytes_ = 0;
  }
  has_room_.notify_one();

  std::vector<Cpu*> busy;
  for (Cpu& cpu : cpus_) {
    if (cpu.next == nullptr) load_page(cpu, listener);
    if (cpu.next != nullptr) busy.push_back(&cpu);
  }
  while (!busy.empty()) {
    Cpu& cpu = **std::ranges::min_element(busy, {}, &Cpu::next_ns);
    const std::int64_t time_ns = on_own_clock(cpu.next_ns);
    if (time_ns > complete_ns) return;
    const std::span bytes(cpu.next, static_cast<std::size_t>(::kbuffer_event_size(cpu.parser.get())));
    listener.on_event({cpu.number, time_ns, static_cast<EventId>(id_field.number(bytes)),
                       static_cast<pid_t>(thread_field.number(bytes)), bytes});
    cpu.next = static_cast<const char*>(::kbuffer_next_event(cpu.parser.get(), &cpu.next_ns));
    if (cpu.next != nullptr) continue;
    cpu.pages.pop_front();
    load_page(cpu, listener);
    if (cpu.next == nullptr) std::erase(busy, &cpu);
  }
}

std::int64_t Buffers::dropped_events() const {
  std::int64_t dropped = 0;
  for (const Cpu& cpu : cpus_) {
    std::istringstream lines(instance_.read(fmt::format("per_cpu/cpu{}/stats", cpu.number)));
    for (std::string name, value; std::getline(lines, name, ':') && std::getline(lines, value);) {
      if (name == "overrun" || name == "commit overrun" || name == "dropped events")
        dropped += std::stoll(value);
    }
  }
  return dropped;
}

}  // namespace caseprof::record::trace
