#pragma once

#include <cstddef>
#include <filesystem>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/roles.hpp"
#include "profile/profile.hpp"

// The viewer of web/viewer/ with its data, which web/viewer/types.js describes.
namespace caseprof::report {

struct PageFunction {
  profile::Function function;
  analysis::Role role{};

  auto key() const { return std::tuple_cat(function.key(), std::tie(role)); }
  bool operator==(const PageFunction&) const = default;
};
using PageFunctions = profile::Interner<std::size_t, PageFunction>;

// What the page reads only when it is needed. It numbers its functions for itself, so that any thread can
// make it; the page then holds each function once for all parts.
struct PagePart {
  std::string json;
  PageFunctions functions;
};

// A minor part leaves most of the room in the page's own file to the others.
enum class Importance : bool { minor, major };

// Takes JSON in which no text holds a '<'. The report is read when the page opens.
class Page {
 public:
  // One file, however large.
  Page() = default;
  // For the page NAME.html in `folder`. The parts that would make it slow to open go to scripts in
  // NAME-data/.
  Page(std::filesystem::path folder, std::string name);

  // Returns the part's number.
  std::size_t add_part(const PagePart& part, Importance importance = Importance::major);
  // Returns the name of a function that the report itself shows, which the page can then shorten and search.
  const std::string& spelled(const std::string& name);
  std::string html(std::string_view title, std::string_view report_json);
  // Of earlier pages. Only once this one is in their place.
  void remove_stale_scripts() const;

 private:
  void write_script();

  std::filesystem::path folder_;
  std::string data_folder_;  // within `folder_`; empty if everything is embedded
  std::size_t part_count_ = 0;
  PageFunctions functions_;
  std::set<std::string> names_;
  std::string embedded_;
  std::string pending_parts_;
  std::vector<std::size_t> pending_numbers_;
  std::set<std::string> scripts_;
  std::vector<std::string> script_entries_;
};

std::string relative_url(const std::filesystem::path& path);

}  // namespace caseprof::report
