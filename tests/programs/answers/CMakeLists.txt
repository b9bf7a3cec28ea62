known_program(words SOURCES words.c)
known_program(words_static SOURCES words.c LINK -static)
known_program(waits SOURCES waits.c)
