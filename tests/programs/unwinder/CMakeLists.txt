known_program(shapes SOURCES shapes.c)
known_program(plt SOURCES plt.c)

set(pie -fPIE -pie)
set(fixed -fno-PIE -no-pie)
set(static -static)
known_program_built_by(gcc plt-mold plt.c ${pie} -fuse-ld=mold -Wl,-z,lazy)
foreach(linker bfd lld)
  known_program_built_by(gcc plt-${linker} plt.c ${pie} -fuse-ld=${linker} -Wl,-z,lazy)
  foreach(compiler gcc clang)
    foreach(layout pie fixed static)
      known_program_built_by(${compiler} shapes-${compiler}-${linker}-${layout} shapes.c
                             -fuse-ld=${linker} ${${layout}})
    endforeach()
  endforeach()
endforeach()

# -g0, because debug information would bring the same rules back as .debug_frame.
set(no_tables -g0 -fno-asynchronous-unwind-tables -fno-unwind-tables)
known_program(frame_pointers SOURCES shapes.c OPTIONS ${no_tables} -fno-omit-frame-pointer)
known_program(no_unwind_info SOURCES shapes.c OPTIONS ${no_tables})
known_program(debug_frame SOURCES shapes.c OPTIONS ${no_tables} -g2)
