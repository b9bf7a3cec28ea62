#include "results/profile_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include "formats/gzip.hpp"
#include "formats/limits.hpp"
#include "formats/pprof.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "results/stored_case.hpp"
#include "text/safe_text.hpp"

namespace caseprof::results {
namespace {

os::Error lack_of_memory(const std::string& name) {
  return os::Error(fmt::format(
      "cannot read {}: it needs more memory than there is. Raise `ulimit -v`, or use a smaller profile.",
      name));
}

bool is_whole_gzip(const std::filesystem::path& file) {
  const std::string bytes = os::try_read_file(file).value_or("");
  formats::Gunzipper unpacked(formats::source_of(bytes));
  unpacked.foresee({formats::pprof_size_limits.any, formats::pprof_size_limits.any});
  std::string room(std::size_t{1} << 16, '\0');
  try {
    for (const formats::ByteSource source = unpacked.source(); source(room) > 0;) continue;
    return true;
  } catch (const std::runtime_error&) {
    return false;
  }
}

}  // namespace

std::string flaw_of_stored_file(const std::filesystem::path& file) {
  std::error_code ignored;
  if (is_irregular(file)) return "is a link, or not a regular file";
  if (!std::filesystem::exists(file, ignored)) return "is missing";
  constexpr std::string_view svg_end = "</svg>";
  const bool is_damaged = (file.extension() == ".gz" && !is_whole_gzip(file)) ||
                          (file.extension() == ".svg" &&
                           os::read_tail(file, 2 * svg_end.size()).find(svg_end) == std::string::npos);
  return is_damaged ? "is cut short or damaged" : "";
}

formats::Imported read_profile_file(const std::filesystem::path& file) {
  const std::string name = file == "-" ? "standard input" : text::printable(file.string());
  const os::Descriptor input(file == "-" ? ::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                         : ::open(file.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!input || ::fstat(input.get(), &status) != 0) throw os::system_error("cannot read " + name);
  try {
    formats::text_size_limits.any.check(status.st_size);
    formats::Imported imported = formats::read_any_format([&input](std::span<char> room) {
      const ssize_t count = TEMP_FAILURE_RETRY(::read(input.get(), room.data(), room.size()));
      if (count < 0) throw std::runtime_error(os::describe_errno(errno));
      return static_cast<std::size_t>(count);
    });
    for (std::string& complaint : imported.complaints) complaint.insert(0, name + ": ");
    return imported;
  } catch (const std::runtime_error& error) {
    throw os::Error(fmt::format("cannot read {}: {}.", name, error.what()));
  } catch (const std::bad_alloc&) {
    throw lack_of_memory(name);
  }
}

void restore_meanings(profile::Profile& profile, const ProfileSummary& summary) {
  for (const profile::Metric& metric : summary.metrics) {
    if (const auto index = profile.find_metric(metric.name)) profile.describe(*index, metric.meaning);
  }
}

profile::Profile read_stored_profile(const std::string& place, const ProfileSummary& summary,
                                     const std::function<std::string()>& read_bytes) {
  try {
    profile::Profile profile = formats::read_pprof(read_bytes());
    restore_meanings(profile, summary);
    return profile;
  } catch (const std::runtime_error& error) {
    throw os::Error(
        fmt::format("cannot read {}: {}. Record the case again.", text::printable(place), error.what()));
  } catch (const std::bad_alloc&) {
    throw lack_of_memory(text::printable(place));
  }
}

profile::Profile read_stored_profile(const std::filesystem::path& case_folder,
                                     const ProfileSummary& summary) {
  // case.json may come from anywhere, and names no file outside its folder.
  const std::filesystem::path file =
      case_folder / std::filesystem::path(summary.profiler + profile_extension).filename();
  return read_stored_profile(file.string(), summary, [&file] {
    if (is_irregular(file)) throw std::runtime_error("it is a link, or not a regular file");
    auto bytes = os::try_read_file(file);
    return bytes ? std::move(*bytes) : throw std::runtime_error(os::describe_errno(errno));
  });
}

profile::Profile read_stored_profile(const std::filesystem::path& case_folder, const std::string& profiler) {
  const CaseRecord record = read_case(case_folder);
  if (const ProfileSummary* summary = record.summary_of(profiler))
    return read_stored_profile(case_folder, *summary);
  throw os::Error(text::printable(
      fmt::format("{} has no {} profile. Record the case again.", case_folder.string(), profiler)));
}

}  // namespace caseprof::results
