#include "sections/section_run.hpp"

#include <algorithm>

#include "analysis/sum.hpp"
#include "os/clock.hpp"

namespace caseprof::sections {

using results::Status;
using wire::EndSection;

SectionRun::SectionRun(record::Recording& recording, StampedWindow window, Destination destination,
                       results::CaseRecord record)
    : window_(std::move(window)),
      destination_(std::move(destination)),
      capture_(recording, window_, destination_.options.choice),
      record_(std::move(record)) {
  record_.status = Status::skipped;  // the least, until a run is counted
}

void SectionRun::worsen_status(Status status, const std::string& reason) {
  if (results::severity(status) <= results::severity(record_.status)) return;
  record_.status = status;
  record_.reason = reason;
}

void SectionRun::count(const EndSection& ending, bool is_application) {
  ++record_.runs;
  if (ending.outcome == EndSection::failed) {
    worsen_status(Status::failed, "");
  } else if (ending.outcome == EndSection::threw) {
    worsen_status(Status::failed, "an exception left the section");
  } else if (ending.outcome == EndSection::dropped) {
    worsen_status(Status::interrupted, "its work was dropped unfinished");
  } else if (ending.outcome == EndSection::open_at_exit && !is_application) {
    worsen_status(Status::interrupted, "the program exited inside the section");
  } else if (ending.outcome != EndSection::skipped) {
    worsen_status(Status::passed, "");
  }
  record_.peak_memory_bytes = std::max(record_.peak_memory_bytes, ending.peak_memory_bytes);
  if (!at_start_ || ending.at_start.cpu_ns < at_start_->cpu_ns) at_start_ = ending.at_start;
  if (ending.at_end.cpu_ns > at_end_.cpu_ns) at_end_ = ending.at_end;
}

void SectionRun::count_abandoned(bool process_lives_on) {
  ++record_.runs;
  at_start_.reset();
  if (process_lives_on) {
    worsen_status(Status::interrupted,
                  "the process executed another program, or its recording ended, inside the section");
  } else {
    worsen_status(Status::crashed,
                  "the process ended inside the section, or executed a program that ended at once");
  }
}

void SectionRun::stop() {
  profilers::Charge charge{
      std::max<std::int64_t>(std::min(window_.end_ns(), os::now_ns()) - window_.start_ns(), 0)};
  if (at_start_ && at_start_->cpu_ns >= 0 && at_end_.cpu_ns >= at_start_->cpu_ns) {
    charge.cpu_ns = at_end_.cpu_ns - at_start_->cpu_ns;
    if (at_end_.has_events) {
      charge.system_ns =
          std::clamp<std::int64_t>(at_end_.system_ns - at_start_->system_ns, 0, *charge.cpu_ns);
      charge.events = {at_end_.minor_faults - at_start_->minor_faults,
                       at_end_.major_faults - at_start_->major_faults,
                       at_end_.context_switches - at_start_->context_switches};
    }
  }
  record_.wall_ns = charge.wall_ns;
  record_.system_ns = charge.system_ns;
  record_.user_ns = charge.cpu_ns.value_or(0) - charge.system_ns;
  capture_.stop(charge);
}

void SectionRun::add(const SectionRun& earlier) {
  capture_.absorb(earlier.capture_);
  analysis::add_usage(record_, earlier.record_);
  worsen_status(earlier.record_.status, earlier.record_.reason);
}

}  // namespace caseprof::sections
