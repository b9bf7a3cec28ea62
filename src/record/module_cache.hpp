#pragma once

#include <sys/stat.h>

#include <cstdint>
#include <limits>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "os/work_queue.hpp"
#include "record/module.hpp"

namespace caseprof::record {

// Executable memory that a process mapped, as the kernel described it.
struct CodeMapping {
  pid_t pid = 0;
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  std::uint64_t file_offset = 0;
  std::string path;
  std::string build_id;  // in hex; if empty, `inode` and `time_ns` identify the file
  std::uint64_t inode = 0;
  std::int64_t time_ns = 0;
};

// Keeps executables and libraries open from case to case, until there are many. Safe to share between
// threads.
class ModuleCache {
 public:
  ~ModuleCache() { name_loader_.drop_waiting(); }

  // Never a file other than the one that was mapped, whatever is at its path by now.
  std::shared_ptr<const Module> module_for(const CodeMapping& mapping);
  // Loads names while the case still runs, which is also before a test can overwrite the file.
  void request_names(const std::shared_ptr<const Module>& module);
  // Likewise finds these addresses' names, which the module then remembers.
  void request_names_at(const std::shared_ptr<const Module>& module, std::vector<std::uint64_t> addresses);
  // Calls it, on another thread, once all names that were requested so far are there.
  void when_named(std::function<void()> action) { name_loader_.add(std::move(action)); }

 private:
  // Device, inode, size and time of last change.
  using FileVersion = std::tuple<dev_t, ino_t, off_t, std::int64_t>;

  struct OpenFile {
    std::shared_ptr<const Module> module;
    std::string location;
    std::uint64_t last_use = 0;
  };

  std::shared_ptr<const Module> find_file(const CodeMapping& mapping, const std::string& path);
  OpenFile* with_build_id(const std::string& build_id, std::optional<off_t> size);
  OpenFile* open_file(const std::string& location, const std::string& path, const std::string& root,
                      std::optional<FileVersion> wanted);
  // Closes files that no recording uses, the longest unused first, until `kept` such are left.
  void evict(std::size_t kept);
  std::shared_ptr<const Module> vdso();

  std::mutex mutex_;
  std::map<FileVersion, OpenFile> by_version_;
  std::multimap<std::string, FileVersion> by_build_id_;
  std::uint64_t uses_ = 0;
  bool lacked_descriptor_ = false;  // during the current look-up
  std::shared_ptr<const Module> vdso_;
  os::WorkQueue name_loader_{1, std::numeric_limits<std::size_t>::max()};
};

}  // namespace caseprof::record
