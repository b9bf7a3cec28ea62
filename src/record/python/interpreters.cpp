#include "record/python/interpreters.hpp"

#include "os/proc.hpp"
#include "record/authors.hpp"
#include "wire/python_reader.hpp"

namespace caseprof::record::python {
namespace {

// Reads each page once.
class OtherMemory {
 public:
  explicit OtherMemory(pid_t tid) : tid_(tid) {}

  const std::byte* at(std::uint64_t address, std::size_t size) {
    joined_.clear();
    while (joined_.size() < size) {
      const std::uint64_t next = address + joined_.size();
      const auto [entry, is_new] = pages_.try_emplace(next / chunk_size, chunk_size);
      std::vector<std::byte>& page = entry->second;
      if (is_new && os::read_memory_of(tid_, entry->first * chunk_size, page) != chunk_size) page.clear();
      if (page.empty()) return nullptr;
      const auto rest = std::span(page).subspan(next % chunk_size);
      if (joined_.empty() && rest.size() >= size) return rest.data();
      std::ranges::copy(rest, std::back_inserter(joined_));
    }
    return joined_.data();
  }

 private:
  static constexpr std::size_t chunk_size = 1024;

  pid_t tid_;
  std::map<std::uint64_t, std::vector<std::byte>> pages_;
  std::vector<std::byte> joined_;
};

using OutsideReader = wire::PythonReader<OtherMemory>;

// Zero if the thread has none.
std::uint64_t find_thread_state(OutsideReader& reader, const wire::PythonLayout& layout, std::uint64_t start,
                                pid_t tid, unwind::StackCopy stack) {
  constexpr int most_threads = 100'000;
  const auto is_its = [&](std::uint64_t state) {
    // After a fork, early versions keep the id that the thread had in the parent.
    return reader.value_at(state + layout.thread_id) == static_cast<std::uint64_t>(tid) ||
           (layout.c_frame != 0 &&
            reader.value_at(state + layout.c_frame) - stack.start < stack.bytes.size());
  };
  // A state begins with its neighbours in the list.
  for (const std::uint64_t link : {std::size_t{0}, sizeof start}) {
    std::uint64_t state = start;
    for (int step = 0; state != 0 && step < most_threads; ++step, state = reader.value_at(state + link)) {
      if (is_its(state)) return state;
    }
  }
  return 0;
}

}  // namespace

bool Interpreters::Interpreter::is_gil(std::uint64_t address) const {
  const wire::PythonState& state = process->channel().python;
  return address - state.runtime < state.runtime_size;
}

Interpreters::Interpreters(Recording& recording) : recording_(recording), weaver_(recording.tree()) {
  recording.source<Probes>().add(*this, {wire::EventKind::python_code});
}

Interpreters::Interpreter& Interpreters::of(ProbedProcess& process) {
  Interpreter& found = interpreters_.try_emplace({process.pid(), &process}, &process).first->second;
  found.codes.is_of_python = process.channel().python.version.load() != 0;
  return found;
}

Interpreters::Interpreter* Interpreters::find(pid_t pid) {
  const auto found = interpreters_.lower_bound({pid, nullptr});
  if (found == interpreters_.end() || found->first.first != pid) return nullptr;
  const ProbedProcess& process = *found->second.process;
  return process.channel().python.version.load() != 0 && !process.has_gone() ? &of(*found->second.process)
                                                                             : nullptr;
}

void Interpreters::on_event(ProbedProcess& process, wire::EventKind /*kind*/, Payload payload) {
  if (!of(process).codes.add(payload, recording_.tree())) process.mark_damaged();
  if (std::exchange(last_author_, process.pid()) == process.pid()) return;
  // The paths of its source files are its word.
  note_author(std::string(profile::python_module), process.user());
}

WovenStack Interpreters::stack_of(ProbedProcess& process, const unwind::Walk& walk, const AddressSpace& space,
                                  Frames& frames) {
  if (process.channel().python.version.load() == 0) return {space.path_of(walk, recording_.tree()), walk.end};
  return weaver_.weave(walk, space, frames, of(process).codes);
}

Frames Interpreters::read_blocked(Interpreter& interpreter, pid_t tid, unwind::StackCopy stack) {
  const wire::PythonState& state = interpreter.process->channel().python;
  const wire::PythonLayout* layout = wire::python_layout_of(state.version.load());
  if (layout == nullptr) return {};
  OtherMemory memory(tid);
  OutsideReader reader(*layout, state.code_type, memory);
  std::uint64_t& thread = interpreter.thread_states[tid];
  if (thread == 0 || reader.value_at(thread + layout->thread_id) != static_cast<std::uint64_t>(tid))
    thread = find_thread_state(reader, *layout, state.oldest_thread.load(), tid, stack);
  if (thread == 0) return {};

  const auto introduce = [&](std::uint64_t code, std::uint64_t key) {
    if (interpreter.codes.find(key) != nullptr) return true;
    const auto described = reader.describe(code, key);
    if (!described) return false;
    const wire::PythonCode& header = described->header;
    std::string bytes = bytes_of(header);
    const std::array sizes{header.name.size, header.file.size, header.line_table.size};
    for (std::size_t part = 0; part < sizes.size(); ++part) {
      if (sizes[part] == 0) continue;
      const std::byte* read = memory.at(described->addresses[part], sizes[part]);
      if (read == nullptr) return false;
      bytes.append(reinterpret_cast<const char*>(read), sizes[part]);
    }
    on_event(*interpreter.process, wire::EventKind::python_code, Payload(std::as_bytes(std::span(bytes))));
    return true;
  };
  static thread_local std::vector<wire::PythonFrame> buffer(wire::PythonStack::largest);
  const auto [size, end] = reader.walk(thread, buffer, introduce);
  return {{buffer.begin(), buffer.begin() + size}, end};
}

}  // namespace caseprof::record::python
