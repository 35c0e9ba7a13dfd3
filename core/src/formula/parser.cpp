#include "formula/parser.hpp"

#include <algorithm>
#include <map>
#include <string>
#include <utility>

#include <fmt/format.h>

#include "formula/tokens.hpp"
#include "text/names.hpp"

namespace forcelink::formula {
namespace {

using bytecode::Operation;

const std::map<std::string_view, Operation>& functions() {
#define FORCELINK_ENTRY(name) {#name, Operation::name},
  static const std::map<std::string_view, Operation> table = {{"abs", Operation::abs},
                                                              {"min", Operation::min},
                                                              {"max", Operation::max},
                                                              {"pow", Operation::pow},
                                                              FORCELINK_LIBRARY_OPERATIONS(FORCELINK_ENTRY)};
#undef FORCELINK_ENTRY
  return table;
}

/// From the loosest binding to the tightest.
enum Level { either, both, comparison, sum, product };

struct Infix {
  std::string_view symbol;
  Level level;
  Operation operation;
  Step::Kind kind = Step::Kind::operation;
};

// The operands of `||` and `&&` are first made 1 or 0.
constexpr Infix infixes[] = {{"||", either, Operation::max},
                             {"&&", both, Operation::min},
                             {"<", comparison, Operation::less},
                             {"<=", comparison, Operation::less_equal},
                             {">", comparison, Operation::less, Step::Kind::swapped_operation},
                             {">=", comparison, Operation::less_equal, Step::Kind::swapped_operation},
                             {"==", comparison, Operation::equal},
                             {"!=", comparison, Operation::not_equal},
                             {"+", sum, Operation::add},
                             {"-", sum, Operation::subtract},
                             {"*", product, Operation::multiply},
                             {"/", product, Operation::divide}};

class Parser {
 public:
  Parser(const Text& text, bool is_vector) : text_(text), is_vector_(is_vector), tokens_(tokenize(text)) {}

  std::vector<Statement> statements() {
    std::vector<Statement> all;
    bool has_value = false;
    while (next().kind != Token::Kind::end) {
      if (accept(";")) continue;
      const std::string_view start = next().spelling;
      all.push_back(statement());
      if (all.back().name.empty() && std::exchange(has_value, true)) {
        text_.fail(start, "a second statement without a name; all but one must be \"name = ...\"");
      }
    }
    if (!has_value) fail("the formula has no value; one statement must be without \"name =\"");
    return all;
  }

 private:
  [[nodiscard]] const Token& next() const { return tokens_[position_]; }
  [[nodiscard]] bool at_statement_end() const {
    return next().kind == Token::Kind::end || next().spelling == ";";
  }
  [[noreturn]] void fail(const std::string& cause) const { text_.fail(next().spelling, cause); }

  [[noreturn]] void expected(std::string_view what) const {
    fail(fmt::format("expected {}, but {}{}", what,
                     next().kind == Token::Kind::end ? "the formula ends" : "found " + quote(next().spelling),
                     next().spelling == "=" ? " (to compare, write \"==\")" : ""));
  }

  bool accept(std::string_view symbol) {
    if (next().spelling != symbol) return false;
    ++position_;
    return true;
  }

  void emit(Operation operation, Step::Kind kind = Step::Kind::operation) {
    current_.steps.push_back({.kind = kind, .operation = operation});
  }

  /// Applies `operation` to the last value and `number`.
  void emit_with(Operation operation, double number) {
    current_.steps.push_back({.kind = Step::Kind::number, .number = number});
    emit(operation);
  }

  /// Every cycle of calls in the grammar passes through here.
  void nested(void (Parser::*rule)()) {
    if (++nesting_ > max_nesting) fail(fmt::format("the formula is nested more than {} deep", max_nesting));
    current_.nesting = std::max(current_.nesting, nesting_);
    (this->*rule)();
    --nesting_;
  }

  Statement statement() {
    current_ = {};
    if (next().kind == Token::Kind::name && tokens_[position_ + 1].spelling == "=") {
      current_.name = next().spelling;
      position_ += 2;
    }
    is_vector_&& current_.name.empty() ? components() : expression();
    if (next().spelling == ")") fail("this ')' closes no bracket");
    if (!at_statement_end()) expected("an operator");
    return std::move(current_);
  }

