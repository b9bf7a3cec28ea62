#pragma once

namespace caseprof::probe {

// While it lives, the calling thread's time is no function's: the thread waits for the recorder to begin or
// end a section.
class CallTimePause {
 public:
  CallTimePause();
  CallTimePause(const CallTimePause&) = delete;
  CallTimePause& operator=(const CallTimePause&) = delete;
  ~CallTimePause();
};

}  // namespace caseprof::probe
