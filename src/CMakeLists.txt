# In dependency order: a folder uses only folders named before it.
foreach(folder probe client gate cutter os process text profile formats unwind symbols results suites analysis compare
    record counting profilers capture sections runner revisions report doctor cli)
  add_subdirectory(${folder})
endforeach()

# Optimising takes three quarters of a build's time, and these handle no samples. Debug builds stay as they are.
foreach(name commands doctor revisions)
  target_compile_options(caseprof_${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-Og>)
endforeach()
foreach(name compare counting runner sections suites)
  target_compile_options(caseprof_${name} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
endforeach()
