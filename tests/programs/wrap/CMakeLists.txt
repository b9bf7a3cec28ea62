known_program(leak SOURCES leak.c)