  void components() {
    const std::string_view start = next().spelling;
    int count = 0;
    do {
      expression();
      ++count;
    } while (accept(","));
    if (count != 3 && at_statement_end()) {
      text_.fail(
          start,
          fmt::format("a field's force has 3 components, not {}; write them as in \"-k*x, -k*y, 0\"", count));
    }
  }

  void expression() {
    chain(either);
    if (!accept("?")) return;
    nested(&Parser::expression);
    if (!accept(":")) expected("the ':' of a conditional");
    nested(&Parser::expression);
    current_.steps.push_back({.kind = Step::Kind::choice});
  }

  /// Operands joined by the operators of one level.
  void chain(int level) {
    if (level > product) return signed_power();
    chain(level + 1);
    for (bool first = true;; first = false) {
      const Infix* infix = std::ranges::find(infixes, next().spelling, &Infix::symbol);
      if (infix == std::end(infixes) || infix->level != level) return;
      if (level == comparison && !first) fail("comparisons do not chain; write \"a < b && b < c\"");
      ++position_;
      if (level < comparison) emit_with(Operation::not_equal, 0);
      chain(level + 1);
      if (level < comparison) emit_with(Operation::not_equal, 0);
      emit(infix->operation, infix->kind);
    }
  }

  void signed_power() {
    if (accept("+")) {
      nested(&Parser::signed_power);
    } else if (accept("-")) {
      nested(&Parser::signed_power);
      emit_with(Operation::multiply, -1);
    } else if (accept("!")) {
      nested(&Parser::signed_power);
      emit_with(Operation::equal, 0);
    } else {
      operand();
      if (!accept("^") && !accept("**")) return;
      nested(&Parser::signed_power);
      emit(Operation::pow);
    }
  }

  void operand() {
    const Token token = next();
    if (accept("(")) {
      nested(&Parser::expression);
      return close(token);
    }
    if (token.kind != Token::Kind::number && token.kind != Token::Kind::name)
      expected("a number, a name or '('");
    ++position_;
    if (token.kind == Token::Kind::number) {
      current_.steps.push_back({.kind = Step::Kind::number, .number = token.number});
    } else if (next().spelling == "(") {
      call(token.spelling);
    } else {
      current_.steps.push_back({.kind = Step::Kind::name, .name = token.spelling, .nesting = nesting_});
    }
  }

  void call(std::string_view name) {
    const auto function = functions().find(name);
    if (function == functions().end()) fail_unknown_function(name);
    const Token& bracket = tokens_[position_++];
    int count = 0;
    do {
      nested(&Parser::expression);
      ++count;
    } while (accept(","));
    close(bracket);
    const int wanted = bytecode::operand_count(function->second);
    if (count != wanted) {
      text_.fail(name, fmt::format("{} takes {} argument{}, not {}", quote(name), wanted,
                                   wanted == 1 ? "" : "s", count));
    }
    emit(function->second);
  }

  void close(const Token& bracket) {
    if (accept(")")) return;
    if (at_statement_end()) text_.fail(bracket.spelling, "this bracket is never closed; a ')' is missing");
    expected("an operator or ')'");
  }

  [[noreturn]] void fail_unknown_function(std::string_view name) const {
    std::vector<std::string> names;
    for (const auto& function : functions()) names.emplace_back(function.first);
    text_.fail(name, fmt::format("unknown function {}; the nearest is {}, and a product needs a '*'",
                                 quote(name), quote(nearest_name(name, names))));
  }

  const Text& text_;
  bool is_vector_;
  std::vector<Token> tokens_;
  std::size_t position_ = 0;
  int nesting_ = 0;
  Statement current_;
};

}  // namespace

std::vector<Statement> parse(const Text& text, bool is_vector) {
  return Parser(text, is_vector).statements();
}

bool is_function(std::string_view name) { return functions().contains(name); }

}  // namespace forcelink::formula
