#include "results/comparison_folders.hpp"

#include <algorithm>

#include "os/error.hpp"
#include "os/guarded_paths.hpp"
#include "results/kept_folders.hpp"

namespace caseprof::results {
namespace {

bool is_being_written(const std::filesystem::path& output) {
  return std::ranges::any_of(side_folders, [&](auto side) { return has_live_writer(output / side); });
}

bool holds_rounds(const std::filesystem::path& output) {
  return std::ranges::any_of(side_folders, [&](auto side) { return holds_cases(output / side); });
}

void move_entry(const std::filesystem::path& from, const std::filesystem::path& to, std::string_view name) {
  if (os::guarded_rename(from / name, to / name) != 0 && errno != ENOENT)
    throw os::system_error("cannot move " + (from / name).string());
}

}  // namespace

ComparisonFolders::ComparisonFolders(ResultFolder output, const std::array<RunRecord, 2>& runs)
    : output_(std::move(output)) {
  const FolderLock one_at_a_time = output_.lock_pages();
  if (holds_rounds(output_.path()) || is_being_written(output_.path()))
    kept_ = open_kept_folder(output_, started_);
  for (std::size_t side = 0; side < runs.size(); ++side) {
    sides_.push_back(ResultFolder::open_for_writing(kept_.value_or(output_).path() / side_folders[side]));
    sides_.back().begin_run(runs[side]);
  }
}

// Returns where the earlier comparison went, with its page.
std::filesystem::path ComparisonFolders::take_usual_place() {
  const ResultFolder earlier = open_kept_folder(output_, utc_now());
  for (const std::string_view name : {comparison_folder, {"compare.html"}, {"compare-data"}})
    move_entry(output_.path(), earlier.path(), name);
  move_entry(kept_->path(), output_.path(), comparison_folder);
  return earlier.path();
}

ComparisonFolders::Closed ComparisonFolders::close(
    const std::optional<std::array<std::vector<Renewal>, 2>>& whole) {
  const FolderLock one_at_a_time = output_.lock_pages();
  sides_.clear();
  Closed closed{kept_.value_or(output_).path()};
  std::vector<RenewedPlace> places;
  if (whole && !(kept_ && is_being_written(output_.path()))) {
    if (kept_) closed = {output_.path(), take_usual_place()};
    for (std::size_t side = 0; side < whole->size(); ++side)
      places.push_back({side_folders[side], (*whole)[side]});
  }
  kept_.reset();
  remove_superseded_kept_folders(output_, places, started_);
  if (closed.earlier && !is_real_folder(*closed.earlier)) closed.earlier.reset();
  return closed;
}

}  // namespace caseprof::results
