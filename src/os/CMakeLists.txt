caseprof_component(os
  SOURCES command.cpp files.cpp interrupt.cpp keeper.cpp keeper_process.cpp proc.cpp socket.cpp work_queue.cpp
  USES Threads::Threads)
