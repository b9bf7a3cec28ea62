#include "record/address_space.hpp"

#include <algorithm>

#include "os/clock.hpp"
#include "os/proc.hpp"

namespace caseprof::record {

void AddressSpace::map(const CodeMapping& mapping, CallTree& tree) {
  if (mapping.start >= mapping.end) return;
  const ModuleId id = tree.module_for(mapping);
  const Module& module = tree[id];
  unwind::CodeRange range{mapping.start, mapping.end, mapping.start - mapping.file_offset,
                          module.table.get()};
  if (module.kind == Module::Kind::generated) range.bias = 0;
  if (module.object) {
    range.bias =
        mapping.start - module.object->address_of_mapping(mapping.file_offset).value_or(mapping.file_offset);
  }

  split_at(range.start);
  split_at(range.end);
  const auto position_of = [this](std::uint64_t address) {
    return std::ranges::lower_bound(ranges_, address, {}, &unwind::CodeRange::start) - ranges_.begin();
  };
  const auto first = position_of(range.start);
  const auto last = position_of(range.end);
  ranges_.insert(ranges_.erase(ranges_.begin() + first, ranges_.begin() + last), range);
  modules_.insert(modules_.erase(modules_.begin() + first, modules_.begin() + last), id);
}

void AddressSpace::split_at(std::uint64_t address) {
  const auto index = range_of(address);
  if (!index || ranges_[*index].start == address) return;
  unwind::CodeRange upper = ranges_[*index];
  upper.start = ranges_[*index].end = address;
  ranges_.insert(ranges_.begin() + *index + 1, upper);
  modules_.insert(modules_.begin() + *index + 1, ModuleId{modules_[*index]});
}

void AddressSpace::read_from_proc(pid_t pid, CallTree& tree) {
  const auto entries = os::memory_maps(pid);
  if (entries.empty()) return;
  *this = {};
  const std::int64_t now = os::now_ns();
  for (const os::MapsEntry& entry : entries) {
    if (entry.executable)
      map({pid, entry.start, entry.end, entry.file_offset, entry.path, {}, entry.inode, now}, tree);
  }
}

std::optional<std::uint32_t> AddressSpace::range_of(std::uint64_t address) const {
  const auto range = std::ranges::upper_bound(ranges_, address, {}, &unwind::CodeRange::end);
  if (range == ranges_.end() || range->start > address) return std::nullopt;
  return range - ranges_.begin();
}

CallPath AddressSpace::path_of(const unwind::Walk& walk, CallTree& tree) const {
  CallPath path = walk.end == unwind::WalkEnd::reached_root ? CallPath::empty : tree.truncated_root();
  for (std::size_t left = walk.frames.size(); left > 0; --left)
    path = tree.push(path, code_at(walk.frames[left - 1]));
  return path;
}

}  // namespace caseprof::record
