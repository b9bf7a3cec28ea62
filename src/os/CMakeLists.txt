caseprof_component(os
  SOURCES command.cpp descriptor_limit.cpp files.cpp guarded_paths.cpp ignored_signals.cpp input_mark.cpp
    interrupt.cpp keeper.cpp
    keeper_process.cpp local_listener.cpp machine.cpp output_relay.cpp parallel.cpp plain_child.cpp proc.cpp
    process_state.cpp socket.cpp spare_process.cpp sweeper.cpp users.cpp work_queue.cpp
    hidden_values.cpp launchers.cpp shell_words.cpp
  USES Threads::Threads)
