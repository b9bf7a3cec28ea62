include(${CMAKE_CURRENT_LIST_DIR}/caseprofTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddProfile.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/CountCalls.cmake)
