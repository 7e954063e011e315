#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "sources/embedded/shell_syntax.h"

namespace viewshed::sources::embedded {

/// Commands are parsed in `shell_commands.cpp`, and words in `shell_words.cpp`.
class ShellParser {
 public:
  ShellParser(const TracedText& text, int depth) : source_(text), end_(text.size()), depth_(depth) {}

  ShellProgram parse() &&;

 private:
  struct HereDocument {
    std::string delimiter;
    bool is_literal = false;
    std::shared_ptr<Word> body;
  };

  [[nodiscard]] std::string_view rest() const { return source_.text().substr(at_, end_ - at_); }
  [[nodiscard]] std::uint32_t origin() const { return source_.origin(at_); }
  [[nodiscard]] bool at_end() const { return at_ >= end_; }
  [[nodiscard]] bool at_word() const;
  [[nodiscard]] bool at_closer() const;
  /// The start of the next word, which is all of it if it is a reserved word.
  [[nodiscard]] std::string_view keyword() const;
  bool take(std::string_view symbol);
  bool take_keyword(std::string_view word);
  void skip_blanks();
  void skip_lines();
  void fail(std::string message, std::uint32_t where);
  /// False, after failing, at the limit. Otherwise the caller must decrease `depth_` again.
  bool descend();

  std::vector<Command> list();
  std::vector<Command> list_in_parentheses();
  void add_chain(std::vector<Command>& commands);
  Command pipeline();
  Command command();
  Command compound_or_simple();
  Command conditional();
  Command case_branches();
  Command for_loop();
  Command loop();
  Command function(std::string name);
  Command test();
  Command arithmetic();
  Command simple();
  bool add_redirection(Command& target);
  void read_here_documents();

  Word word();
  void add_text(Word& parts, char byte, bool is_quoted);
  void add_single_quoted(Word& parts, bool has_escapes);
  /// Up to `close`, which is 0 for a here-document.
  void add_double_quoted(Word& parts, char close);
  /// False if no expansion starts here.
  bool add_expansion(Word& parts, bool is_quoted);
  WordPart braced_variable();
  WordPart backquoted();
  WordPart array();
  void skip_parentheses();

  const TracedText& source_;
  std::size_t at_ = 0;
  std::size_t end_;
  int depth_;
  std::vector<HereDocument> waiting_;
  ShellProgram program_;
};

}  // namespace viewshed::sources::embedded
