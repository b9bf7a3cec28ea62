#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "os/shell_words.hpp"

// Commands as they may be stored and shown: wherever one sets an environment variable, $NAME stands in place
// of the value. Other words stay as they are, and hiding twice changes nothing more.
namespace caseprof::os {

std::string hide_values(std::string_view text, Syntax syntax);
std::vector<std::string> hide_values(std::vector<std::string> words);

}  // namespace caseprof::os
