#include "engine/cel/selector.h"

#include <fmt/core.h>

#include "engine/cel/lexer.h"
#include "engine/cel/program.h"

namespace rota::cel {
namespace {

std::string too_many_steps() { return fmt::format("it takes more than {} steps", kMostSteps); }

}  // namespace

Selector::Selector(std::string_view expression) {
  try {
    program_ = std::make_shared<const Program>(parse_program(expression));
  } catch (const Refusal& refusal) {
    refusal_ = refusal.what();
  } catch (const OutOfSteps&) {
    refusal_ = too_many_steps();
  }
}

Verdict Selector::evaluate(const Device& device) const {
  if (!program_) return {.error = refusal_};
  try {
    Run run;
    const Value value = evaluate_term(program_->root, &device, run);
    if (const bool* truth = value.as<bool>()) return {.matches = *truth};
    return {.error = std::string(run.mismatch(value, "bool").as<Error>()->message)};
  } catch (const OutOfSteps&) {
    return {.error = too_many_steps()};
  }
}

}  // namespace rota::cel
