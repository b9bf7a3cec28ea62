#include "revisions/checkout.hpp"

#include "os/files.hpp"
#include "results/drafts.hpp"

namespace caseprof::revisions {
namespace {

namespace fs = std::filesystem;

void borrow_objects(Git& git, const fs::path& source, const fs::path& folder) {
  const fs::path store = source / git.line(source, {"rev-parse", "--git-common-dir"});
  fs::create_directories(folder);
  git.output(folder, {"init", "--quiet", "--template=",
                      "--object-format=" + git.line(source, {"rev-parse", "--show-object-format"})});
  os::write_file(folder / ".git/objects/info/alternates", (store / "objects").string() + '\n');
  if (fs::exists(store / "shallow")) fs::copy_file(store / "shallow", folder / ".git/shallow");
  // Builds ask `git describe` for their version.
  os::write_file(folder / ".git/packed-refs",
                 git.output(source, {"for-each-ref", "--format=%(objectname) %(refname)", "refs/tags"}));
}

// One that the user has at hand needs no network.
void check_out_submodules(Git& git, const fs::path& source, bool is_working_tree, const fs::path& folder) {
  constexpr std::string_view mode = "160000 ";
  for (const std::string& entry : git.items(folder, {"ls-files", "-z", "--stage"}, '\0')) {
    if (!entry.starts_with(mode)) continue;
    const std::string hash = entry.substr(mode.size(), entry.find(' ', mode.size()) - mode.size());
    const std::string path = entry.substr(entry.find('\t') + 1);
    const bool is_at_hand = fs::exists(source / path / ".git");
    if (is_at_hand && is_working_tree) {
      check_out(git, source / path, {.parent = git.line(source / path, {"rev-parse", "HEAD"})},
                folder / path);
    } else if (is_at_hand && git.succeeds(source / path, {"cat-file", "-e", hash})) {
      check_out(git, source / path, {.hash = hash}, folder / path);
    } else if (is_at_hand) {
      // A relative address goes by the origin's. A build that needs the files will say so if this fails.
      const Git::Words origin{"config", "remote.origin.url"};
      git.output(folder, {"config", "remote.origin.url",
                          git.succeeds(source, origin) ? git.line(source, origin) : source.string()});
      git.succeeds(folder, {"submodule", "update", "--init", "--recursive", "--", path});
    }
  }
}

// The user's own build folder would lead a build back to the user's files.
bool is_in_generated_folder(const fs::path& source, fs::path file) {
  while (!(file = file.parent_path()).empty()) {
    if (fs::exists(source / file / "CMakeCache.txt") || fs::exists(source / file / results::drafts_folder))
      return true;
  }
  return false;
}

void copy_over(const fs::path& from, const fs::path& to) {
  const fs::file_status status = fs::symlink_status(from);
  if (fs::is_directory(status)) return;
  fs::remove_all(to);
  if (!fs::is_symlink(status) && !fs::is_regular_file(status)) return;
  fs::create_directories(to.parent_path());
  fs::copy(from, to, fs::copy_options::copy_symlinks);
}

void copy_changes(Git& git, const fs::path& source, const fs::path& folder) {
  for (const std::string& path : git.items(source, {"diff-index", "-z", "--name-only", "HEAD", "--"}, '\0'))
    copy_over(source / path, folder / path);
  for (const std::string& path :
       git.items(source, {"ls-files", "-z", "--others", "--exclude-standard"}, '\0')) {
    if (is_in_generated_folder(source, path)) continue;
    copy_over(source / path, folder / path);
    // What an earlier build made must not look newer than its sources.
    if (fs::is_regular_file(fs::symlink_status(folder / path)))
      fs::last_write_time(folder / path, fs::last_write_time(source / path));
  }
}

}  // namespace

void check_out(Git& git, const fs::path& source, const Commit& commit, const fs::path& folder) {
  borrow_objects(git, source, folder);
  git.output(folder,
             {"checkout", "--quiet", "--detach", commit.is_working_tree() ? commit.parent : commit.hash});
  check_out_submodules(git, source, commit.is_working_tree(), folder);
  if (commit.is_working_tree()) copy_changes(git, source, folder);
}

}  // namespace caseprof::revisions
