#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "capture/section_store.hpp"
#include "record/probe/probes.hpp"

namespace caseprof::capture {

struct SectionHost {
  ConfigureSection configure;
  std::function<void(const results::ResultFolder&)> write_pages;
};

// Serves the sections that a recording's programs mark in their code. Each is a window on that recording.
class Sections : private record::ProbeListener {
 public:
  // Must be destroyed before the recording, which must handle no events afterwards.
  Sections(record::Recording& recording, SectionHost host, std::optional<EnclosingCase> enclosing);
  ~Sections() override;

  // What could not be stored when no program was there to be told.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  struct Run;
  struct History {
    std::int64_t runs_begun = 0;
    std::int64_t runs_stored = 0;
    std::unique_ptr<Run> merged;
  };
  struct Program {
    std::array<std::unique_ptr<Run>, wire::max_open_sections> open;
    std::map<std::string, StoredSection> last_stored;
  };
  struct Answer {
    wire::SectionAnswer fields;
    std::string text;
  };

  std::optional<std::string> on_request(record::ProbedProcess& process,
                                        record::ProbeRequest request) override;
  void on_gone(record::ProbedProcess& process) override;

  void begin(record::ProbedProcess& process, record::ProbeRequest request, Answer& answer);
  void end(record::ProbedProcess& process, record::Payload payload);
  void read(record::ProbedProcess& process, record::Payload payload, Answer& answer);
  void finish(std::unique_ptr<Run> run, std::optional<std::int64_t> cpu_ns, Program& program);
  void write_pages();

  record::Recording& recording_;
  record::Probes& probes_;
  SectionHost host_;
  bool is_only_listener_;
  SectionStore store_;
  std::map<const record::ProbedProcess*, Program> programs_;
  std::map<std::string, History> histories_;
  std::size_t open_count_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace caseprof::capture
