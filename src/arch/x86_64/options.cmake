set(caseprof_probe_options -mprfchw)
