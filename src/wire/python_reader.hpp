#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include "wire/python.hpp"
#include "wire/python_layout.hpp"

namespace caseprof::wire {

namespace every_python {
inline constexpr std::uint64_t object_type = 8;
inline constexpr std::uint64_t object_size = 16;
inline constexpr std::uint64_t bytes_content = 32;
inline constexpr std::uint64_t text_state = 32;
inline constexpr std::uint64_t instruction_size = 2;
inline constexpr std::uint8_t least_entry_owner = 3;
}  // namespace every_python

// Reads an interpreter that may be in the middle of any change: for the probe from within, and for the
// recorder from outside. `Memory::at(address, size)` gives bytes that last until its next call, or null.
template <typename Memory>
class PythonReader {
 public:
  struct Description {
    PythonCode header;
    std::array<std::uint64_t, 3> addresses;  // of its parts
  };

  PythonReader(const PythonLayout& layout, std::uint64_t code_type, Memory& memory)
      : layout_(layout), code_type_(code_type), memory_(memory) {}

  // Zero if it cannot be read.
  template <typename Value = std::uint64_t>
  Value value_at(std::uint64_t address) {
    const std::byte* bytes = address % sizeof(Value) == 0 ? memory_.at(address, sizeof(Value)) : nullptr;
    return bytes != nullptr ? field<Value>(bytes, 0) : Value{};
  }

  // Zero if the thread has none.
  std::uint64_t current_frame(std::uint64_t thread) {
    const std::uint64_t frame = value_at(
        (layout_.c_frame != 0 ? value_at(thread + layout_.c_frame) : thread) + layout_.current_frame);
    return frame != base_frame(thread) ? frame : 0;
  }

  // `introduce(code, key)` is called for each function's frame, and ends the walk by returning false.
  template <typename Introduce>
  PythonStack walk(std::uint64_t thread, std::span<PythonFrame> frames, Introduce introduce) {
    std::uint32_t size = 0;
    std::uint64_t c_frame = layout_.previous_c_frame != 0 ? value_at(thread + layout_.c_frame) : 0;
    std::uint64_t outer_c_frame = c_frame != 0 ? value_at(c_frame + layout_.previous_c_frame) : 0;
    const std::uint64_t base = base_frame(thread);
    KnownCode known;
    for (std::uint64_t frame = current_frame(thread), milestone = 0;;) {
      if (size == frames.size()) return {size, PythonStack::too_deep};
      if (outer_c_frame != 0 && frame == value_at(outer_c_frame + layout_.current_frame)) {
        frames[size++] = {c_frame, -1, PythonFrame::entry};
        c_frame = std::exchange(outer_c_frame, value_at(outer_c_frame + layout_.previous_c_frame));
        continue;
      }
      if (frame == 0) {
        const bool is_whole =
            outer_c_frame == 0 && (size == 0 || frames[size - 1].kind == PythonFrame::entry);
        return {size, is_whole ? PythonStack::whole : PythonStack::broken};
      }
      // Brent's search for a cycle.
      if (frame == milestone) return {size, PythonStack::broken};
      if ((size & (size - 1)) == 0) milestone = frame;
      const std::optional<Frame> read = read_frame(frame);
      if (!read) return {size, PythonStack::broken};
      if (read->is_entry) {
        frames[size++] = {frame, -1, PythonFrame::entry};
      } else {
        if (read->code != known.address &&
            !((known = identify(read->code)).key != 0 && introduce(known.address, known.key)))
          return {size, PythonStack::broken};
        // Before its first instruction, a frame points just before that.
        const std::uint64_t position =
            read->instruction + every_python::instruction_size - read->code - layout_.instructions;
        if (known.key == 0 || position > known.size + every_python::instruction_size)
          return {size, PythonStack::broken};
        frames[size++] = {known.key, static_cast<std::int32_t>(position - every_python::instruction_size),
                          PythonFrame::function};
      }
      frame = read->previous != base ? read->previous : 0;
    }
  }

  // Zero unless that is a code object.
  std::uint64_t key_of(std::uint64_t code) { return identify(code).key; }

  std::optional<Description> describe(std::uint64_t code, std::uint64_t key) {
    constexpr std::uint64_t longest_line_table = 120 << 10;
    const auto name = text_of(value_at(code + layout_.name));
    const auto file = text_of(value_at(code + layout_.file));
    if (!name || !file) return std::nullopt;
    const std::uint64_t table = value_at(code + layout_.line_table);
    const auto table_size =
        static_cast<std::uint32_t>(std::min(value_at(table + every_python::object_size), longest_line_table));
    return Description{
        {key, value_at<std::int32_t>(code + layout_.first_line), name->part, file->part, {table_size, 1}},
        {name->address, file->address, table + every_python::bytes_content}};
  }

