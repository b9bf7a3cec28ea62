# In dependency order: a folder uses only folders named before it.
foreach(folder probe client gate os process text profile formats unwind symbols results suites analysis compare
    record counting profilers capture sections runner revisions report doctor cli)
  add_subdirectory(${folder})
endforeach()
