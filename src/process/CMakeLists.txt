caseprof_component(process
  SOURCES keeper.cpp keeper_process.cpp output_relay.cpp plain_child.cpp run_to_end.cpp spare_process.cpp sweeper.cpp
    temporary_folder.cpp
  USES caseprof_os)
