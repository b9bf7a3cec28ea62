#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "caseprof/detail/library.hpp"

namespace caseprof {
inline namespace CASEPROF_VARIANT {

// The costs of a section, or of one function in it. Each call reads this process's latest finished run of the
// section, and throws Error for a metric that was not recorded or a function that the program does not
// contain.
class Costs {
 public:
  [[nodiscard]] std::chrono::nanoseconds cpu_time() const { return std::chrono::nanoseconds(value("cpu")); }
  [[nodiscard]] std::int64_t allocations() const { return value("alloc_objects"); }
  [[nodiscard]] std::int64_t allocated_bytes() const { return value("alloc_space"); }
  [[nodiscard]] std::int64_t live_bytes() const { return value("inuse_space"); }
  [[nodiscard]] std::int64_t peak_bytes() const { return value("peak_space"); }
  // Waiting for locks: that of the function, and that which it caused by holding them.
  [[nodiscard]] std::chrono::nanoseconds lock_wait() const { return std::chrono::nanoseconds(value("wait")); }
  [[nodiscard]] std::chrono::nanoseconds caused_wait() const {
    return std::chrono::nanoseconds(value("caused_wait"));
  }
  [[nodiscard]] std::int64_t contentions() const { return value("contentions"); }
  // Of a function: how often it was called, whether it was asked for as `self` or `inclusive`.
  [[nodiscard]] std::int64_t calls() const { return value("calls"); }

  // Any pprof sample type of the section's profiles.
  [[nodiscard]] std::int64_t value(std::string_view metric) const {
    std::int64_t found = 0;
    detail::check(caseprof_read(section_.c_str(), c_text(metric).c_str(),
                                function_ ? function_->c_str() : nullptr, extent_, &found));
    return found;
  }

  // One line that names the costliest stack of a metric, by default the first profiler's, for the message of
  // a failed assertion.
  [[nodiscard]] std::string heaviest_stack(std::string_view metric = {}) const {
    std::array<char, 4096> text{};
    detail::check(caseprof_heaviest_stack(section_.c_str(), c_text(metric).c_str(),
                                          function_ ? function_->c_str() : nullptr, extent_, text.data(),
                                          text.size()));
    return text.data();
  }

 private:
  friend class Report;

  explicit Costs(std::string_view section) : section_(c_text(section)) {}

  static std::string c_text(std::string_view name) {
    if (name.find('\0') != name.npos)
      detail::fail_with<Error>("caseprof: cannot read back a name with a zero byte");
    return std::string(name);
  }

  std::string section_;
  std::optional<std::string> function_;
  caseprof_extent extent_ = CASEPROF_INCLUSIVE;
};

// A finished section; its own costs are the totals. A function is named in full, or without its parameters,
// template arguments and leading scopes.
class Report : public Costs {
 public:
  explicit Report(std::string_view section) : Costs(section) {}

  // The function with all that it calls.
  [[nodiscard]] Costs inclusive(std::string_view function) const {
    return part(function, CASEPROF_INCLUSIVE);
  }
  // The function alone.
  [[nodiscard]] Costs self(std::string_view function) const { return part(function, CASEPROF_SELF); }

  // The absolute path of the folder with the section's files.
  [[nodiscard]] std::string folder() const {
    std::array<char, detail::max_path_size + 1> path{};
    detail::check(caseprof_folder(section_.c_str(), path.data(), path.size()));
    return path.data();
  }

 private:
  [[nodiscard]] Costs part(std::string_view function, caseprof_extent extent) const {
    Costs costs(section_);
    costs.function_ = c_text(function);
    costs.extent_ = extent;
    return costs;
  }
};

[[nodiscard]] inline Report report(std::string_view section) { return Report(section); }

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof
