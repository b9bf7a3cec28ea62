#pragma once

#include <cstdint>
#include <exception>
#include <string_view>
#include <utility>

#include "caseprof/detail/library.hpp"

namespace caseprof {

// A section's status in the report.
enum class Outcome : std::uint8_t {
  passed = CASEPROF_OUTCOME_PASSED,
  failed = CASEPROF_OUTCOME_FAILED,
  skipped = CASEPROF_OUTCOME_SKIPPED,
};

namespace detail {
inline namespace CASEPROF_VARIANT {

// Owns an open section, or none. Reports trouble by status, so that each caller can pass it on in its own
// way.
class Handle {
 public:
  Handle() noexcept = default;
  Handle(Handle&& other) noexcept : id_(std::exchange(other.id_, 0)), exceptions_(other.exceptions_) {}
  Handle& operator=(Handle&& other) noexcept {
    if (this == &other) return *this;
    end();
    id_ = std::exchange(other.id_, 0);
    exceptions_ = other.exceptions_;
    return *this;
  }
  ~Handle() { end(); }

  caseprof_status begin(std::string_view name, const Options& options, Lifetime lifetime,
                        Runs runs = Runs::overwrite) noexcept {
    if (!is_compiled_in || !is_wanted(name)) return CASEPROF_INACTIVE;
    exceptions_ = std::uncaught_exceptions();
    return begin_section(name, options, lifetime, runs, id_);
  }

  // While an exception leaves the section, nothing is reported that could replace it.
  caseprof_status end(Outcome outcome = Outcome::passed) noexcept {
    if (!is_open()) return CASEPROF_INACTIVE;
    const caseprof_section id = std::exchange(id_, 0);
    if (std::uncaught_exceptions() <= exceptions_) {
      return caseprof_end(id, static_cast<caseprof_outcome>(outcome));
    }
    caseprof_end(id, CASEPROF_OUTCOME_THREW);
    return CASEPROF_OK;
  }

  // For work that did not run on this thread's stack, so that its exceptions are not the work's.
  caseprof_status end_as(caseprof_outcome outcome) noexcept {
    return is_open() ? caseprof_end(std::exchange(id_, 0), outcome) : CASEPROF_INACTIVE;
  }

  [[nodiscard]] bool is_open() const noexcept { return is_compiled_in && id_ != 0; }

 private:
  caseprof_section id_ = 0;
  int exceptions_ = 0;  // in flight when the section began
};

}  // namespace CASEPROF_VARIANT
}  // namespace detail

inline namespace CASEPROF_VARIANT {

// Profiles from its construction until `stop` or its destruction, which may be on another thread.
class Section {
 public:
  Section() noexcept = default;
  [[nodiscard]] explicit Section(std::string_view name, const Options& options = {}) {
    detail::check(handle_.begin(name, options, detail::Lifetime::free));
  }

  // Returns once the files exist; a second call does nothing. Unlike the destructor, it throws under
  // `strict`.
  void stop(Outcome outcome = Outcome::passed) { detail::check(handle_.end(outcome)); }

  [[nodiscard]] bool is_active() const noexcept { return handle_.is_open(); }

 private:
  detail::Handle handle_;
};

}  // namespace CASEPROF_VARIANT
}  // namespace caseprof
