#include "suites/run_reader.hpp"

#include <algorithm>
#include <utility>

namespace caseprof::suites {

RunReader::Reading RunReader::read(std::string_view report, std::string_view output) {
  unread_ += report;
  printed_ += output;
  read_report();
  return std::exchange(reading_, {});
}

RunReader::Reading RunReader::finish(std::string_view report, std::string_view output) {
  reading_ = read(report, output);
  read_end();
  edge(running_, running_);
  return std::exchange(reading_, {});
}

bool RunReader::accounts_for(int exit_code, std::span<const results::Status> statuses) const {
  return exit_code == 1 && std::ranges::any_of(statuses, results::is_failure);
}

std::string RunReader::take_output(Owner owner) {
  auto found = outputs_.extract(owner);
  return found ? std::move(found.mapped()) : "";
}

std::optional<std::string> RunReader::take_line() {
  const std::size_t end = unread_.find('\n');
  if (end == std::string::npos) return std::nullopt;
  std::string line = unread_.substr(0, end + 1);
  unread_.erase(0, end + 1);
  return line;
}

void RunReader::edge(Owner owner, Owner next) {
  if (reading_.stretch_of.value_or(owner) != owner && owner != shared) uncut_.push_back(owner);
  reading_.stretch_of = reading_.stretch_of.value_or(owner);
  add_output(owner, std::exchange(printed_, {}));
  running_ = next;
}

void RunReader::end(Owner index, std::optional<Verdict> verdict) {
  if (std::erase(uncut_, index) > 0) verdict.reset();
  reading_.ended.emplace_back(index, std::move(verdict));
}

void RunReader::fail_shared(std::string reason) {
  if (!reading_.shared_failure) reading_.shared_failure = std::move(reason);
}

void RunReader::add_lines(Owner owner, std::string_view text) {
  std::string& output = outputs_[owner];
  if (!text.empty() && !output.empty() && !output.ends_with('\n')) output += '\n';
  output += text;
}

std::vector<const Case*> within_one_argument(std::vector<const Case*> cases) {
  // Linux allows 128 KiB. Escaping may double a name, and libstdc++ limits a regular expression's states.
  std::ptrdiff_t room = 40'000;
  const auto overflows = [&room](const Case* each) { return (room -= std::ssize(each->id.name) + 4) < 0; };
  cases.erase(std::ranges::find_if(cases, overflows), cases.end());
  return cases;
}

}  // namespace caseprof::suites
