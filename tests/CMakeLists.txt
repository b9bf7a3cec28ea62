find_package(GTest REQUIRED)
find_package(benchmark REQUIRED)
find_package(rapidcheck REQUIRED)
include(GoogleTest)

add_subdirectory(programs)
foreach(folder profile formats unwind symbols results compare suites report latency)
  add_subdirectory(unit/${folder})
endforeach()
