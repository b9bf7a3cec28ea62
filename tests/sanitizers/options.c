// Reports go to files, because nobody reads the standard error of a section's recorder or of a keeper.
// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the runtimes' names
const char* __asan_default_options(void) { return "log_path=" REPORT_PATH; }
// Some tests preload tcmalloc, which never frees its one extension.
const char* __lsan_default_suppressions(void) { return "leak:libtcmalloc"; }
const char* __lsan_default_options(void) { return "print_suppressions=0"; }
const char* __ubsan_default_options(void) { return "print_stacktrace=1:log_path=" REPORT_PATH; }
const char* __tsan_default_options(void) { return "log_path=" REPORT_PATH; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
