#include "symbols/debug_files.hpp"

#include <libdeflate.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <sstream>

#include "os/guarded_paths.hpp"
#include "os/users.hpp"
#include "symbols/debuginfod.hpp"

namespace caseprof::symbols {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view system_debug_folder = "/usr/lib/debug";

std::vector<fs::path> debug_folders(const std::string& root) {
  std::vector<fs::path> folders;
  const char* variable = std::getenv("CASEPROF_DEBUG_DIRS");
  std::istringstream list(variable != nullptr ? variable : "");
  for (std::string folder; std::getline(list, folder, ':');) {
    if (!folder.empty()) folders.emplace_back(folder);
  }
  if (!root.empty()) folders.emplace_back(root + std::string(system_debug_folder));
  folders.emplace_back(system_debug_folder);
  return folders;
}

std::vector<fs::path> paths_for_build_id(const std::string& id, const std::string& root) {
  if (id.size() <= 2) return {};
  std::vector<fs::path> paths = debug_folders(root);
  for (fs::path& path : paths) path = path / ".build-id" / id.substr(0, 2) / (id.substr(2) + ".debug");
  return paths;
}

std::optional<std::uint32_t> checksum_of(const ElfFile& file) {
  constexpr std::uint64_t chunk = 1 << 20;
  std::uint32_t crc = 0;
  for (std::uint64_t at = 0; at < file.size(); at += chunk) {
    const auto bytes = file.read<char>(at, std::min(chunk, file.size() - at));
    if (bytes.empty()) return std::nullopt;
    crc = libdeflate_crc32(crc, bytes.data(), bytes.size());
  }
  return crc;
}

bool is_in_own_debug_folder(const fs::path& path) {
  return std::ranges::count(path, "..") == 0 &&
         std::ranges::any_of(debug_folders(""), [&path](const fs::path& folder) {
           return path.native().starts_with((folder / "").native());
         });
}

// Outside our own debug folders, a candidate is the word of the author of the file that names it. Anybody
// can copy a build id, so a third user's file there is no match.
template <typename Matches>
DebugFileSearch first_match(const std::vector<fs::path>& candidates, uid_t author, const std::string& root,
                            Matches matches) {
  DebugFileSearch search;
  for (const fs::path& path : candidates) {
    const bool is_own = is_in_own_debug_folder(path);
    const uid_t reader = is_own ? ::geteuid() : author;
    std::optional<ElfFile> file = ElfFile::open(os::open_for(reader, path, root));
    if (file && (is_own || file->author() == author || os::is_trusted(file->author())) && matches(*file))
      return {std::move(file), path};
    if (search.path.empty() && (file || (os::is_trusted(reader) && ::access(path.c_str(), F_OK) == 0)))
      search.path = path;
  }
  return search;
}

DebugFileSearch or_downloaded(DebugFileSearch search, const std::string& build_id) {
  if (search.file) return search;
  Download download = download_debug_file(build_id);
  if (auto file = ElfFile::open(download.path); file && file->build_id() == build_id)
    return {std::move(file), download.path};
  search.server_problem =
      download.path.empty() ? std::move(download.problem) : "it sent that of another build";
  return search;
}

}  // namespace

DebugFileSearch find_debug_file_here(const ElfFile& object, const std::string& path,
                                     const std::string& root) {
  std::vector<fs::path> candidates = paths_for_build_id(object.build_id(), root);
  // The link is a file name, padding, and that file's CRC.
  const auto link = object.read<char>(object.section(".gnu_debuglink"));
  const std::string_view name = string_at(link, 0);
  std::uint32_t crc = 0;
  if (!name.empty() && link.size() > name.size() + sizeof crc) {
    std::memcpy(&crc, &link[link.size() - sizeof crc], sizeof crc);
    const fs::path folder = fs::path(root + path).parent_path();
    if (fs::path(path).filename() != name) candidates.push_back(folder / name);
    candidates.push_back(folder / ".debug" / name);
    for (const fs::path& debug_folder : debug_folders(root)) {
      candidates.push_back(debug_folder / fs::path(path).parent_path().relative_path() / name);
      candidates.push_back(debug_folder / name);
    }
  }
  return first_match(candidates, object.author(), root, [&](const ElfFile& file) {
    if (!object.build_id().empty() && !file.build_id().empty()) return file.build_id() == object.build_id();
    return checksum_of(file) == crc;
  });
}

DebugFileSearch find_debug_file(const ElfFile& object, const std::string& path, const std::string& root) {
  return or_downloaded(find_debug_file_here(object, path, root), object.build_id());
}

DebugFileSearch find_shared_debug_file(const ElfFile& debug, const fs::path& path, const std::string& root) {
  // The link is a path and that file's build id.
  const auto link = debug.read<char>(debug.section(".gnu_debugaltlink"));
  const std::string name(string_at(link, 0));
  if (name.empty()) return {};
  const std::string id = to_hex(std::span(link).subspan(name.size() + 1));

  std::vector<fs::path> candidates = paths_for_build_id(id, root);
  std::error_code ignored;
  if (name.starts_with('/')) {
    candidates.emplace_back(root + name);
  } else {
    candidates.push_back(path.parent_path() / name);
    candidates.push_back(fs::canonical(path, ignored).parent_path() / name);  // build-id entries may be links
  }
  // A debug package that was unpacked elsewhere still names the place where it would be installed.
  if (name.starts_with(system_debug_folder)) {
    for (fs::path& folder : debug_folders(root))
      candidates.push_back(folder += name.substr(system_debug_folder.size()));
  }
  DebugFileSearch search = first_match(candidates, debug.author(), root,
                                       [&](const ElfFile& file) { return file.build_id() == id; });
  if (search.path.empty()) search.path = name;
  return or_downloaded(std::move(search), id);
}

}  // namespace caseprof::symbols
