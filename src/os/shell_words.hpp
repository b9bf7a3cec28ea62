#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace caseprof::os {

// The word as a POSIX shell must be given it.
std::string shell_word(std::string_view word);

enum class Syntax : bool {
  words,  // only blanks, quotes and backslashes mean anything, as in --wrap
  shell,  // operators, redirections and substitutions too
};

struct TextRange {
  std::size_t begin = 0;
  std::size_t end = 0;
};

struct WrittenWord {
  std::string text;  // without its quotes; nothing is expanded
  TextRange place;
  std::vector<TextRange> substitutions;  // the scripts within $(...) and `...`
};

using WrittenCommand = std::vector<WrittenWord>;

// The simple commands of any text, without their redirections. What is left open ends with the text.
std::vector<WrittenCommand> split_commands(std::string_view text, Syntax syntax);

}  // namespace caseprof::os
