# Outline atomics are calls, and have a constructor that hooks may precede.
set(caseprof_probe_options -mno-outline-atomics)
