#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <vector>

#include "unwind/unwind.hpp"

namespace caseprof::unwind {

// Fills the start of `bytes` from a process's memory, and returns how many it could.
using MemoryReader = std::function<std::size_t(std::uint64_t address, std::span<std::byte> bytes)>;

// The machine code of a live process.
class ProcessText {
 public:
  struct Function {
    std::uint64_t start = 0;
    std::vector<std::byte> bytes;  // none if it is unknown or unreadable
  };

  ProcessText(ModuleMap modules, const MemoryReader& reader) : modules_(modules), read_(reader) {}

  bool is_code(std::uint64_t address) const;
  bool read(std::uint64_t address, std::span<std::byte> bytes) const {
    return read_(address, bytes) == bytes.size();
  }
  std::uint64_t word_at(std::uint64_t address) const;
  Function function_around(std::uint64_t address) const;
  // Where a call of `target` arrives, if that is a PLT entry. Each CPU defines it.
  std::uint64_t past_stub(std::uint64_t target) const;

 private:
  ModuleMap modules_;
  const MemoryReader& read_;
};

}  // namespace caseprof::unwind
