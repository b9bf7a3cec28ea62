#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "record/cpu_samples.hpp"

// Short recordings of a child, made as `run` makes them. They throw what `run` would.
namespace caseprof::doctor {

struct Sampled {
  std::int64_t samples = 0;
  double frequency_hz = 0;
};

Sampled sample_subject(record::Workspace& workspace, record::EngineChoice engine, int frequency_hz);
std::int64_t count_allocations_of_subject(record::Workspace& workspace);
std::int64_t count_traced_exits_of_subject(record::Workspace& workspace);

// The child is this executable again: given this argument, `main` calls `subject_main`.
inline constexpr std::string_view subject_argument = "--internal-doctor-subject";
int subject_main();

}  // namespace caseprof::doctor
