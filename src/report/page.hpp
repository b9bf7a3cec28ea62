#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

// The viewer of web/viewer/ with its data, which web/viewer/types.js describes.
namespace caseprof::report {

// Takes JSON in which no text holds a '<'. The report is read when the page opens, and each part only when it
// is needed.
class Page {
 public:
  // One file, however large.
  Page() = default;
  // For the page NAME.html in `folder`. The parts that would make it slow to open go to scripts in
  // NAME-data/.
  Page(std::filesystem::path folder, std::string name);

  // Returns the part's number.
  std::size_t add_part(std::string_view json);
  std::string html(std::string_view title, std::string_view report_json);
  // Of earlier pages. Only once this one is in their place.
  void remove_stale_scripts() const;

 private:
  void write_script();

  std::filesystem::path folder_;
  std::string data_folder_;  // within `folder_`; empty if everything is embedded
  std::size_t part_count_ = 0;
  std::string embedded_;
  std::string pending_parts_;
  std::vector<std::size_t> pending_numbers_;
  std::set<std::string> scripts_;
  std::vector<std::string> script_entries_;
};

std::string base64(std::string_view bytes);

std::string relative_url(const std::filesystem::path& path);

}  // namespace caseprof::report
