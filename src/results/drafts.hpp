#pragma once

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string_view>

#include "os/descriptor.hpp"

namespace caseprof::results {

// Waits for an exclusive lock on a folder, and holds it while it lives.
class FolderLock {
 public:
  explicit FolderLock(const std::filesystem::path& folder);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

 private:
  os::Descriptor folder_;
};

// Made before anything else and never removed, so it also marks a folder as ours.
inline constexpr std::string_view drafts_folder = ".caseprof-drafts";

// Whether some process has that result folder open for writing.
bool has_live_writer(const std::filesystem::path& root);

// One writer's own folder for drafts. It is locked while in use, so an unlocked one is a dead writer's.
class DraftArea {
 public:
  // Also removes the areas of dead writers from `parent`.
  explicit DraftArea(const std::filesystem::path& parent);
  DraftArea(const DraftArea&) = delete;
  DraftArea& operator=(const DraftArea&) = delete;
  ~DraftArea();

  const std::filesystem::path& path() const { return path_; }
  // A path in the area that nothing has used.
  std::filesystem::path new_path();

 private:
  std::filesystem::path path_;
  std::unique_ptr<FolderLock> in_use_;
  std::atomic<std::uint64_t> paths_given_ = 0;
};

// A case folder being filled, out of the readers' sight. Removed unless it is committed. Movable.
class CaseDraft {
 public:
  explicit CaseDraft(std::shared_ptr<DraftArea> area);
  CaseDraft(CaseDraft&& other) noexcept = default;
  CaseDraft& operator=(CaseDraft&& other) noexcept;
  ~CaseDraft();

  // Absolute.
  const std::filesystem::path& path() const { return path_; }

  // False if something is in the way.
  bool move_to(const std::filesystem::path& target);
  // Whatever is at `target` goes, in one step where the file system can do that.
  void replace(const std::filesystem::path& target);
  // Moves it into the readers' sight, where it stays if caseprof is killed. It is still a draft.
  bool show_at(const std::filesystem::path& target);
  bool is_shown() const;
  // Leaves one that is shown where it is.
  void leave();

 private:
  std::shared_ptr<DraftArea> area_;  // null if there is nothing to remove
  std::filesystem::path path_;
};

}  // namespace caseprof::results
