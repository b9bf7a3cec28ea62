#include "record/authors.hpp"

#include <map>
#include <mutex>

#include "os/users.hpp"

namespace caseprof::record {
namespace {

std::mutex authors_mutex;
std::map<std::string, uid_t> authors_by_module;

}  // namespace

void note_author(const std::string& module, uid_t author) {
  const std::lock_guard lock(authors_mutex);
  uid_t& known = authors_by_module.try_emplace(module, author).first->second;
  if (known != author && !os::is_trusted(author)) known = os::is_trusted(known) ? author : os::anybody;
}

uid_t author_of_module(const std::string& module) {
  const std::lock_guard lock(authors_mutex);
  const auto known = authors_by_module.find(module);
  return known != authors_by_module.end() ? known->second : os::anybody;
}

}  // namespace caseprof::record
