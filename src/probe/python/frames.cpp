#include "probe/python/frames.hpp"

#include <sys/mman.h>

#include <cstring>

#include "probe/fork_wiping.hpp"
#include "probe/python/interpreter.hpp"
#include "probe/stack_extent.hpp"
#include "probe/system_call.hpp"
#include "wire/python_reader.hpp"

namespace caseprof::probe::python {
namespace {

// Asks the kernel about each page once. What a live frame refers to cannot be unmapped meanwhile.
template <std::size_t size>
class CheckedPages {
 public:
  const std::byte* at(std::uint64_t address, std::size_t length) {
    if (address < arch::smallest_page_size || address + length < address) return nullptr;
    for (std::uint64_t page = address / arch::smallest_page_size;
         page * arch::smallest_page_size < address + length; ++page) {
      std::uint64_t& known = readable_[page % std::size(readable_)];
      if (known != page && !is_readable(page * arch::smallest_page_size)) return nullptr;
      known = page;
    }
    return reinterpret_cast<const std::byte*>(address);
  }

 private:
  std::uint64_t readable_[size] = {};
};

using GuardedMemory = CheckedPages<31>;

// Zeroed in a forked child, whose recorder knows no code yet.
struct FrameMemory {
  static constexpr std::size_t buffer_count = 32;

  std::atomic<std::uint64_t> introduced[1 << 16];  // a key may push out another, which is then sent again
  std::atomic<bool> is_taken[buffer_count];
  // A signal handler may have little stack.
  wire::PythonFrame buffers[buffer_count][wire::PythonStack::largest];
  // Outside of a signal handler the chain is never half made, so it leads to no page that has gone.
  CheckedPages<1021> known_pages[buffer_count];
};
constinit std::atomic<FrameMemory*> frame_memory = nullptr;

std::atomic<std::uint64_t>& place_of(std::uint64_t key) {
  auto& introduced = frame_memory.load(std::memory_order_relaxed)->introduced;
  return introduced[(key >> 8) % std::size(introduced)];
}

struct LiveMemory {
  static const std::byte* at(std::uint64_t address, std::size_t /*size*/) {
    return reinterpret_cast<const std::byte*>(address);
  }
};

template <typename Memory>
wire::PythonReader<Memory> reader_of(Memory& memory) {
  return {*layout(), static_cast<std::uint64_t>(as_word(&PyCode_Type)), memory};
}

[[gnu::noinline]] bool send_code(wire::Channel& linked, std::uint64_t code, std::uint64_t key,
                                 WhenFull when_full) {
  GuardedMemory memory;
  const auto described = reader_of(memory).describe(code, key);
  if (!described) return false;
  const wire::PythonCode& header = described->header;
  const std::size_t sizes[] = {header.name.size, header.file.size, header.line_table.size};
  for (std::size_t part = 0; part < std::size(sizes); ++part) {
    if (memory.at(described->addresses[part], sizes[part]) == nullptr) return false;
  }
  const Event event(linked, wire::EventKind::python_code, sizeof header + sizes[0] + sizes[1] + sizes[2],
                    when_full);
  if (!event) return false;
  std::memcpy(event.payload(), &header, sizeof header);
  std::byte* end = event.payload() + sizeof header;
  for (std::size_t part = 0; part < std::size(sizes); end += sizes[part++])
    std::memcpy(end, reinterpret_cast<const void*>(described->addresses[part]), sizes[part]);
  place_of(key).store(key);
  return true;
}

}  // namespace

bool reserve_frame_memory() {
  if (frame_memory.load() != nullptr) return true;
  const long address = system_call(SYS_mmap, nullptr, sizeof(FrameMemory), PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (address < 0) return false;
  wipe_on_fork(reinterpret_cast<void*>(address), sizeof(FrameMemory));
  frame_memory.store(reinterpret_cast<FrameMemory*>(address));
  return true;
}

bool is_before_first_frame() {
  GuardedMemory memory;
  const std::byte* thread = PyGILState_GetThisThreadState();
  return thread != nullptr && reader_of(memory).current_frame(as_word(thread)) == 0;
}

bool is_introduced(std::uint64_t key) { return place_of(key).load(std::memory_order_acquire) == key; }

std::uint64_t introduce_code(wire::Channel& linked, const void* code) {
  LiveMemory memory;
  const std::uint64_t key = reader_of(memory).key_of(as_word(code));
  if (!is_introduced(key)) send_code(linked, as_word(code), key, WhenFull::wait);
  return key;
}

void introduce_builtin(wire::Channel& linked, std::uint64_t key, std::string_view scope,
                       std::string_view name) {
  constexpr std::size_t longest = 1024;
  const std::string_view parts[] = {{scope.data(), std::min(scope.size(), longest)},
                                    scope.empty() ? "" : ".",
                                    {name.data(), std::min(name.size(), longest)}};
  const wire::PythonCode header{
      .key = key, .name = {static_cast<std::uint32_t>(parts[0].size() + parts[1].size() + parts[2].size())}};
  const Event event(linked, wire::EventKind::python_code, sizeof header + header.name.size, WhenFull::wait);
  if (!event) return;
  std::memcpy(event.payload(), &header, sizeof header);
  std::byte* end = event.payload() + sizeof header;
  for (const std::string_view part : parts) end = std::ranges::copy(std::as_bytes(std::span(part)), end).out;
  place_of(key).store(key);
}

void CapturedFrames::capture(wire::Channel& linked, WhenFull when_full) {
  FrameMemory* const reserved = frame_memory.load();
  const std::byte* thread = reserved != nullptr ? PyGILState_GetThisThreadState() : nullptr;
  if (thread == nullptr) return;
  stack_.end = wire::PythonStack::broken;
  std::size_t index = 0;
  while (reserved->is_taken[index].exchange(true, std::memory_order_acquire)) {
    if (++index == FrameMemory::buffer_count) return;
  }
  is_taken_ = &reserved->is_taken[index];
  frames_ = reserved->buffers[index];
  const auto introduce = [&](std::uint64_t code, std::uint64_t key) {
    return is_introduced(key) || send_code(linked, code, key, when_full);
  };
  GuardedMemory fresh;
  stack_ =
      when_full == WhenFull::wait
          ? reader_of(reserved->known_pages[index]).walk(as_word(thread), reserved->buffers[index], introduce)
          : reader_of(fresh).walk(as_word(thread), reserved->buffers[index], introduce);
}

std::byte* CapturedFrames::write(std::byte* destination) const {
  std::memcpy(destination, &stack_, sizeof stack_);
  if (stack_.size > 0) std::memcpy(destination + sizeof stack_, frames_, frames().size_bytes());
  return destination + size();
}

}  // namespace caseprof::probe::python
