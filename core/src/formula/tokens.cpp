#include "formula/tokens.hpp"

#include <algorithm>
#include <charconv>

#include <fmt/format.h>

#include "text/names.hpp"

namespace forcelink::formula {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

Token first_token(const Text& text, std::string_view rest) {
  if (is_letter(rest[0])) {
    const auto end = std::ranges::find_if(rest, [](char c) { return !is_letter(c) && !is_digit(c); });
    return {Token::Kind::name, {rest.begin(), end}};
  }
  if (is_digit(rest[0]) || (rest[0] == '.' && rest.size() > 1 && is_digit(rest[1]))) {
    double number = 0;
    const auto [end, error] = std::from_chars(rest.data(), rest.data() + rest.size(), number);
    if (error != std::errc{}) text.fail(rest, "this number is outside the range of double precision");
    return {Token::Kind::number, {rest.data(), end}, number};
  }
  for (const std::string_view pair : {"**", "<=", ">=", "==", "!=", "&&", "||"}) {
    if (rest.starts_with(pair)) return {Token::Kind::symbol, rest.substr(0, 2)};
  }
  if (std::string_view("+-*/^<>!?:(),;=").find(rest[0]) != std::string_view::npos) {
    return {Token::Kind::symbol, rest.substr(0, 1)};
  }
  if (static_cast<unsigned char>(rest[0]) > 127) text.fail(rest, "this character is not ASCII");
  text.fail(rest, "unexpected character " + quote(rest.substr(0, 1)));
}

}  // namespace

std::vector<Token> tokenize(const Text& text) {
  std::string_view rest = text.characters;
  if (rest.size() > max_length) {
    text.fail(rest.substr(max_length), fmt::format("the formula is longer than {} characters", max_length));
  }
  std::vector<Token> tokens;
  while (true) {
    rest.remove_prefix(std::min(rest.size(), rest.find_first_not_of(" \t\r\n")));
    if (rest.empty()) break;
    tokens.push_back(first_token(text, rest));
    rest.remove_prefix(tokens.back().spelling.size());
  }
  tokens.push_back({Token::Kind::end, rest});
  return tokens;
}

}  // namespace forcelink::formula
