#include "record/module_cache.hpp"

#include <fcntl.h>
#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "os/clock.hpp"
#include "os/guarded_paths.hpp"
#include "os/proc.hpp"
#include "os/process_state.hpp"
#include "os/users.hpp"
#include "record/authors.hpp"
#include "symbols/kernel_symbols.hpp"

namespace caseprof::record {
namespace {

constexpr std::size_t most_unused_files = 128;

auto version_of(const struct stat& file) {
  return std::tuple(file.st_dev, file.st_ino, file.st_size, os::to_ns(file.st_ctim));
}

// Without a build id. Devices are not compared, as overlay file systems report a different one in each place.
bool is_file_that_was_mapped(const struct stat& file, const CodeMapping& mapping) {
  if (file.st_ino != mapping.inode) return false;
  // Unlinking a file sets its change time too.
  const std::int64_t changed = os::to_ns(file.st_nlink == 0 ? file.st_mtim : file.st_ctim);
  const bool from_another_clock = changed > os::now_ns(CLOCK_REALTIME);
  return changed <= os::calendar_ns(mapping.time_ns) || from_another_clock;
}

bool are_different_files(const std::string& one, const std::string& other) {
  std::error_code error;
  return !std::filesystem::equivalent(one, other, error) && !error;
}

bool is_generated_code(const std::string& path) {
  return !path.starts_with('/') || path.starts_with("//") || path == "/dev/zero" || path == "/anon_hugepage";
}

std::shared_ptr<const Module> generated_code(const CodeMapping& mapping) {
  const auto map = fmt::format("/tmp/perf-{}.map", os::pid_in_own_namespace(mapping.pid));
  auto module = std::make_shared<Module>(Module::Kind::generated, map);
  // The time of a mapping that was found in /proc is only that of the finding.
  module->not_before_ns =
      std::min(os::calendar_ns(mapping.time_ns),
               os::calendar_birth_ns(mapping.pid).value_or(std::numeric_limits<std::int64_t>::max()));
  if (const auto user = os::user_of_process(mapping.pid)) note_author(map, user->id);
  return module;
}

}  // namespace

std::shared_ptr<const Module> ModuleCache::module_for(const CodeMapping& mapping) {
  constexpr std::string_view deleted = " (deleted)";
  std::string path = mapping.path;
  if (path.ends_with(deleted)) path.resize(path.size() - deleted.size());

  const std::lock_guard lock(mutex_);
  // A 32-bit process has a vdso other than ours.
  if (path == os::vdso_name && mapping.start > std::numeric_limits<std::uint32_t>::max()) return vdso();
  if (is_generated_code(path)) return generated_code(mapping);
  lacked_descriptor_ = false;
  if (auto module = find_file(mapping, path)) return module;
  if (const OpenFile* same = with_build_id(mapping.build_id, std::nullopt)) return same->module;
  if (path.starts_with("/memfd:")) return generated_code(mapping);
  auto missing = std::make_shared<Module>(Module::Kind::missing, path);
  missing->lacked_descriptor = lacked_descriptor_;
  return missing;
}

std::shared_ptr<const Module> ModuleCache::find_file(const CodeMapping& mapping, const std::string& path) {
  const auto is_mapped = [&](const std::string& location,
                             const std::string& root) -> std::shared_ptr<const Module> {
    struct stat file {};
    if (::stat(location.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return nullptr;
    if (mapping.build_id.empty() && !is_file_that_was_mapped(file, mapping)) return nullptr;
    const auto known = by_version_.find(version_of(file));
    // The size tells a stripped copy from the original.
    OpenFile* found =
        known != by_version_.end() ? &known->second : with_build_id(mapping.build_id, file.st_size);
    // Without a build id, the file that is opened must be the one that was checked.
    const auto checked = mapping.build_id.empty() ? std::optional(version_of(file)) : std::nullopt;
    if (found == nullptr) found = open_file(location, path, root, checked);
    if (found == nullptr) return nullptr;
    found->last_use = ++uses_;
    return checked || found->module->object->build_id() == mapping.build_id ? found->module : nullptr;
  };
  const std::string root = os::proc_path(mapping.pid, "root");
  // An inode number means nothing across file systems, so the process's own view of the path comes first.
  if (mapping.build_id.empty() && are_different_files(path, root + path)) {
    if (auto module = is_mapped(root + path, root)) return module;
  }
  if (auto module = is_mapped(path, "")) return module;
  // These reach files in another mount namespace and deleted ones, while the process lives.
  const std::string by_address =
      os::proc_path(mapping.pid, fmt::format("map_files/{:x}-{:x}", mapping.start, mapping.end));
  if (auto module = is_mapped(root + path, root)) return module;
  if (auto module = is_mapped(by_address, root)) return module;
  const std::string executable = os::proc_path(mapping.pid, "exe");
  std::error_code ignored;
  return std::filesystem::read_symlink(executable, ignored).string().starts_with(path)
             ? is_mapped(executable, root)
             : nullptr;
}

ModuleCache::OpenFile* ModuleCache::with_build_id(const std::string& build_id, std::optional<off_t> size) {
  for (auto [entry, end] = by_build_id_.equal_range(build_id); entry != end; ++entry) {
    const FileVersion& version = entry->second;
    OpenFile& known = by_version_.at(version);
    if (!size) return &known;
    struct stat now {};
    const bool was_overwritten = ::stat(known.location.c_str(), &now) == 0 &&
                                 now.st_ino == std::get<1>(version) && version_of(now) != version;
    if (*size == std::get<2>(version) && !was_overwritten) return &known;
  }
  return nullptr;
}

ModuleCache::OpenFile* ModuleCache::open_file(const std::string& location, const std::string& path,
                                              const std::string& root, std::optional<FileVersion> wanted) {
  // A quarter of the descriptors is left for running cases and storing their results.
  const long allowed = ::sysconf(_SC_OPEN_MAX) / 4 * 3;
  os::Descriptor descriptor;
  for (const std::size_t kept : {most_unused_files, std::size_t{0}}) {
    descriptor.close();
    evict(kept);
    descriptor = os::Descriptor(::open(location.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
    lacked_descriptor_ = descriptor ? descriptor.get() >= allowed : errno == EMFILE || errno == ENFILE;
    if (!lacked_descriptor_) break;
  }
  struct stat file {};
  if (lacked_descriptor_ || ::fstat(descriptor.get(), &file) != 0) return nullptr;
  if (wanted && *wanted != version_of(file)) return nullptr;
  const uid_t author = os::author_of(descriptor);
  auto object = symbols::ObjectFile::open(std::move(descriptor), path, root);
  if (!object) return nullptr;
  // The probe and older kernels tell no build id, so only now is it known to be a copy.
  if (OpenFile* original = with_build_id(object->build_id(), file.st_size)) return original;
  note_author(path, author);
  const auto [entry, is_new] = by_version_.try_emplace(version_of(file));
  if (is_new) {
    if (!object->build_id().empty()) by_build_id_.emplace(object->build_id(), entry->first);
    entry->second = {std::make_shared<const Module>(std::move(object)), location};
  }
  return &entry->second;
}

void ModuleCache::evict(std::size_t kept) {
  if (by_version_.size() <= kept) return;
  std::vector<std::pair<std::uint64_t, FileVersion>> unused;
  for (const auto& [version, file] : by_version_) {
    if (file.module.use_count() == 1) unused.emplace_back(file.last_use, version);
  }
  if (unused.size() <= kept) return;
  std::ranges::sort(unused);
  unused.resize(unused.size() - kept);
  for (const auto& oldest : unused) by_version_.erase(oldest.second);
  std::erase_if(by_build_id_, [this](const auto& entry) { return !by_version_.contains(entry.second); });
}

std::shared_ptr<const Module> ModuleCache::vdso() {
  if (vdso_) return vdso_;
  for (const os::MapsEntry& entry : os::memory_maps(::getpid())) {
    if (entry.path != os::vdso_name) continue;
    const auto* image = reinterpret_cast<const std::byte*>(entry.start);
    auto object = symbols::ObjectFile::from_image({image, image + (entry.end - entry.start)}, entry.path);
    if (object) return vdso_ = std::make_shared<const Module>(std::move(object));
  }
  return vdso_ = std::make_shared<const Module>(Module::Kind::missing, std::string(os::vdso_name));
}

void ModuleCache::request_names(const std::shared_ptr<const Module>& module) {
  if (module->names_requested.test_and_set()) return;
  if (module->kind == Module::Kind::kernel)
    name_loader_.add([] { symbols::KernelSymbols::of_this_machine(); });
  if (module->object) name_loader_.add([object = module->object] { object->load_names(); });
}

void ModuleCache::request_names_at(const std::shared_ptr<const Module>& module,
                                   std::vector<std::uint64_t> addresses) {
  if (!module->names || addresses.empty()) return;
  name_loader_.add([module, wanted = std::move(addresses)] {
    for (const std::uint64_t address : wanted) module->names->at(address);
  });
}

}  // namespace caseprof::record
