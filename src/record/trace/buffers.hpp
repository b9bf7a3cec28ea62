#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <span>
#include <thread>
#include <vector>

#include "os/latch.hpp"
#include "record/trace/instance.hpp"

struct kbuffer;

namespace caseprof::record::trace {

struct Event {
  int cpu = 0;
  std::int64_t time_ns = 0;
  EventId id = 0;
  pid_t thread = 0;  // the kernel's id of the one that was running
  std::span<const char> bytes;
};

// Events that a CPU's buffer had no room for.
struct Gap {
  int cpu = 0;
  std::int64_t end_ns = 0;
  std::int64_t events = 0;  // negative if unknown
};

class EventListener {
 public:
  virtual ~EventListener() = default;
  virtual void on_event(const Event& event) = 0;
  // Comes before any event that is later than the start of the gap.
  virtual void on_gap(const Gap& gap) = 0;
};

// The size of the pages that hold events, in the kernel and in a trace file.
std::size_t page_size();

// Reads an instance's buffers. A thread of its own copies out those that fill up, so slow work loses nothing.
class Buffers {
 public:
  explicit Buffers(const Instance& instance);
  Buffers(const Buffers&) = delete;
  Buffers& operator=(const Buffers&) = delete;
  ~Buffers();

  // Hands over everything that has happened so far, in the order of time.
  void deliver(EventListener& listener);
  std::int64_t dropped_events() const;

 private:
  using Page = std::vector<char>;

  struct FreeParser {
    void operator()(kbuffer* parser) const;
  };

  struct Cpu {
    int number = 0;
    os::Descriptor pipe;
    std::vector<Page> copied;  // under the mutex
    std::deque<Page> pages;    // the first is being parsed
    std::unique_ptr<kbuffer, FreeParser> parser;
    const char* next = nullptr;  // the event that the parser is at
    unsigned long long next_ns = 0;
  };

  void drain();
  void copy_until(std::int64_t time_ns);
  static void load_page(Cpu& cpu, EventListener& listener);

  const Instance& instance_;
  std::vector<Cpu> cpus_;
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::size_t copied_bytes_ = 0;
  int read_error_ = 0;
  os::Latch closing_;
  std::jthread drainer_;
};

}  // namespace caseprof::record::trace
