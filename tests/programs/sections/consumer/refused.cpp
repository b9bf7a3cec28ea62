// Must not compile: each of these results stands for work that a section cannot follow.
#include <caseprof/caseprof.hpp>

#include <coroutine>
#include <future>

struct Detached {
  struct promise_type {};
};
struct Generator {
  struct promise_type {
    int await_transform(Generator&&);
  };
  int* begin();
};
struct ForeignFuture {
  void wait();
  int get();
};

template <class... Results>
void profile() {
  (caseprof::profile_section("refused", static_cast<Results (*)()>(nullptr)), ...);
}

int main() {
  profile<const std::shared_future<void>&, Detached, Generator>();
  caseprof::profiled("refused", [] { return ForeignFuture(); })();
}
