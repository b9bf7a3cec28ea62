#pragma once

// glibc has two sets of functions for condition variables here, which lay them out differently.
#define CASEPROF_CONDITION_VERSION "GLIBC_2.3.2"
#define CASEPROF_FIRST_VERSION "GLIBC_2.2.5"
#define CASEPROF_HAS_OLD_CONDITIONS
