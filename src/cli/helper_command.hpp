#pragma once

namespace caseprof::cli {

// The recorder of a program that uses the library and was run directly. It ends when that program does.
int helper_main();

}  // namespace caseprof::cli
