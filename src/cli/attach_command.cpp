#include "cli/attach_command.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstdio>
#include <limits>
#include <set>

#include "capture/attachment.hpp"
#include "cli/values.hpp"
#include "os/clock.hpp"
#include "os/error.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "process/plain_child.hpp"
#include "report/index_page.hpp"
#include "report/run_printer.hpp"

namespace caseprof::cli {
namespace {

// One operand may hold several, as `pidof` and `pgrep -d,` print them.
std::vector<pid_t> parse_pids(const std::vector<std::string>& operands) {
  constexpr std::string_view separators = ", \t\r\n";
  std::vector<pid_t> pids;
  const std::string text = join(operands, " ");
  for (std::size_t end = 0, start = 0;
       (start = text.find_first_not_of(separators, end)) != std::string::npos;) {
    end = text.find_first_of(separators, start);
    const std::string word = text.substr(start, end - start);
    try {
      pids.push_back(static_cast<pid_t>(parse_integer(word, 1, std::numeric_limits<pid_t>::max())));
    } catch (const BadValue&) {
      throw os::Error(fmt::format(
          "'{}' is not a process id. Find one with `pidof NAME`; a command to run goes after `--`.", word));
    }
  }
  if (pids.empty()) throw os::Error("name a process, as in `caseprof attach $(pidof redis-server)`.");
  return pids;
}

// Without ids, so that the same servers give the same case another day.
std::string name_of_processes(const capture::AttachTargets& targets) {
  std::vector<std::string> names;
  for (const auto& process : targets.processes) {
    if (std::ranges::count(names, process.name) == 0) names.push_back(process.name);
  }
  return join(names, " + ");
}

std::string programs_of(const capture::AttachTargets& targets) {
  std::set<std::string> programs;
  for (const auto& process : targets.processes) programs.insert(process.program);
  return join({programs.begin(), programs.end()}, " + ");
}

void announce_ready(const capture::AttachTargets& targets) {
  for (const std::string& refusal : targets.refusals) std::fprintf(stderr, "warning: %s\n", refusal.c_str());
  std::string text = "ready: sampling";
  for (const auto& process : targets.processes) text += fmt::format(" {}", process.pid);
  std::puts(text.c_str());
  std::fflush(stdout);
}

// The command may outlast the targets, and then has yet to tell whether it failed.
void judge_by_command(process::PlainChild& command, std::optional<std::int64_t> deadline_ns,
                      results::CaseRecord& record) {
  constexpr int step_ms = 10;
  const os::Latch& interrupt = os::interrupt_latch();
  pollfd ending{command.descriptor(), POLLIN, 0};
  const auto may_wait = [&] { return !interrupt.is_set() && (!deadline_ns || os::now_ns() < *deadline_ns); };
  while (may_wait() && ::poll(&ending, 1, step_ms) <= 0) {
  }
  const bool has_ended = ::poll(&ending, 1, 0) > 0;
  const os::Exit exit = command.end();
  // Ctrl-C reaches the command too.
  if (!has_ended || interrupt.is_set()) return;
  if (exit.signal == 0) record.exit_code = exit.code;
  if (exit.succeeded()) return;
  record.status = results::Status::failed;
  record.reason = "the command ended with " + os::describe(exit);
}

}  // namespace

int attach_command(const Settings& settings, const CommandLine& line) {
  const auto options = read_options<AttachOptions>(settings, for_attach);
  const std::vector<pid_t> pids = parse_pids(line.operands);
  const std::vector<std::string>& words = line.after_separator;
  const auto executable = words.empty() ? std::filesystem::path() : os::find_executable(words.front());
  const os::Latch& interrupt = os::interrupt_latch();
  capture::Attachment attachment(pids, !options.no_children, options);
  auto folder = results::ResultFolder::open_for_writing(options.output);
  std::vector<std::string> description{"caseprof", "attach"};
  description.insert(description.end(), line.operands.begin(), line.operands.end());
  folder.begin_run({description, options.given}, results::RunRole::joins);
  report::RunPrinter printer(folder.path(), 1);
  announce_ready(attachment.targets());

  std::optional<std::int64_t> deadline_ns;
  if (options.duration.count() > 0) deadline_ns = os::now_ns() + options.duration.count();
  std::vector<int> endings{interrupt.descriptor()};
  std::optional<process::PlainChild> command;
  if (!words.empty()) endings.push_back(command.emplace(executable, words).descriptor());
  attachment.record_until(endings, deadline_ns);

  results::CaseRecord record{.id = options.identify({"attach", name_of_processes(attachment.targets())}),
                             .framework = "attach",
                             .program = options.name ? "" : programs_of(attachment.targets())};
  if (command) judge_by_command(*command, deadline_ns, record);
  if (options.verdict_file && interrupt.is_set()) {
    record.status = results::Status::interrupted;
    record.reason = "caseprof was stopped before there was a verdict";
  }
  options.apply_verdict(record);

  if (record.status == results::Status::interrupted && folder.has_finished(record.id)) {
    printer.earlier_result_kept(record.id);
    return all_passed;
  }
  results::CaseDraft draft = folder.draft();
  os::write_file(draft.path() / results::output_file, "");
  attachment.write(draft.path(), record);
  results::StoredCase stored = folder.commit(std::move(draft), record);
  remove_notices(stored.record.notices, results::NoticeCode::incomplete);  // printed before `ready`
  printer.case_finished(stored);
  printer.finish(options.no_index ? std::filesystem::path() : report::write_index(folder));
  return results::is_failure(record.status) ? some_failed : all_passed;
}

}  // namespace caseprof::cli
