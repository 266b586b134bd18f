#include "engine/cel/lexer.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cstdint>

namespace rota::cel {
namespace {

bool is_decimal(char each) { return each >= '0' && each <= '9'; }

bool is_in_word(char each) {
  return is_decimal(each) || (each >= 'a' && each <= 'z') || (each >= 'A' && each <= 'Z') || each == '_';
}

bool starts_with_quote(std::string_view text) { return text.starts_with('"') || text.starts_with('\''); }

std::string take(std::string_view& text, std::size_t count) {
  std::string taken(text.substr(0, count));
  text.remove_prefix(taken.size());
  return taken;
}

void skip_blanks(std::string_view& text) {
  while (true) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n\f"), text.size()));
    if (!text.starts_with("//")) return;
    text.remove_prefix(std::min(text.find('\n'), text.size()));
  }
}

std::string as_utf8(std::uint32_t code) {
  if (code < 0x80) return {static_cast<char>(code)};
  const int trailing = code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  std::string bytes{static_cast<char>((0xFF80U >> trailing) | (code >> (6 * trailing)))};
  for (int place = trailing - 1; place >= 0; --place) bytes += static_cast<char>(0x80 | ((code >> (6 * place)) & 0x3F));
  return bytes;
}

// The text starts with the backslash, and has a character after it.
std::string take_escape(std::string_view& text) {
  const char letter = text[1];
  if (const std::size_t place = std::string_view("abfnrtv\\?\"'`").find(letter); place != std::string_view::npos) {
    text.remove_prefix(2);
    return {"\a\b\f\n\r\t\v\\?\"'`"[place]};
  }
  const bool is_octal = letter >= '0' && letter <= '3';
  const std::size_t length = letter == 'U'                                ? 10
                             : letter == 'u'                              ? 6
                             : is_octal || letter == 'x' || letter == 'X' ? 4
                                                                          : 2;
  const std::string escape = take(text, length);
  const char* const last = escape.data() + escape.size();
  std::uint32_t code = 0;
  const auto [end, error] = std::from_chars(escape.data() + (is_octal ? 1 : 2), last, code, is_octal ? 8 : 16);
  if (error != std::errc() || end != last || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
    throw Refusal(fmt::format("the escape {} is not valid", shown(escape)));
  }
  return as_utf8(code);
}

Token take_string(std::string_view& text, bool is_raw) {
  const std::string quote = take(text, text.starts_with(std::string(3, text.front())) ? 3 : 1);
  Token token{.kind = Token::Kind::String};
  while (!text.starts_with(quote)) {
    const bool ends_line = text.starts_with('\n') || text.starts_with('\r');
    if (text.size() < 2 || (ends_line && quote.size() == 1)) throw Refusal("a string is not closed");
    token.text += text.front() == '\\' && !is_raw ? take_escape(text) : take(text, 1);
  }
  text.remove_prefix(quote.size());
  return token;
}

Token take_word(std::string_view& text) {
  std::string word = take(text, std::ranges::find_if_not(text, is_in_word) - text.begin());
  if (is_decimal(word.front())) {
    if (word.back() == 'u' || word.back() == 'U') refuse_unsupported("the unsigned integer " + shown(word));
    if (!word.starts_with("0x") && word.find_first_of("eE") != std::string::npos) refuse_unsupported("a double");
    return {Token::Kind::Integer, std::move(word)};
  }
  if (starts_with_quote(text)) {
    if (word == "r" || word == "R") return take_string(text, true);
    if (word.front() == 'b' || word.front() == 'B') refuse_unsupported("a bytes literal");
  }
  const Token::Kind kind = word == "in" ? Token::Kind::Symbol : Token::Kind::Name;
  return {kind, std::move(word)};
}

Token take_token(std::string_view& text) {
  if (starts_with_quote(text)) return take_string(text, false);
  if (is_in_word(text.front())) return take_word(text);
  if (text.front() == '.' && text.size() > 1 && is_decimal(text[1])) refuse_unsupported("a double");
  if (text.front() == '{') refuse_unsupported("a map literal");
  for (const std::string_view pair : {"==", "!=", "<=", ">=", "&&", "||"}) {
    if (text.starts_with(pair)) return {Token::Kind::Symbol, take(text, 2)};
  }
  if (std::string_view("()[].,?:!<>+-*/%").find(text.front()) == std::string_view::npos) {
    throw Refusal(fmt::format("{} is not expected", shown(text)));
  }
  return {Token::Kind::Symbol, take(text, 1)};
}

}  // namespace

void refuse_unsupported(std::string_view what) { throw Refusal(fmt::format("{} is not supported", what)); }

std::string shown(std::string_view text) {
  constexpr std::size_t kMostShown = 100;
  std::string quoted = "'";
  for (const char each : text.substr(0, kMostShown)) {
    quoted +=
        each >= ' ' && each <= '~' ? std::string{each} : fmt::format("\\x{:02x}", static_cast<std::uint8_t>(each));
  }
  return quoted + (text.size() > kMostShown ? "...'" : "'");
}

std::vector<Token> read_tokens(std::string_view expression) {
  std::vector<Token> tokens;
  for (skip_blanks(expression); !expression.empty(); skip_blanks(expression)) tokens.push_back(take_token(expression));
  tokens.emplace_back();
  return tokens;
}

}  // namespace rota::cel
