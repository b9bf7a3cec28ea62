#pragma once

#include <array>
#include <functional>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <tuple>

#include "record/probe/probes.hpp"
#include "sections/section_store.hpp"

namespace caseprof::sections {

class SectionRun;

struct SectionHost {
  ConfigureSection configure;
  std::function<void(const results::ResultFolder&)> write_pages;
};

// The case that a process is in at the moment.
using FindEnclosing = std::function<EnclosingCase(pid_t)>;

// Serves the sections that a recording's programs mark in their code. Each is a window on that recording.
class Sections : private record::ProbeListener {
 public:
  // Must be destroyed before the recording, which must handle no events afterwards.
  Sections(record::Recording& recording, SectionHost host, FindEnclosing enclosing = {});
  ~Sections() override;

  // Before an enclosing case is stored while its process goes on.
  void leave_case(const std::filesystem::path& draft);
  // What could not be stored when no program was there to be told.
  const std::vector<std::string>& problems() const { return problems_; }

 private:
  struct Open {
    std::shared_ptr<SectionRun> run;
    bool is_application = false;
  };
  struct Program {
    std::string path;
    std::array<Open, wire::max_open_sections> open;
    std::map<std::string, StoredSection> last_stored;
  };
  struct History {
    Series series;
    std::shared_ptr<SectionRun> sum;
    std::set<Program*> readers;   // those with runs in the sum that are not stored yet
    std::int64_t storing_ns = 0;  // spent so far
    std::int64_t next_store_ns = 0;
  };
  // The name, program, rerun, profilers of a sum, output and its writer, and the enclosing case's draft.
  using HistoryKey = std::tuple<std::string, std::string, Rerun, std::vector<std::string>,
                                std::filesystem::path, uid_t, std::filesystem::path>;
  struct Answer {
    wire::SectionAnswer fields;
    std::string text;
  };

  static HistoryKey key_of(const results::CaseRecord& record, const Destination& destination);

  std::optional<std::string> on_request(record::ProbedProcess& process,
                                        record::ProbeRequest request) override;
  void on_gone(record::ProbedProcess& process) override;

  void begin(record::ProbedProcess& process, record::ProbeRequest request, Answer& answer);
  void end(record::ProbedProcess& process, record::Payload payload);
  void read(record::ProbedProcess& process, record::Payload payload, Answer& answer);
  void close(record::ProbedProcess& process, Program& program, std::size_t window);
  void store_sum(History& history, bool is_late);
  // Those that wait, and for which the condition holds.
  void store_sums(const std::function<bool(const History&)>& condition);
  void noting_problems(const std::function<void()>& work);

  record::Recording& recording_;
  record::Probes& probes_;
  SectionHost host_;
  FindEnclosing enclosing_;
  bool is_only_listener_;
  std::string created_;
  SectionStore store_;
  std::map<const record::ProbedProcess*, Program> programs_;
  std::map<HistoryKey, History> histories_;
  std::set<History*> waiting_;
  std::set<std::pair<std::string, std::string>> begun_;  // names, with their programs
  std::size_t open_count_ = 0;
  std::vector<std::string> problems_;
};

}  // namespace caseprof::sections
