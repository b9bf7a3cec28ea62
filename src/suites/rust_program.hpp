#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "suites/invocation.hpp"
#include "suites/suite.hpp"

// What Rust's harnesses share.
namespace caseprof::suites {

// Without the hash that cargo gives an executable.
std::string rust_suite_name(const Invocation& invocation);

struct RustListing {
  std::vector<std::string> tests;
  std::vector<std::string> benchmarks;
};

// From the lines "NAME: KIND" that the program prints for these arguments. Throws if it fails.
RustListing list_rust_cases(const Invocation& invocation, const std::vector<std::string>& arguments,
                            std::string_view title, const RunCommand& run);

// The message of the first panic in a program's output, on one line; empty if there is none.
std::string panic_in(const std::string& output);

}  // namespace caseprof::suites
