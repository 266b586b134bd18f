#include <fmt/core.h>

#include <algorithm>
#include <charconv>

#include "engine/cel/lexer.h"
#include "engine/cel/program.h"

namespace rota::cel {
namespace {

template <class... Terms>
std::vector<Term> terms(Terms... given) {
  std::vector<Term> all;
  (all.push_back(std::move(given)), ...);
  return all;
}

void check_nesting(int depth) {
  if (depth > kMostNesting) throw Refusal(fmt::format("it is nested more than {} deep", kMostNesting));
}

// Recursive descent, with a method for each level of precedence.
class Parser {
 public:
  Parser(std::string_view expression, Run& constants) : tokens_(read_tokens(expression)), constants_(constants) {}

  Term whole() {
    Term term = expression();
    if (next().kind != Token::Kind::End) refuse_next();
    return term;
  }

 private:
  const Token& next() const { return tokens_[place_]; }

  [[noreturn]] void refuse_next() const {
    throw Refusal(next().kind == Token::Kind::End ? "it ends too early" : shown(next().text) + " is not expected");
  }

  bool accept(std::string_view symbol) {
    const bool is_next = next().kind == Token::Kind::Symbol && next().text == symbol;
    if (is_next) ++place_;
    return is_next;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) refuse_next();
  }

  const std::string& expect_name() {
    if (next().kind != Token::Kind::Name) refuse_next();
    return tokens_[place_++].text;
  }

  // What has only constant operands is worked out now.
  Term combine(Term::Kind kind, std::vector<Term> operands, const Function* function = nullptr) {
    Term term{.kind = kind, .operands = std::move(operands), .function = function};
    for (const Term& operand : term.operands) term.height = std::max(term.height, operand.height + 1);
    check_nesting(term.height);
    if (std::ranges::all_of(term.operands, [](const Term& each) { return each.kind == Term::Kind::Constant; })) {
      return {.constant = evaluate_term(term, nullptr, constants_), .height = term.height};
    }
    return term;
  }

  Term call(std::string_view name, Function::Form form, std::vector<Term> operands) {
    const Function* function = find_function(name, form, operands.size());
    if (function == nullptr) {
      const std::size_t count = operands.size() - (form == Function::Method ? 1 : 0);
      refuse_unsupported(fmt::format("the function {} with {} argument{}", shown(name), count, count == 1 ? "" : "s"));
    }
    if (name == "matches" && form != Function::Operator) {
      operands[1] = call(name, Function::Operator, terms(std::move(operands[1])));
    }
    return combine(Term::Kind::Call, std::move(operands), function);
  }

  Term expression() {
    check_nesting(++depth_);
    Term term = junction(Term::Kind::Or);
    if (accept("?")) {
      Term if_true = junction(Term::Kind::Or);
      expect(":");
      term = combine(Term::Kind::Choice, terms(std::move(term), std::move(if_true), expression()));
    }
    --depth_;
    return term;
  }

  // However long, a chain of `||` or of `&&` is one level.
  Term junction(Term::Kind kind) {
    const bool is_or = kind == Term::Kind::Or;
    std::vector<Term> parts;
    do {
      parts.push_back(is_or ? junction(Term::Kind::And) : binary(0));
    } while (accept(is_or ? "||" : "&&"));
    return parts.size() == 1 ? std::move(parts.front()) : combine(kind, std::move(parts));
  }

  Term binary(std::size_t level) {
    static const std::vector<std::vector<std::string_view>> kLevels = {
        {"==", "!=", "<", "<=", ">", ">=", "in"}, {"+", "-"}, {"*", "/", "%"}};
    if (level == kLevels.size()) return unary();
    Term term = binary(level + 1);
    while (true) {
      const auto symbol = std::ranges::find_if(kLevels[level], [&](std::string_view each) { return accept(each); });
      if (symbol == kLevels[level].end()) return term;
      term = call(*symbol, Function::Operator, terms(std::move(term), binary(level + 1)));
    }
  }

  Term unary() {
    const bool is_not = accept("!");
    if (!is_not && !accept("-")) return members(primary());
    // The least integer has no positive counterpart.
    if (!is_not && next().kind == Token::Kind::Integer) return members(integer("-"));
    check_nesting(++depth_);
    Term operand = unary();
    --depth_;
    return call(is_not ? "!" : "-", Function::Operator, terms(std::move(operand)));
  }

