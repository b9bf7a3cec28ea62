// Lets many cases share Valgrind's start and the program's own. The process stops before `main`, and forks
// for each case, so that each begins from the same state as it would alone.

#include <dlfcn.h>
#include <fcntl.h>
#include <sys/personality.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>
#include <valgrind/valgrind.h>

#include <cstdlib>
#include <cstring>

#include "counting/hooks/stretches.hpp"
#include "probe/local_socket.hpp"
#include "probe/variables.hpp"
#include "wire/counting.hpp"

namespace caseprof::counting::hooks {
namespace {

using Main = int (*)(int, char**, char**);

constinit Main program_main = nullptr;
constinit char job_text[wire::CountJob::largest] = {};
constinit char* job_arguments[wire::CountJob::most_arguments + 1] = {};

bool receive(int socket, void* bytes, std::size_t size) {
  return TEMP_FAILURE_RETRY(::recv(socket, bytes, size, MSG_WAITALL)) == static_cast<ssize_t>(size);
}

// A fork would leave the others behind.
bool has_one_thread() {
  constexpr nlink_t links_with_one = 3;
  struct stat tasks {};
  return ::stat("/proc/self/task", &tasks) == 0 && tasks.st_nlink == links_with_one;
}

int run_job(const wire::CountJob& job) {
  const int output = ::open(job_text, O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0666);
  for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) ::dup2(output, stream);
  ::close(output);
  int count = 0;
  for (char* word = job_text + std::strlen(job_text) + 1; word < job_text + job.size;
       word += std::strlen(word) + 1)
    job_arguments[count++] = word;
  plan_iterations(job.iterations);
  return program_main(count, job_arguments, environ);
}

int serve_or_run(int count, char** arguments, char** environment) {
  // Valgrind lays memory out the same way each time, but a framework may start afresh to be sure of that.
  constexpr unsigned long query = 0xffff'ffff;
  ::personality(::personality(query) | ADDR_NO_RANDOMIZE);
  const char* address = probe::find_variable(wire::count_server_variable);
  if (address == nullptr) return program_main(count, arguments, environment);
  const int socket = has_one_thread() ? probe::connect_to(address) : -1;
  ::unsetenv(wire::count_server_variable);
  if (socket < 0) return program_main(count, arguments, environ);

  for (wire::CountJob job{}; receive(socket, &job, sizeof job) && receive(socket, job_text, job.size);) {
    const pid_t child = ::fork();
    if (child == 0) {
      ::close(socket);
      return run_job(job);
    }
    int status = 0;
    if (child < 0 || TEMP_FAILURE_RETRY(::waitpid(child, &status, 0)) != child) break;
    ::send(socket, &status, sizeof status, MSG_NOSIGNAL);
  }
  ::_exit(0);
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int __libc_start_main(Main main, int count, char** arguments,
                                                                void* init, void* finish, void* loader_finish,
                                                                void* stack_end) {
  program_main = main;
  const auto next = reinterpret_cast<decltype(&__libc_start_main)>(::dlsym(RTLD_NEXT, "__libc_start_main"));
  // A script may lie between caseprof and Valgrind.
  return next(RUNNING_ON_VALGRIND != 0 ? serve_or_run : main, count, arguments, init, finish, loader_finish,
              stack_end);
}

}  // namespace caseprof::counting::hooks
