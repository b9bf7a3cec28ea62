caseprof_component(process
  SOURCES keeper.cpp keeper_process.cpp output_relay.cpp plain_child.cpp spare_process.cpp sweeper.cpp
    temporary_folder.cpp
  USES caseprof_os)
