// The C++ API of caseprof. With CASEPROF_DISABLE defined it profiles nothing and needs no library.
#pragma once

#include "caseprof/application.hpp"  // start, stop, is_running
#include "caseprof/callables.hpp"    // profile_section, profiled
#include "caseprof/completion.hpp"   // Continuation, Completion
#include "caseprof/error.hpp"        // Error, UsageError
#include "caseprof/options.hpp"      // Options
#include "caseprof/report.hpp"       // report
#include "caseprof/section.hpp"      // Section
#include "caseprof/span.hpp"         // CASEPROF_SPAN, CASEPROF_MARK
