#pragma once

#include <optional>
#include <string>

#include "sections/section_store.hpp"
#include "sections/stamped_window.hpp"

namespace caseprof::sections {

// What is recorded of one run of a section. Runs that are to be added up share one while they overlap, or
// each would count the others' work again.
class SectionRun {
 public:
  SectionRun(record::Recording& recording, StampedWindow window, Destination destination,
             results::CaseRecord record);

  StampedWindow& window() { return window_; }
  capture::Capture& capture() { return capture_; }
  const Destination& destination() const { return destination_; }
  void move_into(EnclosingCase enclosing) { destination_.enclosing = std::move(enclosing); }
  const results::CaseRecord& record() const { return record_; }

  // Counts a run whose end the library reported. An application is meant to last until the exit.
  void count(const wire::EndSection& ending, bool is_application);
  // Counts one that its process left open.
  void count_abandoned(bool process_lives_on);
  // Every event of the window must have been delivered.
  void stop();
  // Both must be stopped.
  void add(const SectionRun& earlier);

 private:
  void worsen_status(results::Status status, const std::string& reason);

  StampedWindow window_;
  Destination destination_;
  capture::Capture capture_;
  results::CaseRecord record_;
  std::optional<wire::Usage> at_start_;
  wire::Usage at_end_;
};

}  // namespace caseprof::sections
