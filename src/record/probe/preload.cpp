#include "record/probe/preload.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstdlib>

#include "os/descriptor.hpp"
#include "os/error.hpp"
#include "os/proc.hpp"
#include "probe/guards/foreign_program.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::record {
namespace {

// The path leads through a folder whose name lets AddressSanitizer start behind the library, whatever its
// options are.
std::filesystem::path preloadable(const std::filesystem::path& from_own_folder) {
  const std::filesystem::path probe =
      (std::filesystem::read_symlink("/proc/self/exe").parent_path() / CASEPROF_LIBRARY_FROM_BIN)
          .lexically_normal();
  constexpr std::string_view way = "caseprof/before-libasan.so/..";
  auto library = probe.parent_path() / way / from_own_folder;
  if (::access(library.c_str(), R_OK) != 0) {
    throw os::Error(fmt::format("cannot read {}: {}. Install caseprof whole, with its library.",
                                library.string(), os::describe_errno(errno)));
  }
  if (library.string().find_first_of(" :") == std::string::npos) return library;
  // LD_PRELOAD cannot hold such a path.
  static const os::Descriptor folder(::open(probe.parent_path().c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
  if (!folder) throw os::system_error("cannot open " + probe.parent_path().string());
  return os::proc_path(::getpid(), fmt::format("fd/{}", folder.get())) / way / from_own_folder;
}

}  // namespace

std::filesystem::path probe_library() {
  return preloadable(".." / std::filesystem::path(CASEPROF_LIBRARY_FROM_BIN).filename());
}

std::filesystem::path gate_library() { return preloadable("libcaseprof-gate.so"); }

std::filesystem::path cutter_library() { return preloadable("libcaseprof-cutter.so"); }

std::filesystem::path counting_library() { return preloadable("libcaseprof-counting.so"); }

std::optional<std::string> obstacle_to_preloading(const os::Command& command) {
  if (is_foreign(command)) return "is 32-bit, uses musl or is for another processor";
  const auto file = symbols::ElfFile::open(os::executable_of(command));
  if (file && file->segment_of_type(PT_INTERP) == nullptr) return "is statically linked";
  return std::nullopt;
}

bool is_foreign(const os::Command& command) {
  return probe::is_foreign_program(AT_FDCWD, os::executable_of(command).c_str());
}

void add_preload(os::Command& command, const std::string& library) {
  const char* inherited = std::getenv("LD_PRELOAD");
  auto& list =
      command.environment.try_emplace("LD_PRELOAD", inherited != nullptr ? inherited : "").first->second;
  list = list && !list->empty() ? library + ":" + *list : library;
}

}  // namespace caseprof::record
