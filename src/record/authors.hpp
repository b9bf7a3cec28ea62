#pragma once

#include <sys/types.h>

#include <string>

// The paths in a module's debug information are the word of whoever wrote that. By the time that they are
// used, the file at the module's path may be another, so the authors are noted as the files are opened.
// The author of generated code is the user of its process.
namespace caseprof::record {

void note_author(const std::string& module, uid_t author);
// `os::anybody` if several other users have had a hand in it, or if it was never opened.
uid_t author_of_module(const std::string& module);

}  // namespace caseprof::record
