foreach(name family gated hollow memory short_threads split system_calls)
  known_program(${name} SOURCES ${name}.c)
endforeach()
