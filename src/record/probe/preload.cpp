#include "record/probe/preload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "os/error.hpp"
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
  auto library = probe.parent_path() / "caseprof/before-libasan.so/.." / from_own_folder;
  if (::access(library.c_str(), R_OK) != 0) {
    throw os::Error(fmt::format("cannot read {}: {}. Install caseprof whole, with its library.",
                                library.string(), os::describe_errno(errno)));
  }
  if (library.string().find_first_of(" :") != std::string::npos) {
    throw os::Error(
        fmt::format("cannot preload {}: LD_PRELOAD cannot hold a path with a space or a colon. Install "
                    "caseprof in another folder.",
                    library.lexically_normal().string()));
  }
  return library;
}

}  // namespace

std::filesystem::path probe_library() {
  return preloadable(".." / std::filesystem::path(CASEPROF_LIBRARY_FROM_BIN).filename());
}

std::filesystem::path gate_library() { return preloadable("libcaseprof-gate.so"); }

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
