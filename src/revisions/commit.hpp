#pragma once

#include <string>

namespace caseprof::revisions {

struct Commit {
  std::string hash;    // empty for the working tree
  std::string parent;  // the first
  std::string date;    // of its committing, in UTC
  std::string subject;

  bool is_working_tree() const { return hash.empty(); }
  std::string short_name() const { return is_working_tree() ? "the working tree" : hash.substr(0, 10); }
  std::string title() const { return is_working_tree() ? short_name() : short_name() + ' ' + subject; }
};

}  // namespace caseprof::revisions
