#pragma once

#include <map>
#include <string>
#include <vector>

namespace caseprof::results {

// The part of run.json that the caller knows; the machine, the time and the versions are added to it.
struct RunRecord {
  std::vector<std::string> command;
  std::map<std::string, std::string> options;
};

// ISO 8601 to the microsecond, so that the order of the texts is that of the times.
std::string utc_now();

// The rest of run.json.
struct RunContext {
  std::string started;  // ISO 8601, in UTC
  std::string directory;
  std::string host;
  std::string architecture;
  std::string cpu_model;
  int cpus = 0;
  std::string caseprof_version;
  std::string kernel_version;
  std::string libc_version;

  static RunContext here_and_now();
};

// One of the runs whose results were merged into a folder.
struct SourceRun {
  RunRecord run;
  RunContext context;
};

// The run.json of a merged folder.
struct MergedRuns {
  SourceRun common;
  std::vector<SourceRun> sources;
  std::vector<std::string> warnings;
};

}  // namespace caseprof::results
