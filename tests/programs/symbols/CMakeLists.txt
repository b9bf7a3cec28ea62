known_program(host SOURCES host.c)
known_program(jit SOURCES jit.c)

# Twins: the same code at the same offsets, under different names.
foreach(twin alpha bravo)
  known_program(${twin}_plugin MODULE SOURCES twin.c OPTIONS -DWORK=${twin}_work)
  known_program(${twin} SOURCES twin.c OPTIONS -DWORK=${twin}_work)
  known_program(${twin}_plugin_without_id MODULE SOURCES twin.c OPTIONS -DWORK=${twin}_work
                LINK -Wl,--build-id=none)
endforeach()

known_program(inlined SOURCES inlined.cpp)
known_program_built_by(clang inlined-clang inlined.cpp)
known_program_built_by(gcc inlined-dwarf4 inlined.cpp -gdwarf-4)
known_program_built_by(gcc inlined-compressed inlined.cpp -gz)
