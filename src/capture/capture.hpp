#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "profilers/profiler.hpp"
#include "results/case_record.hpp"

namespace caseprof::capture {

struct Choice {
  std::vector<std::string> profilers = profilers::usual_profilers();
  profilers::Settings settings;
  std::vector<std::string> extra_formats;
  bool current_thread_only = false;
  bool fold_builtins = false;
  bool keeps_source = true;
  bool is_record_only = false;  // no drawing and no source, as for one of many rounds
  bool whole_case = false;      // of a benchmark, instead of its timed loop
  bool is_attached = false;
  bool asks_debuginfod = false;
};

// What a capture found, with its functions' names. It needs the recording no longer.
struct NamedProfiles {
  Choice choice;
  std::vector<profilers::Findings> findings;
  double iterations = 0;  // as for `add_costs_per_iteration`

  // Writes the profiles, and adds their summaries to `record`.
  void write(const std::filesystem::path& case_folder, results::CaseRecord& record) &&;
};

// The chosen profilers over one window, from their start to their files in a case folder.
class Capture {
 public:
  // Prepares and starts them. One that cannot work is left out, and its summary says why. The recording and
  // the window must outlive it.
  Capture(record::Recording& recording, const record::Window& window, Choice choice);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  const Choice& choice() const { return choice_; }
  // One sentence for each profiler that was left out.
  std::vector<std::string> failures() const;

  // Every event of the window must have been delivered.
  void stop(const profilers::Charge& charge);
  // Adds what the same profilers found in an earlier window. Both must be stopped.
  void absorb(const Capture& earlier);
  // Puts the profilers of a stopped capture of a benchmark's timed loop, which must outlive this one, in
  // place of those of the same names. `iterations` is as for `add_costs_per_iteration`.
  void take_timed_loop_from(Capture& timed, double iterations);
  // Profilers write their tables now.
  NamedProfiles name(const std::filesystem::path& case_folder);
  void write(const std::filesystem::path& case_folder, results::CaseRecord& record) {
    name(case_folder).write(case_folder, record);
  }

 private:
  struct Part {
    std::string name;
    std::unique_ptr<profilers::Profiler> profiler;  // null after a failure
    std::string failure;
    bool is_of_timed_loop = false;
  };

  template <typename Step>
  void attempt(Part& part, Step step);

  Choice choice_;
  std::vector<Part> parts_;
  double iterations_ = 0;
};

}  // namespace caseprof::capture
