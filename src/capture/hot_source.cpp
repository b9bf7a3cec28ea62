#include "capture/hot_source.hpp"

#include <sys/stat.h>
#include <nlohmann/json.hpp>

#include <algorithm>
#include <map>
#include <set>

#include "os/clock.hpp"
#include "os/files.hpp"
#include "os/guarded_paths.hpp"
#include "os/read_to_end.hpp"
#include "profile/stack_walk.hpp"
#include "record/authors.hpp"
#include "results/stored_case.hpp"

namespace caseprof::capture {
namespace {

constexpr std::size_t most_hot_lines = 60;  // in each ranking
constexpr double least_hot_share = 0.001;
constexpr std::uint32_t context_lines = 2;
constexpr std::size_t longest_line_kept = 240;
constexpr off_t largest_source_file = off_t{16} << 20;

// By frame: its largest share of any metric.
struct FrameShares {
  std::vector<double> self;
  std::vector<double> inclusive;
};

FrameShares shares_of_frames(const profile::Profile& profile) {
  const std::size_t count = profile.frames().size();
  FrameShares shares{std::vector<double>(count), std::vector<double>(count)};
  for (std::size_t metric = 0; metric < profile.metrics().size(); ++metric) {
    const std::vector<std::int64_t> self = profile::self_by_stack(profile, metric);
    const std::vector<std::int64_t> inclusive = profile::with_callees(profile, self);
    if (inclusive.front() <= 0) continue;
    const auto raise = [&](std::vector<double>& largest, const std::vector<std::int64_t>& by_stack) {
      std::vector<double> sums(count);
      for (std::size_t stack = 1; stack < by_stack.size(); ++stack)
        sums[profile::index_of(profile.stacks()[stack].frame)] += static_cast<double>(by_stack[stack]);
      for (std::size_t frame = 0; frame < count; ++frame)
        largest[frame] = std::max(largest[frame], sums[frame] / static_cast<double>(inclusive.front()));
    };
    raise(shares.self, self);
    raise(shares.inclusive, inclusive);
  }
  return shares;
}

struct WantedFile {
  std::string_view module;
  std::set<std::uint32_t> lines;
};
using WantedFiles = std::map<std::string_view, WantedFile>;

bool has_source_line(const profile::Profile& profile, const profile::Frame& frame) {
  return frame.line > 0 && profile[frame.function].file.starts_with('/');
}

void want_hottest(WantedFiles& wanted, const profile::Profile& profile, const std::vector<double>& shares) {
  std::vector<std::size_t> frames;
  for (std::size_t index = 0; index < shares.size(); ++index) {
    if (shares[index] >= least_hot_share && has_source_line(profile, profile.frames()[index]))
      frames.push_back(index);
  }
  std::ranges::stable_sort(frames, std::greater(), [&shares](std::size_t index) { return shares[index]; });
  frames.resize(std::min(frames.size(), most_hot_lines));
  for (const std::size_t index : frames) {
    const profile::Frame& frame = profile.frames()[index];
    const profile::Function& function = profile[frame.function];
    WantedFile& file = wanted[function.file];
    file.module = function.module;
    const std::uint32_t first = std::max(frame.line, context_lines + 1) - context_lines;
    for (std::uint64_t line = first; line <= std::uint64_t{frame.line} + context_lines; ++line)
      file.lines.insert(static_cast<std::uint32_t>(line));
  }
}

nlohmann::json chosen_lines(std::string_view text, const std::set<std::uint32_t>& numbers) {
  nlohmann::json lines;
  for (std::uint32_t number = 1; !text.empty() && number <= *numbers.rbegin(); ++number) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    if (!numbers.contains(number)) continue;
    if (line.ends_with('\r')) line.remove_suffix(1);
    lines[std::to_string(number)] =
        std::string(line.substr(0, longest_line_kept)) + (line.size() > longest_line_kept ? "…" : "");
  }
  return lines;
}

struct SourceFile {
  std::string text;  // empty if the file is not at hand
  bool is_newer_than_program = false;
};

// Its path is the word of the program's author. Files of /proc, whose size is zero, are not read.
SourceFile read_source_file(const std::string& path, const std::string& module) {
  const os::Descriptor file = os::open_for(record::author_of_module(module), path);
  struct stat source {};
  struct stat program {};
  if (::fstat(file.get(), &source) != 0 || source.st_size == 0 || source.st_size > largest_source_file)
    return {};
  const bool has_program = ::stat(module.c_str(), &program) == 0;
  // Results are published, so a third user's private file stays out of them even where root could read it.
  if ((source.st_mode & S_IROTH) == 0 && !(has_program && source.st_uid == program.st_uid)) return {};
  return {os::read_to_end(file).value_or(""), has_program && source.st_mtime > program.st_mtime};
}

// Short cases come by the hundred each second, and want the same files.
const SourceFile& recent_source_file(const std::string& path, const std::string& module) {
  constexpr std::int64_t memory_ns = 100'000'000;
  thread_local std::map<std::pair<std::string, std::string>, SourceFile> recent;
  thread_local std::int64_t forget_at_ns = 0;
  if (os::now_ns() > forget_at_ns) {
    recent.clear();
    forget_at_ns = os::now_ns() + memory_ns;
  }
  const auto [entry, is_new] = recent.try_emplace({path, module});
  if (is_new) entry->second = read_source_file(path, module);
  return entry->second;
}

nlohmann::json source_file_json(const std::string& path, const WantedFile& wanted) {
  const std::string module(wanted.module);
  const SourceFile& source = recent_source_file(path, module);
  nlohmann::json lines = chosen_lines(source.text, wanted.lines);
  if (lines.is_null()) return {};
  return {{"path", path}, {"newer_than_program", source.is_newer_than_program}, {"lines", std::move(lines)}};
}

}  // namespace

void store_hot_source(const std::filesystem::path& case_folder, const std::string& stem,
                      const profile::Profile& profile, const profile::Profile& own) {
  if (std::ranges::none_of(profile.frames(),
                           [&](const profile::Frame& frame) { return has_source_line(profile, frame); }))
    return;
  // Own lines count with what they spend in libraries and in waiting, and with their callees. Other lines
  // count only by their own cost: those that lead somewhere are many, and dull.
  const FrameShares own_shares = shares_of_frames(own);
  WantedFiles wanted;
  want_hottest(wanted, own, own_shares.self);
  want_hottest(wanted, own, own_shares.inclusive);
  want_hottest(wanted, profile, shares_of_frames(profile).self);
  nlohmann::json json;
  for (const auto& [path, file] : wanted) {
    nlohmann::json found = source_file_json(std::string(path), file);
    if (!found.is_null()) json["files"].push_back(std::move(found));
  }
  if (json.is_null()) return;
  os::write_file(case_folder / (stem + std::string(results::source_extension)),
                 json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + '\n');
}

}  // namespace caseprof::capture
