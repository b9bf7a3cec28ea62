// Must not compile: each of these results stands for work that is still to be done.
#include <caseprof/caseprof.hpp>

#include <coroutine>
#include <future>

struct Task {
  struct promise_type;
};
struct MemberAwait {
  std::suspend_always operator co_await() &&;
};
struct FreeAwait {};
std::suspend_always operator co_await(FreeAwait);

template <class... Results>
void profile() {
  (caseprof::profile_section("refused", static_cast<Results (*)()>(nullptr)), ...);
}

int main() {
  profile<std::future<int>, const std::shared_future<void>&, std::suspend_always, Task, MemberAwait,
          FreeAwait>();
  caseprof::profiled("refused", [] { return std::async(std::launch::deferred, [] {}); })();
}
