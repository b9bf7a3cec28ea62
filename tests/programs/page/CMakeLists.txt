known_program(shop SOURCES shop.cpp)
known_program(quantities SOURCES quantities.cpp OPTIONS -O0 LINK caseprof_text)
