#include "revisions/changed_lines.hpp"

#include <fmt/format.h>
#include <re2/re2.h>

#include <algorithm>

namespace caseprof::revisions {
namespace {

struct Hunk {
  std::string file;
  std::int64_t first = 0;  // in the new file
  std::int64_t count = 1;
  std::vector<std::string> lines;

  std::int64_t distance_to(std::int64_t line) const {
    return std::max({first - line, line - first - count, std::int64_t{0}});
  }
};

std::vector<Hunk> hunks_of(Repository& repository, const Commit& commit) {
  Git::Words question{
      "-c",      "core.quotePath=false", commit.is_working_tree() ? "diff-index" : "diff-tree",
      "--patch", "--unified=2",          commit.parent};
  if (!commit.is_working_tree()) question.push_back(commit.hash);
  std::vector<Hunk> hunks;
  std::string file;
  bool is_in_header = false;
  for (const std::string& line : repository.git().items(repository.root(), question, '\n')) {
    static const RE2 start(R"(@@ -\S+ \+(\d+)(?:,(\d+))? @@.*)", RE2::Latin1);
    std::int64_t first = 0;
    std::string count;
    if (line.starts_with("diff --git ")) {
      is_in_header = true;
    } else if (RE2::FullMatch(line, start, &first, &count)) {
      is_in_header = false;
      hunks.push_back({file, first, count.empty() ? 1 : std::stoll(count)});
    } else if (is_in_header && (line.starts_with("--- a/") || line.starts_with("+++ b/"))) {
      file = line.substr(6, line.find('\t') - 6);
    }
    if (!is_in_header && !hunks.empty()) hunks.back().lines.push_back(line);
  }
  return hunks;
}

}  // namespace

std::string changed_lines(Repository& repository, const Commit& commit,
                          const std::optional<compare::Cause>& cause) {
  constexpr std::int64_t nearby_lines = 30;
  constexpr std::size_t most_lines = 40;
  std::vector<Hunk> hunks = hunks_of(repository, commit);
  const auto keep_if_any = [&hunks](const auto& is_wanted) {
    if (std::ranges::any_of(hunks, is_wanted)) std::erase_if(hunks, std::not_fn(is_wanted));
  };
  if (cause) {
    keep_if_any([&](const Hunk& hunk) { return hunk.file == cause->file; });
    keep_if_any([&](const Hunk& hunk) {
      return hunk.file == cause->file && hunk.distance_to(cause->line) <= nearby_lines;
    });
  }
  std::vector<std::string> lines;
  for (const Hunk& hunk : hunks) {
    if (&hunk == hunks.data() || hunk.file != (&hunk - 1)->file) lines.push_back("--- " + hunk.file);
    lines.insert(lines.end(), hunk.lines.begin(), hunk.lines.end());
  }
  std::string text;
  for (const std::string& line : std::span(lines).first(std::min(lines.size(), most_lines)))
    text += line + '\n';
  return lines.size() > most_lines ? fmt::format("{}({} more lines)\n", text, lines.size() - most_lines)
                                   : text;
}

}  // namespace caseprof::revisions
