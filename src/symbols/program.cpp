#include "symbols/program.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "os/error.hpp"
#include "symbols/defined_function.hpp"
#include "symbols/kernel_symbols.hpp"
#include "symbols/names.hpp"
#include "symbols/object_file.hpp"
#include "symbols/python_source.hpp"
#include "text/safe_text.hpp"

namespace caseprof::symbols {
namespace {

// These are nearly always stripped, and seldom what an assertion is about.
bool belongs_to_system(const ObjectFile& file) {
  return is_system_file(file.path()) || file.path().find("/libcaseprof.so") != std::string::npos;
}

// The C library's private functions have names like `parse`, which would pass for the program's own.
bool may_be_meant(const ObjectFile& file, const DefinedFunction& function) {
  return !function.is_local || function.name.starts_with('_') || !belongs_to_system(file);
}

constexpr std::string_view uncounted =
    "is not built with -finstrument-functions, so no call to it can be counted. Add that flag, or in CMake "
    "call "
    "caseprof_count_calls(TARGET).";

// Empty if there is none.
std::string obstacle_to(const ObjectFile& file, const DefinedFunction& function, Observed how) {
  if (function.is_indirect)
    return "stands for one of several variants, which the loader chooses. Name the variant that the profile "
           "shows.";
  if (!function.shown_as.empty())
    return fmt::format("shares its code with {}, which is the name that profiles show. Use that.",
                       function.shown_as);
  return how == Observed::by_hooks && !file.is_instrumented(function) ? std::string(uncounted) : "";
}

}  // namespace

void Program::add(const std::vector<std::shared_ptr<const ObjectFile>>& files) {
  for (const auto& file : files) {
    if (std::ranges::count(files_, file) == 0) files_.push_back(file);
  }
  std::stable_partition(files_.begin(), files_.end(),
                        [](const auto& file) { return !belongs_to_system(*file); });
}

void Program::add(const Program& other) {
  add(other.files_);
  python_files_.insert(other.python_files_.begin(), other.python_files_.end());
}

profile::Function Program::require(const formats::WantedFunction& wanted, Observed how) const {
  for (const std::string& path : python_files_) {
    for (const std::string& name : python_functions_in(path)) {
      if (wanted.matches(name)) return {name, path, std::string(profile::python_module)};
    }
  }
  std::string obstacle;
  for (const auto& file : files_) {
    for (const DefinedFunction& function : file->defined_functions()) {
      if (!wanted.matches(function.name) || !may_be_meant(*file, function)) continue;
      std::string own = obstacle_to(*file, function, how);
      if (own.empty()) return {function.name, "", file->path()};
      if (obstacle.empty()) obstacle = std::move(own);
    }
    if (belongs_to_system(*file)) continue;
    for (const std::string& name : file->inlined_functions()) {
      if (!wanted.matches(name)) continue;
      if (how == Observed::on_stacks) return {name, "", file->path()};
      if (obstacle.empty())
        obstacle =
            "exists only inlined, without hooks, so no call to it can be counted. Build it with plain "
            "-finstrument-functions.";
    }
  }
  if (obstacle.empty() && how == Observed::on_stacks &&
      KernelSymbols::of_this_machine().contains(wanted.text()))
    return {wanted.text(), "", std::string(profile::kernel_module)};
  throw os::Error(text::printable(obstacle.empty() ? why_absent(wanted)
                                                   : fmt::format("'{}' {}", wanted.text(), obstacle)));
}

std::string Program::why_absent(const formats::WantedFunction& wanted) const {
  formats::NearestFunctions nearest(wanted);
  for (const std::string& path : python_files_) {
    for (const std::string& name : python_functions_in(path)) nearest.consider(name);
  }
  std::string causes;
  for (const auto& file : files_) {
    // A near name in the program's own code beats any in the system's.
    if (belongs_to_system(*file) && !nearest.suggestion().empty()) break;
    for (const DefinedFunction& function : file->defined_functions()) {
      if (may_be_meant(*file, function)) nearest.consider(function.name);
    }
    if (belongs_to_system(*file)) continue;
    for (const std::string& name : file->inlined_functions()) nearest.consider(name);
    if (file->is_stripped())
      causes += fmt::format(" {} is stripped; keep its symbols or its debug file.", file->path());
    if (const std::string problem = file->naming_problem(); !problem.empty()) causes += ' ' + problem;
  }
  const std::string suggestion = nearest.suggestion();
  if (causes.empty() && suggestion.empty())
    causes =
        " One that is always inlined needs -g, one that is never used may be left out, and a plugin must be "
        "loaded.";
  return fmt::format("the program has no function called '{}'.{}{}{}", wanted.text(),
                     suggestion.empty() ? "" : " ", suggestion, causes);
}

}  // namespace caseprof::symbols
