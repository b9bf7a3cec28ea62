#include "counting/session.hpp"

#include <fmt/format.h>

#include <cstdlib>
#include <map>

#include "counting/valgrind.hpp"
#include "os/files.hpp"
#include "os/interrupt.hpp"
#include "os/socket.hpp"
#include "process/run_to_end.hpp"
#include "results/stored_case.hpp"
#include "wire/counting.hpp"

namespace caseprof::counting {
namespace {

std::string text_of(const Job& job) {
  std::string text = job.output_file.string() + '\0';
  for (const std::string& argument : job.command.arguments) text += argument + '\0';
  return text;
}

bool fits_message(const Job& job) {
  return text_of(job).size() <= wire::CountJob::largest &&
         job.command.arguments.size() <= wire::CountJob::most_arguments;
}

}  // namespace

void Session::start(const Job& job) {
  os::Command command =
      Valgrind::installed().command_for(job.command, folder_.path(), extras_, mode_ != Mode::whole_process);
  std::optional<os::LocalListener> listener;
  if (mode_ == Mode::marked_and_shared && fits_message(job))
    command.environment[wire::count_server_variable] = listener.emplace().address();
  // Of one length, so that it moves nothing on the stack.
  if (mode_ != Mode::whole_process)
    command.environment[wire::count_iterations_variable] = fmt::format("{:012}", job.iterations);
  valgrind_.emplace(keeper_.spawn_held(command, job.input, os::create_file(job.output_file)).release());
  while (listener && !server_) {
    const auto ready =
        process::wait_for_any({listener->descriptor(), valgrind_->descriptor()}, job.deadline_ns);
    if (ready != listener->descriptor()) return;
    if (auto caller = listener->accept()) server_ = std::move(caller->socket);
  }
}

std::optional<os::Exit> Session::run_shared(const Job& job) {
  const std::string text = text_of(job);
  if (!os::send_value(server_.get(), wire::CountJob{job.iterations, text.size()}) ||
      !os::send_bytes(server_.get(), std::as_bytes(std::span(text))))
    return std::nullopt;
  if (!process::wait_for_any({server_.get()}, job.deadline_ns)) throw OutOfTime();
  int status = 0;
  return os::receive_value(server_.get(), status) ? std::optional(os::Exit::of(status)) : std::nullopt;
}

os::Exit Session::finish(const Job& job) {
  server_.close();
  if (!process::wait_for_any({valgrind_.value().descriptor()}, job.deadline_ns)) throw OutOfTime();
  const process::Ending ending = valgrind_->wait(&os::interrupt_latch());
  valgrind_.reset();
  if (ending.cause == process::EndedBy::interrupt) throw os::Interrupted();
  return ending.exit;
}

Session::Outcome Session::run(const Job& job) {
  try {
    if (valgrind_ && !fits_message(job)) take_files(finish(job));
    if (!valgrind_) start(job);
    const std::optional<os::Exit> exit = server_ ? run_shared(job) : std::nullopt;
    return take_files(exit ? *exit : finish(job));
  } catch (...) {
    server_.close();
    valgrind_.reset();
    take_files({});
    throw;
  }
}

Session::Outcome Session::take_files(os::Exit exit) {
  Outcome outcome{exit};
  // A process's parts are numbered from 1, and its last has no number.
  std::map<long, std::map<unsigned long, std::string>> parts_by_process;
  for (const std::filesystem::path& file : results::files_in(folder_.path())) {
    const std::string name = file.filename();
    std::string text = os::read_file(file);
    std::filesystem::remove(file);
    if (name.starts_with("log.")) {
      outcome.log += text;
    } else if (valgrind_ && name == std::to_string(valgrind_->pid())) {
      continue;  // the waiting process has only made sure that it can write
    } else {
      char* rest = nullptr;
      const long pid = std::strtol(name.c_str(), &rest, 10);
      parts_by_process[pid][*rest == '.' ? std::strtoul(rest + 1, nullptr, 10) : ~0UL] = std::move(text);
    }
  }
  for (auto& [pid, parts] : parts_by_process) {
    std::vector<std::string>& dumps = outcome.dumps.emplace_back();
    for (auto& part : parts) dumps.push_back(std::move(part.second));
  }
  return outcome;
}

}  // namespace caseprof::counting
