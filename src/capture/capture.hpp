#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "profilers/profiler.hpp"
#include "results/case_record.hpp"

namespace caseprof::capture {

struct Choice {
  std::vector<std::string> profilers{"cpu"};
  profilers::Settings settings;
};

// The chosen profilers over one window, from their start to their files in a case folder.
class Capture {
 public:
  // Prepares and starts them; throws if one cannot work. The recording and the window must outlive it.
  Capture(record::Recording& recording, const record::Window& window, Choice choice);
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;

  // Every event of the window must have been delivered.
  void stop(const os::Usage& usage);
  // Writes the profiles, and puts their summaries and the usage into `record`.
  void write(const std::filesystem::path& case_folder, results::CaseRecord& record);

 private:
  Choice choice_;
  std::vector<std::unique_ptr<profilers::Profiler>> profilers_;
  os::Usage usage_;
};

}  // namespace caseprof::capture
