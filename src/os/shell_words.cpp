#include "os/shell_words.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

namespace caseprof::os {
namespace {

bool is_among(char letter, std::string_view letters) {
  return letters.find(letter) != std::string_view::npos;
}

class CommandSplitter {
 public:
  CommandSplitter(std::string_view text, Syntax syntax) : text_(text), is_shell_(syntax == Syntax::shell) {}

  std::vector<WrittenCommand> split() {
    std::vector<WrittenCommand> commands(1);
    for (bool is_redirected = false; at_ < text_.size();) {
      const char letter = text_[at_];
      if (looks_at("\\\n")) {
        at_ += 2;
      } else if (is_shell_ && letter == '#') {
        at_ = std::min(text_.find('\n', at_), text_.size());
      } else if (!ends_word(letter)) {
        WrittenWord word = read_word();
        const bool is_descriptor = (looks_at("<") || looks_at(">")) && word.text.size() == 1 &&
                                   is_among(word.text.front(), "0123456789");
        if (!std::exchange(is_redirected, false) && !is_descriptor)
          commands.back().push_back(std::move(word));
      } else {
        ++at_;
        if (is_among(letter, "<>")) is_redirected = true;
        if (letter == '(') is_redirected = false;
        if (is_shell_ && !is_redirected && is_among(letter, ";&|()\n")) commands.emplace_back();
      }
    }
    return commands;
  }

 private:
  bool looks_at(std::string_view start) const { return text_.substr(at_).starts_with(start); }
  bool ends_word(char letter) const { return is_among(letter, is_shell_ ? " \t\r\n;&|()<>" : " \t\r\n"); }

  WrittenWord read_word() {
    WrittenWord word{.place = {.begin = at_}};
    for (char quote = 0; at_ < text_.size() && (quote != 0 || !ends_word(text_[at_]));) {
      const char letter = text_[at_];
      const bool is_literal = quote == '\'';
      if (letter == '\\' && !is_literal && at_ + 1 < text_.size() &&
          (quote == 0 || is_among(text_[at_ + 1], "$`\"\\\n"))) {
        if (text_[at_ + 1] != '\n') word.text += text_[at_ + 1];
        at_ += 2;
      } else if (is_shell_ && !is_literal && (looks_at("$(") || looks_at("${") || letter == '`')) {
        read_expansion(word);
      } else if (quote == 0 ? is_among(letter, "'\"") : letter == quote) {
        quote = quote == 0 ? letter : '\0';
        ++at_;
      } else {
        word.text += text_[at_++];
      }
    }
    word.place.end = at_;
    return word;
  }

  void read_expansion(WrittenWord& word) {
    const std::size_t start = at_;
    if (text_[at_] == '$') ++at_;
    const char opening = text_[at_++];
    const char closing = opening == '(' ? ')' : opening == '{' ? '}' : '`';
    TextRange inside{.begin = at_};
    char quote = 0;
    for (int depth = 1; at_ < text_.size(); ++at_) {
      const char letter = text_[at_];
      if (letter == '\\' && quote != '\'') {
        ++at_;
      } else if (quote == 0 ? is_among(letter, "'\"") : letter == quote) {
        quote = quote == 0 ? letter : '\0';
      } else if (quote == 0 && letter == closing) {
        if (--depth == 0) break;
      } else if (quote == 0 && letter == opening) {
        ++depth;
      }
    }
    inside.end = std::min(at_, text_.size());
    at_ = std::min(at_ + 1, text_.size());
    word.text += text_.substr(start, at_ - start);
    const bool is_arithmetic = text_.substr(start).starts_with("$((");
    if (opening != '{' && !is_arithmetic) word.substitutions.push_back(inside);
  }

  std::string_view text_;
  bool is_shell_;
  std::size_t at_ = 0;
};

}  // namespace

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char letter) {
    return std::isalnum(static_cast<unsigned char>(letter)) != 0 || is_among(letter, "%+,-./:=@_");
  };
  if (!word.empty() && std::ranges::all_of(word, is_plain)) return std::string(word);
  std::string quoted = "'";
  for (const char letter : word) quoted += letter == '\'' ? "'\\''" : std::string(1, letter);
  return quoted + "'";
}

std::vector<WrittenCommand> split_commands(std::string_view text, Syntax syntax) {
  return CommandSplitter(text, syntax).split();
}

}  // namespace caseprof::os
