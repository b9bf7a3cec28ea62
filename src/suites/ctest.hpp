#pragma once

#include <filesystem>

#include "suites/framework.hpp"

namespace caseprof::suites {

// Its "program" is a build folder.
extern const Framework ctest_framework;

bool is_ctest_folder(const std::filesystem::path& path);

}  // namespace caseprof::suites
