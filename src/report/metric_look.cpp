#include "report/metric_look.hpp"

namespace caseprof::report {

MetricLook look_of_metric(std::string_view name) {
  if (name == "alloc_objects") return {"Allocations"};
  if (name == "alloc_space") return {"Bytes allocated"};
  if (name == "inuse_objects") return {"Blocks live at the end"};
  if (name == "inuse_space") return {"Bytes live at the end"};
  if (name == "peak_space") return {.title = "Bytes live at the peak", .adds_up = false};
  if (name == "calls") return {.title = "Calls", .counts_calls = true};
  if (name == "time") return {"Time"};
  return {name};
}

}  // namespace caseprof::report
