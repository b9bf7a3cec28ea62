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

known_program_built_by(gcc merged-gold merged.cpp -ffunction-sections -fuse-ld=gold -Wl,--icf=all)
known_program_built_by(clang merged-lld merged.cpp -ffunction-sections -fuse-ld=lld -Wl,--icf=all)
known_program(template_inlined SOURCES local_template.cpp)
known_program(template_apart SOURCES local_template.cpp OPTIONS -DPLACEMENT=noinline)
