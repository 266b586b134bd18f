#include <array>

#include "engine/cel/program.h"

namespace rota::cel {
namespace {

struct Scope {
  Value variable;
  const Scope* outer = nullptr;
};

class Evaluator {
 public:
  explicit Evaluator(Run& run) : run_(run) {}

  Value evaluate(const Term& term, const Scope& scope) {
    run_.spend(1);
    switch (term.kind) {
      case Term::Kind::Constant:
        return term.constant;
      case Term::Kind::Variable:
        return variable(term, scope);
      case Term::Kind::Call:
        return call(term, scope);
      case Term::Kind::MakeList:
        return make_list(term, scope);
      case Term::Kind::Or:
      case Term::Kind::And:
        return decide(term.kind == Term::Kind::Or, term.operands,
                      [&](const Term& each) { return evaluate(each, scope); });
      case Term::Kind::Choice:
        return choose(term, scope);
      case Term::Kind::OrValue:
        return or_value(term, scope);
      case Term::Kind::Bind:
        return evaluate(term.operands[1], {evaluate(term.operands[0], scope), &scope});
      case Term::Kind::Exists:
      case Term::Kind::All:
        break;
    }
    return quantify(term, scope);
  }

 private:
  static Value variable(const Term& term, const Scope& scope) {
    const Scope* declaring = &scope;
    for (std::size_t step = 0; step < term.distance; ++step) declaring = declaring->outer;
    return declaring->variable;
  }

  Value call(const Term& term, const Scope& scope) {
    std::array<Value, kMostOperands> operands;
    for (std::size_t place = 0; place < term.operands.size(); ++place) {
      operands[place] = evaluate(term.operands[place], scope);
      if (operands[place].as<Error>() != nullptr) return operands[place];
    }
    return term.function->call({operands.data(), term.operands.size()}, run_);
  }

  Value make_list(const Term& term, const Scope& scope) {
    std::vector<Value> items;
    for (const Term& operand : term.operands) {
      if (items.emplace_back(evaluate(operand, scope)).as<Error>() != nullptr) return items.back();
    }
    return run_.list(std::move(items));
  }

  // One part that is `deciding` settles it, whatever errors the others have. Otherwise the first error counts.
  template <class Part, class ValueOf>
  Value decide(bool deciding, const std::vector<Part>& parts, const ValueOf& value_of) {
    Value result{!deciding};
    for (const Part& part : parts) {
      const Value value = value_of(part);
      const bool* truth = value.as<bool>();
      if (truth != nullptr && *truth == deciding) return value;
      if (truth == nullptr && result.as<Error>() == nullptr) result = run_.mismatch(value, "bool");
    }
    return result;
  }

  Value choose(const Term& term, const Scope& scope) {
    const Value condition = evaluate(term.operands[0], scope);
    const bool* truth = condition.as<bool>();
    return truth != nullptr ? evaluate(term.operands[*truth ? 1 : 2], scope) : run_.mismatch(condition, "bool");
  }

  Value or_value(const Term& term, const Scope& scope) {
    const Value receiver = evaluate(term.operands[0], scope);
    const auto* optional = receiver.as<Optional>();
    if (optional == nullptr) return run_.mismatch(receiver, "optional");
    return optional->value != nullptr ? *optional->value : evaluate(term.operands[1], scope);
  }

  Value quantify(const Term& term, const Scope& scope) {
    const Value range = evaluate(term.operands[0], scope);
    const std::vector<Value>* items = items_of(range, run_);
    if (items == nullptr) return run_.mismatch(range, "list or map");
    return decide(term.kind == Term::Kind::Exists, *items,
                  [&](const Value& item) { return evaluate(term.operands[1], {item, &scope}); });
  }

  Run& run_;
};

}  // namespace

Value evaluate_term(const Term& term, const Device* device, Run& run) {
  return Evaluator(run).evaluate(term, {.variable = {device}});
}

}  // namespace rota::cel
