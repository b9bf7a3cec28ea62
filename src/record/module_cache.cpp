#include "record/module_cache.hpp"

#include <fcntl.h>
#include <fmt/core.h>

#include "os/clock.hpp"
#include "os/proc.hpp"
#include "symbols/kernel_symbols.hpp"

namespace caseprof::record {
namespace {

constexpr std::string_view vdso_name = "[vdso]";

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

bool is_generated_code(const std::string& path) {
  return !path.starts_with('/') || path.starts_with("//") || path == "/dev/zero" || path == "/anon_hugepage";
}

std::shared_ptr<const Module> generated_code(const CodeMapping& mapping) {
  const auto map = fmt::format("/tmp/perf-{}.map", os::pid_in_own_namespace(mapping.pid));
  auto module = std::make_shared<Module>(Module::Kind::generated, map);
  module->not_before_ns = os::calendar_ns(mapping.time_ns);
  return module;
}

}  // namespace

std::shared_ptr<const Module> ModuleCache::module_for(const CodeMapping& mapping) {
  constexpr std::string_view deleted = " (deleted)";
  std::string path = mapping.path;
  if (path.ends_with(deleted)) path.resize(path.size() - deleted.size());

  const std::lock_guard lock(mutex_);
  // A 32-bit process has a vdso other than ours.
  if (path == vdso_name && mapping.start > std::numeric_limits<std::uint32_t>::max()) return vdso();
  if (is_generated_code(path)) return generated_code(mapping);
  if (auto module = find_file(mapping, path)) return module;
  if (const auto same = by_build_id_.find(mapping.build_id); same != by_build_id_.end()) return same->second;
  if (path.starts_with("/memfd:")) return generated_code(mapping);
  return std::make_shared<Module>(Module::Kind::missing, path);
}

std::shared_ptr<const Module> ModuleCache::find_file(const CodeMapping& mapping, const std::string& path) {
  const auto is_mapped = [&](const std::string& location,
                             const std::string& root) -> std::shared_ptr<const Module> {
    struct stat file {};
    if (::stat(location.c_str(), &file) != 0 || !S_ISREG(file.st_mode)) return nullptr;
    if (mapping.build_id.empty() && !is_file_that_was_mapped(file, mapping)) return nullptr;
    const auto known = by_version_.find(version_of(file));
    auto module = known != by_version_.end() ? known->second : open_file(location, path, root);
    if (!module) return nullptr;
    // Without a build id, the file that was opened must be the one that was checked.
    const bool matches = mapping.build_id.empty() ? by_version_.contains(version_of(file))
                                                  : module->object->build_id() == mapping.build_id;
    return matches ? module : nullptr;
  };
  if (auto module = is_mapped(path, "")) return module;
  // These reach files in another mount namespace and deleted ones, while the process lives.
  const std::string root = os::proc_path(mapping.pid, "root");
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

std::shared_ptr<const Module> ModuleCache::open_file(const std::string& location, const std::string& path,
                                                     const std::string& root) {
  os::Descriptor descriptor(::open(location.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  struct stat file {};
  if (::fstat(descriptor.get(), &file) != 0) return nullptr;
  auto object = symbols::ObjectFile::open(std::move(descriptor), path, root);
  if (!object) return nullptr;
  auto module = std::make_shared<const Module>(std::move(object));
  by_version_[version_of(file)] = module;
  if (!module->object->build_id().empty()) by_build_id_.emplace(module->object->build_id(), module);
  return module;
}

std::shared_ptr<const Module> ModuleCache::vdso() {
  if (vdso_) return vdso_;
  for (const os::MapsEntry& entry : os::memory_maps(::getpid())) {
    if (entry.path != vdso_name) continue;
    const auto* image = reinterpret_cast<const std::byte*>(entry.start);
    auto object = symbols::ObjectFile::from_image({image, image + (entry.end - entry.start)}, entry.path);
    if (object) return vdso_ = std::make_shared<const Module>(std::move(object));
  }
  return vdso_ = std::make_shared<const Module>(Module::Kind::missing, std::string(vdso_name));
}

void ModuleCache::request_names(const std::shared_ptr<const Module>& module) {
  if (module->names_requested.test_and_set()) return;
  if (module->kind == Module::Kind::kernel)
    name_loader_.add([] { symbols::KernelSymbols::of_this_machine(); });
  if (module->object) name_loader_.add([object = module->object] { object->load_names(); });
}

}  // namespace caseprof::record
