known_program(writer SOURCES writer.c LINK caseprof::caseprof)