  Term members(Term term) {
    while (true) {
      if (accept("[")) {
        const std::string_view lookup = accept("?") ? ".?" : "[]";
        term = call(lookup, Function::Operator, terms(std::move(term), expression()));
        expect("]");
      } else if (accept(".")) {
        const bool is_optional = accept("?");
        const std::string& name = expect_name();
        term = !is_optional && accept("(") ? method(std::move(term), name) : field(std::move(term), name, is_optional);
      } else {
        return term;
      }
    }
  }

  Term field(Term owner, const std::string& name, bool is_optional) {
    const bool is_device = owner.kind == Term::Kind::Variable && owner.distance == variables_.size() - 1;
    if (is_device && !field_of({}, name)) refuse_unsupported("the field " + shown("device." + name));
    return call(is_optional ? ".?" : ".", Function::Operator,
                terms(std::move(owner), Term{.constant = constants_.string(name)}));
  }

  Term method(Term receiver, const std::string& name) {
    if (name == "exists" || name == "all") {
      const std::string& variable = expect_name();
      expect(",");
      if (next().kind == Token::Kind::Name && tokens_[place_ + 1].text == ",") {
        refuse_unsupported(fmt::format("the function {} with two variables", shown(name)));
      }
      return combine(name == "all" ? Term::Kind::All : Term::Kind::Exists, terms(std::move(receiver), body(variable)));
    }
    if (name == "orValue") return combine(Term::Kind::OrValue, terms(std::move(receiver), last_argument()));
    return function(name, Function::Method, terms(std::move(receiver)));
  }

  // Its name is checked before its arguments, which in an unknown macro may declare variables.
  Term function(const std::string& name, Function::Form form, std::vector<Term> operands) {
    if (find_function(name, form, 1) == nullptr && find_function(name, form, 2) == nullptr) {
      refuse_unsupported("the function " + shown(name));
    }
    return call(name, form, sequence(std::move(operands), ")"));
  }

  std::vector<Term> sequence(std::vector<Term> items, std::string_view closing) {
    while (!accept(closing)) {
      items.push_back(expression());
      if (accept(closing)) break;
      expect(",");
    }
    return items;
  }

  Term last_argument() {
    Term term = expression();
    expect(")");
    return term;
  }

  Term body(std::string_view variable) {
    variables_.push_back(variable);
    Term term = last_argument();
    variables_.pop_back();
    return term;
  }

  Term primary() {
    if (accept("(")) return last_argument();
    if (accept("[")) return combine(Term::Kind::MakeList, sequence({}, "]"));
    if (next().kind == Token::Kind::Integer) return integer("");
    if (next().kind == Token::Kind::String) return {.constant = constants_.string(tokens_[place_++].text)};
    const std::string& name = expect_name();
    if (name == "true" || name == "false") return {.constant = {name == "true"}};
    if (accept("(")) return name == "has" ? presence() : function(name, Function::Global, {});
    const auto declared = std::find(variables_.rbegin(), variables_.rend(), name);
    if (declared != variables_.rend()) {
      return {.kind = Term::Kind::Variable, .distance = static_cast<std::size_t>(declared - variables_.rbegin())};
    }
    const std::string qualified = accept(".") ? name + "." + expect_name() : name;
    if (qualified != "cel.bind") refuse_unsupported("the name " + shown(qualified));
    return binding();
  }

  Term binding() {
    expect("(");
    const std::string& variable = expect_name();
    expect(",");
    Term value = expression();
    expect(",");
    return combine(Term::Kind::Bind, terms(std::move(value), body(variable)));
  }

  Term presence() {
    Term selection = last_argument();
    if (selection.function != find_function(".", Function::Operator, 2)) throw Refusal("has() needs a field");
    return call("has", Function::Operator, std::move(selection.operands));
  }

  Term integer(std::string_view sign) {
    const std::string& word = tokens_[place_++].text;
    const bool is_hexadecimal = word.starts_with("0x");
    const std::string digits = std::string(sign) + word.substr(is_hexadecimal ? 2 : 0);
    const char* const last = digits.data() + digits.size();
    std::int64_t value = 0;
    const auto [end, error] = std::from_chars(digits.data(), last, value, is_hexadecimal ? 16 : 10);
    if (error != std::errc() || end != last) throw Refusal(shown(word) + " is no integer of 64 bits");
    return {.constant = {value}};
  }

  std::vector<Token> tokens_;
  std::size_t place_ = 0;
  int depth_ = 0;
  std::vector<std::string_view> variables_ = {"device"};
  Run& constants_;
};

}  // namespace

Program parse_program(std::string_view expression) {
  if (expression.size() > kMostLength) throw Refusal(fmt::format("it is longer than {} bytes", kMostLength));
  Program program;
  program.root = Parser(expression, program.constants).whole();
  return program;
}

}  // namespace rota::cel
