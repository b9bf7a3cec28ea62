#pragma once

#include <span>
#include <string_view>

#include "probe/messages.hpp"
#include "wire/python.hpp"

// The calling thread's Python frames, as the recorder reads them. Async-signal-safe, and errno is left alone.
namespace caseprof::probe::python {

// Before any other function here. False if the process has no room.
bool reserve_frame_memory();

bool is_before_first_frame();

// Each gives the key, and tells the recorder of it the first time. Only with the GIL, for a live object.
std::uint64_t introduce_code(wire::Channel& linked, const void* code);
bool is_introduced(std::uint64_t key);
void introduce_builtin(wire::Channel& linked, std::uint64_t key, std::string_view scope,
                       std::string_view name);

// Empty in a process or a thread without Python.
class CapturedFrames {
 public:
  CapturedFrames(wire::Channel& linked, WhenFull when_full) {
    if (linked.python.version.load(std::memory_order_relaxed) != 0) capture(linked, when_full);
  }
  CapturedFrames(const CapturedFrames&) = delete;
  CapturedFrames& operator=(const CapturedFrames&) = delete;
  ~CapturedFrames() {
    if (is_taken_ != nullptr) is_taken_->store(false, std::memory_order_release);
  }

  bool empty() const { return stack_.size == 0 && stack_.end == wire::PythonStack::whole; }
  bool is_broken() const { return stack_.end == wire::PythonStack::broken; }
  std::span<wire::PythonFrame> frames() const { return {frames_, stack_.size}; }
  std::size_t size() const { return sizeof stack_ + frames().size_bytes(); }
  // Returns the end of what it wrote.
  std::byte* write(std::byte* destination) const;

 private:
  void capture(wire::Channel& linked, WhenFull when_full);

  wire::PythonStack stack_{};
  wire::PythonFrame* frames_ = nullptr;
  std::atomic<bool>* is_taken_ = nullptr;
};

}  // namespace caseprof::probe::python
