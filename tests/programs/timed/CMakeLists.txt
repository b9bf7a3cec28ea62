known_program(loops SOURCES loops.cpp LINK benchmark::benchmark)
known_program(embedded SOURCES embedded.cpp)
known_program(embedded_static SOURCES embedded.cpp LINK -static)
known_program(embedded_stripped SOURCES embedded.cpp LINK -s)
