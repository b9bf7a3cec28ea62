caseprof_component(os
  SOURCES command.cpp descriptor_limit.cpp files.cpp guarded_paths.cpp hidden_values.cpp ignored_signals.cpp
    input_mark.cpp interrupt.cpp launchers.cpp local_listener.cpp machine.cpp parallel.cpp proc.cpp
    process_state.cpp shell_words.cpp short_turns.cpp socket.cpp users.cpp work_queue.cpp
  USES Threads::Threads)
