#include "results/drafts.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cstdio>
#include <cstdlib>
#include <string>

#include "os/error.hpp"
#include "os/guarded_paths.hpp"

namespace caseprof::results {
namespace {

constexpr std::string_view area_prefix = "writer-";

os::Descriptor open_real_folder(const std::filesystem::path& path) {
  return os::Descriptor(::open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
}

// What cannot be removed now is tried again by the next writer.
void discard(const std::filesystem::path& path) { os::guarded_remove(path); }

// Returns whether a live one is left.
bool sweep_dead_areas(const std::filesystem::path& parent) {
  bool some_live = false;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (!entry.path().filename().string().starts_with(area_prefix)) continue;
    const os::Descriptor area = open_real_folder(entry.path());
    if (area && ::flock(area.get(), LOCK_EX | LOCK_NB) == 0) {
      discard(entry.path());
    } else {
      some_live = true;
    }
  }
  return some_live;
}

}  // namespace

bool has_live_writer(const std::filesystem::path& root) {
  if (!open_real_folder(root / drafts_folder)) return false;
  const FolderLock sweeping(root / drafts_folder);
  return sweep_dead_areas(root / drafts_folder);
}

FolderLock::FolderLock(const std::filesystem::path& folder) : folder_(open_real_folder(folder)) {
  if (!folder_) throw os::system_error("cannot open " + folder.string());
  // On a file system without locks this fails, and so does the test for dead writers: nothing is swept.
  TEMP_FAILURE_RETRY(::flock(folder_.get(), LOCK_EX));
}

// Closing is not enough while a forked child, not yet executed, shares the descriptor.
FolderLock::~FolderLock() { ::flock(folder_.get(), LOCK_UN); }

DraftArea::DraftArea(const std::filesystem::path& parent) {
  // Keeps another writer's sweep away from the new area until that is locked.
  const FolderLock sweeping(parent);
  sweep_dead_areas(parent);
  std::string name = (parent / area_prefix).string() + "XXXXXX";
  if (::mkdtemp(name.data()) == nullptr)
    throw os::system_error("cannot write in " + parent.parent_path().string());
  path_ = name;
  in_use_ = std::make_unique<FolderLock>(path_);
}

DraftArea::~DraftArea() { discard(path_); }

std::filesystem::path DraftArea::new_path() { return path_ / std::to_string(++paths_given_); }

CaseDraft::CaseDraft(std::shared_ptr<DraftArea> area) : area_(std::move(area)), path_(area_->new_path()) {
  if (os::guarded_mkdir(path_) != 0) throw os::system_error("cannot create " + path_.string());
}

CaseDraft& CaseDraft::operator=(CaseDraft&& other) noexcept {
  area_.swap(other.area_);
  path_.swap(other.path_);
  return *this;
}

CaseDraft::~CaseDraft() {
  if (!area_) return;
  // No reader may meet half of it.
  if (is_shown()) {
    const std::filesystem::path hidden = area_->new_path();
    if (::rename(path_.c_str(), hidden.c_str()) == 0) path_ = hidden;
  }
  discard(path_);
}

bool CaseDraft::is_shown() const { return area_ && path_.parent_path() != area_->path(); }

void CaseDraft::leave() {
  if (is_shown()) area_.reset();
}

bool CaseDraft::show_at(const std::filesystem::path& target) {
  std::shared_ptr<DraftArea> area = area_;
  if (!move_to(target)) return false;
  area_ = std::move(area);
  path_ = target;
  return true;
}

bool CaseDraft::move_to(const std::filesystem::path& target) {
  if (os::guarded_rename(path_, target) == 0) {
    area_.reset();
    return true;
  }
  if (errno == ENOTEMPTY || errno == EEXIST || errno == ENOTDIR) return false;
  throw os::system_error("cannot create " + target.string());
}

void CaseDraft::replace(const std::filesystem::path& target) {
  // Afterwards the draft holds the earlier result, and removes it.
  if (os::guarded_rename(path_, target, RENAME_EXCHANGE) == 0) return;
  if (errno != EINVAL && errno != ENOSYS && errno != ENOENT) {
    throw os::system_error("cannot replace " + target.string());
  }
  // NFS, among others, cannot exchange. The loop ends unless other writers keep filling the gap.
  const std::shared_ptr<DraftArea> area = area_;
  for (bool moved = false; !moved;) {
    const std::filesystem::path earlier = area->new_path();
    if (os::guarded_rename(target, earlier) != 0 && errno != ENOENT) {
      throw os::system_error("cannot replace " + target.string());
    }
    try {
      moved = move_to(target);
    } catch (const os::Error&) {
      os::guarded_rename(earlier, target);
      throw;
    }
    discard(earlier);
  }
}

}  // namespace caseprof::results
