#include "record/probe/preload.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <cstdlib>

#include "os/error.hpp"
#include "symbols/elf_file.hpp"

namespace caseprof::record {
namespace {

constexpr const char* other_libc = "uses musl";

void prepend(os::Command& command, const std::string& variable, const std::string& item) {
  const char* inherited = std::getenv(variable.c_str());
  auto& value =
      command.environment.try_emplace(variable, inherited != nullptr ? inherited : "").first->second;
  value = value && !value->empty() ? item + ":" + *value : item;
}

std::filesystem::path preloadable(const std::filesystem::path& from_bin) {
  auto library =
      (std::filesystem::read_symlink("/proc/self/exe").parent_path() / from_bin).lexically_normal();
  if (::access(library.c_str(), R_OK) != 0) {
    throw os::Error(fmt::format("cannot read {}: {}. Install caseprof whole, with its library.",
                                library.string(), os::describe_errno(errno)));
  }
  if (library.string().find_first_of(" :") != std::string::npos) {
    throw os::Error(
        fmt::format("cannot preload {}: LD_PRELOAD cannot hold a path with a space or a colon. Install "
                    "caseprof in another folder.",
                    library.string()));
  }
  return library;
}

}  // namespace

std::filesystem::path probe_library() { return preloadable(CASEPROF_LIBRARY_FROM_BIN); }

std::filesystem::path gate_library() {
  return preloadable(
      std::filesystem::path(CASEPROF_LIBRARY_FROM_BIN).replace_filename("caseprof/libcaseprof-gate.so"));
}

std::optional<std::string> obstacle_to_preloading(const os::Command& command) {
  const auto file = symbols::ElfFile::open(os::executable_of(command));
  if (!file) return std::nullopt;  // a script, most likely
  const Elf64_Phdr* interpreter = file->segment_of_type(PT_INTERP);
  if (interpreter == nullptr) return "is statically linked";
  const auto loader = file->read<char>(interpreter->p_offset, interpreter->p_filesz);
  if (std::string_view(loader.data(), loader.size()).find("ld-musl") != std::string_view::npos)
    return other_libc;
  return std::nullopt;
}

bool uses_other_libc(const os::Command& command) { return obstacle_to_preloading(command) == other_libc; }

void add_preload(os::Command& command, const std::string& library) {
  prepend(command, "LD_PRELOAD", library);
  // AddressSanitizer would refuse to start behind another library, although the probe forwards to it.
  prepend(command, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace caseprof::record
