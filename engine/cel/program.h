#pragma once

#include <cstddef>
#include <string_view>
#include <vector>

#include "engine/cel/functions.h"
#include "engine/cel/value.h"

namespace rota::cel {

struct Term {
  enum class Kind {
    Constant,
    Variable,
    Call,
    MakeList,
    Or,
    And,
    Choice,   // The condition, and the two branches.
    OrValue,  // The optional, and what stands in for none.
    Bind,     // The new variable's value, and the body.
    Exists,   // What the new variable ranges over, and the test.
    All,
  };

  Kind kind = Kind::Constant;
  std::vector<Term> operands;
  Value constant;
  std::size_t distance = 0;  // Of a variable: how many were declared after it.
  const Function* function = nullptr;
  int height = 1;
};

struct Program {
  Run constants;
  Term root;
};

// Throws Refusal, or OutOfSteps if its constants take too many.
Program parse_program(std::string_view expression);

// The device is the one variable that is declared from the start. Throws OutOfSteps.
Value evaluate_term(const Term& term, const Device* device, Run& run);

}  // namespace rota::cel
