known_program(server SOURCES server.c)
