caseprof_component(os
  SOURCES command.cpp files.cpp ignored_signals.cpp input_mark.cpp interrupt.cpp keeper.cpp keeper_process.cpp
    output_relay.cpp plain_child.cpp local_listener.cpp proc.cpp process_state.cpp socket.cpp sweeper.cpp work_queue.cpp
  USES Threads::Threads)
