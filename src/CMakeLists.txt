# In dependency order: a folder uses only folders named before it.
foreach(folder probe client gate os profile formats unwind symbols results compare suites record profilers capture runner report doctor cli)
  add_subdirectory(${folder})
endforeach()
