#include "record/code_names.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "text/short_names.hpp"

namespace caseprof::record {

std::string offset_name(std::string_view path, std::uint64_t offset) {
  return fmt::format("{}+{:#x}", path.substr(path.rfind('/') + 1), offset);
}

std::string_view CodeNames::python_name_at(std::uint64_t address) {
  std::call_once(builtins_found_, [this] { builtins_ = object_.python_builtins(); });
  const auto found = builtins_.empty() ? builtins_.end() : builtins_.find(table_.function_start(address));
  return found != builtins_.end() ? std::string_view(found->second) : "";
}

// The compiler may have put a part of the function elsewhere.
std::string_view CodeNames::python_name_of(const std::string& native) {
  const auto [known, is_new] = python_names_.try_emplace(native);
  const auto may_be_it = [&native](const auto& builtin) {
    const std::string_view own = std::string_view(builtin.second).substr(builtin.second.rfind('.') + 1);
    return native.size() > own.size() && native.ends_with(own) &&
           native[native.size() - own.size() - 1] == '_';
  };
  if (is_new && std::ranges::any_of(builtins_, may_be_it))
    known->second = python_name_at(object_.address_of_symbol(native).value_or(0));
  return known->second;
}

std::optional<symbols::SourceFrame> CodeNames::meant_by_call(std::uint64_t address,
                                                             std::string_view names) const {
  std::optional<symbols::SourceFrame> callee = object_.callee_at(address);
  if (!callee) return std::nullopt;
  // It may be another function, which has left the stack by jumping there.
  return std::ranges::count(text::alternatives_of(names), callee->function) > 0 ? callee : std::nullopt;
}

std::span<const CodeNames::Frame> CodeNames::at(std::uint64_t address) {
  const std::lock_guard lock(mutex_);
  if (const auto known = places_.find(address); known != places_.end()) return known->second;
  std::vector<symbols::SourceFrame> sources = object_.describe(address);
  const std::span frames(std::pmr::polymorphic_allocator<Frame>(&frames_).allocate(sources.size()),
                         sources.size());
  for (std::size_t index = 0; index < frames.size(); ++index) {
    auto& [name, file, line] = sources[index];
    if (index == 0 && (name.empty() || symbols::is_part_of_python(object_.path()))) {
      std::string_view builtin = python_name_at(address);
      if (builtin.empty() && !name.empty()) builtin = python_name_of(name);
      if (!builtin.empty()) name = builtin;
      if (!builtin.empty() && symbols::is_part_of_python(object_.path()))
        std::tie(file, line) = std::pair(symbols::python_builtin_file, 0);
    }
    if (name.empty()) name = offset_name(object_.path(), table_.function_start(address));
    const auto function = functions_.insert({std::move(name), std::move(file), object_.path()}).first;
    std::construct_at(&frames[index], Frame{&*function, line});
  }
  return places_[address] = frames;
}

}  // namespace caseprof::record
