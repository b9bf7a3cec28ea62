#pragma once

#include <optional>
#include <string_view>

#include "caseprof/caseprof.h"
#include "probe/messages.hpp"

namespace caseprof::client {

struct Answer {
  wire::SectionAnswer fields;
  std::string_view text;  // lives as long as the request
};

// A failed answer if the recorder gives none.
Answer ask(probe::Request& request);

// `is_enabled` tells an inactive section that is turned off from one that met trouble.
struct Begun {
  caseprof_status status = CASEPROF_INACTIVE;
  caseprof_section section = 0;
  bool is_enabled = false;
};

Begun begin_section(wire::BeginSection::Kind kind, const char* name, const char* const* options,
                    bool is_scoped);

// After a request that may have changed what the recorder wants.
void follow_recorder();

}  // namespace caseprof::client