 private:
  struct Frame {
    std::uint64_t code;
    std::uint64_t previous;
    std::uint64_t instruction;
    bool is_entry;
  };
  struct KnownCode {
    std::uint64_t address = 0;
    std::uint64_t key = 0;
    std::uint64_t size = 0;  // of its instructions, in bytes
  };
  struct Text {
    std::uint64_t address;
    PythonCode::Part part;
  };

  template <typename Value = std::uint64_t>
  static Value field(const std::byte* object, std::size_t offset) {
    Value value;
    __builtin_memcpy(&value, object + offset, sizeof value);
    return value;
  }

  static std::uint64_t mixed(std::uint64_t hash, std::uint64_t value) {
    hash = (hash ^ value) * 0x9e37'79b9'7f4a'7c15;
    return hash ^ hash >> 29;
  }

  std::uint64_t base_frame(std::uint64_t thread) {
    return layout_.base_frame != 0 ? value_at(thread + layout_.base_frame) : 0;
  }

  std::optional<Frame> read_frame(std::uint64_t frame) {
    constexpr std::uint64_t reference_tags = 3;
    const std::size_t size =
        std::max<std::size_t>(layout_.instruction + sizeof frame, layout_.frame_owner + 1);
    const std::byte* bytes = frame % sizeof frame == 0 ? memory_.at(frame, size) : nullptr;
    if (bytes == nullptr) return std::nullopt;
    return Frame{field(bytes, layout_.code) & ~reference_tags, field(bytes, layout_.previous_frame),
                 field(bytes, layout_.instruction),
                 layout_.frame_owner != 0 &&
                     field<std::uint8_t>(bytes, layout_.frame_owner) >= every_python::least_entry_owner};
  }

  KnownCode identify(std::uint64_t code) {
    const std::byte* bytes = memory_.at(code, layout_.instructions);
    if (bytes == nullptr || field(bytes, every_python::object_type) != code_type_) return {code};
    const std::uint64_t size = field(bytes, every_python::object_size) * every_python::instruction_size;
    const std::uint64_t name = field(bytes, layout_.name);
    std::uint64_t hash =
        mixed(mixed(mixed(code, name), field(bytes, layout_.file)), field(bytes, layout_.line_table));
    hash = mixed(hash, size << 32 | field<std::uint32_t>(bytes, layout_.first_line));
    // Code that is made and dropped in a loop gets the very same addresses each time.
    hash = layout_.code_version != 0 ? mixed(hash, field<std::uint32_t>(bytes, layout_.code_version))
                                     : mixed_with_text(hash, name);
    return {code, hash | python_key_bit, size};
  }

  std::uint64_t mixed_with_text(std::uint64_t hash, std::uint64_t string) {
    const auto text = text_of(string);
    const std::size_t size = text ? text->part.size : 0;
    const std::byte* characters = text ? memory_.at(text->address, size) : nullptr;
    if (characters == nullptr) return hash;
    std::uint64_t word = 0;
    std::size_t done = 0;
    for (; done + sizeof word <= size; done += sizeof word) hash = mixed(hash, field(characters, done));
    for (; done < size; ++done) word = word << 8 | field<std::uint8_t>(characters, done);
    return mixed(hash, word);
  }

  std::optional<Text> text_of(std::uint64_t string) {
    constexpr std::uint64_t longest = 1024;
    constexpr std::uint32_t compact_bit = 0x20;
    constexpr std::uint32_t ascii_bit = 0x40;
    const std::byte* bytes = memory_.at(string, layout_.ascii_text);
    if (bytes == nullptr) return std::nullopt;
    const auto state = field<std::uint32_t>(bytes, every_python::text_state);
    const std::uint32_t width = state >> 2 & 7;
    if (width != 1 && width != 2 && width != 4) return std::nullopt;
    const auto size =
        static_cast<std::uint32_t>(std::min(field(bytes, every_python::object_size), longest)) * width;
    // That of a subclass points to its characters.
    if ((state & compact_bit) == 0) return Text{value_at(string + layout_.other_text), {size, width}};
    return Text{string + ((state & ascii_bit) != 0 ? layout_.ascii_text : layout_.other_text), {size, width}};
  }

  const PythonLayout& layout_;
  std::uint64_t code_type_;
  Memory& memory_;
};

}  // namespace caseprof::wire
