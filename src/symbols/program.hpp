#pragma once

#include <cstdint>
#include <memory>
#include <set>
#include <vector>

#include "formats/wanted_function.hpp"
#include "profile/profile.hpp"

namespace caseprof::symbols {

class ObjectFile;

// How a function gets into a profile.
enum class Observed : std::uint8_t { on_stacks, by_hooks };

// The executables and libraries of some processes, which tell a function that did not run from one that no
// profile of theirs could ever hold.
class Program {
 public:
  void add(const std::vector<std::shared_ptr<const ObjectFile>>& files);
  void add_python_file(const std::string& path) { python_files_.insert(path); }
  void add(const Program& other);

  // One of the functions of that name. Throws, with the reason and the nearest names, if none could be
  // observed.
  profile::Function require(const formats::WantedFunction& wanted, Observed how) const;

 private:
  std::string why_absent(const formats::WantedFunction& wanted) const;

  std::vector<std::shared_ptr<const ObjectFile>> files_;
  std::set<std::string> python_files_;
};

}  // namespace caseprof::symbols
