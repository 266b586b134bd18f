#include "engine/cel/functions.h"

#include <fmt/core.h>
#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>

#include "engine/cel/lexer.h"

namespace rota::cel {
namespace {

using Result = std::optional<Value>;
using Text = std::string_view;
using Integer = std::int64_t;

template <class T>
bool are_all(Operands operands) {
  return std::ranges::all_of(operands, [](const Value& each) { return each.as<T>() != nullptr; });
}

Integer sign_of(std::strong_ordering order) { return std::is_lt(order) ? -1 : std::is_gt(order) ? 1 : 0; }

template <class T>
Integer order_as(Operands in) {
  if constexpr (std::is_pointer_v<T>) {
    return sign_of(**in[0].as<T>() <=> **in[1].as<T>());
  } else {
    return sign_of(*in[0].as<T>() <=> *in[1].as<T>());
  }
}

template <bool kWanted>
Result equality(Operands in, Run& run) {
  return Value{are_equal(in[0], in[1], run) == kWanted};
}

template <class Holds>
Result relation(Operands in, Run& /*run*/) {
  if (are_all<Integer>(in)) return Value{Holds()(order_as<Integer>(in), 0)};
  if (are_all<Text>(in)) return Value{Holds()(order_as<Text>(in), 0)};
  if (are_all<bool>(in)) return Value{Holds()(order_as<bool>(in), 0)};
  return std::nullopt;
}

Result membership(Operands in, Run& run) {
  const std::vector<Value>* items = items_of(in[1], run);
  if (items == nullptr) return std::nullopt;
  return Value{std::ranges::any_of(*items, [&](const Value& each) { return are_equal(in[0], each, run); })};
}

Result logical_not(Operands in, Run& /*run*/) {
  return are_all<bool>(in) ? Result(Value{!*in[0].as<bool>()}) : std::nullopt;
}

// With one operand, the left one is zero.
template <char kOperator>
Result arithmetic(Operands in, Run& /*run*/) {
  if (!are_all<Integer>(in)) return std::nullopt;
  const __int128 left = in.size() == 1 ? 0 : *in[0].as<Integer>();
  const __int128 right = *in.back().as<Integer>();
  constexpr bool kDivides = kOperator == '/' || kOperator == '%';
  if (kDivides && right == 0) return Value{Error{"division by zero"}};
  const __int128 exact = kDivides           ? left / right
                         : kOperator == '*' ? left * right
                         : kOperator == '+' ? left + right
                                            : left - right;
  if (exact != static_cast<Integer>(exact)) return Value{Error{"integer overflow"}};
  return Value{static_cast<Integer>(kOperator == '%' ? left % right : exact)};
}

Result sum(Operands in, Run& run) {
  if (are_all<Text>(in)) return run.string(std::string(*in[0].as<Text>()).append(*in[1].as<Text>()));
  if (!are_all<List>(in)) return arithmetic<'+'>(in, run);
  std::vector<Value> items = *in[0].as<List>()->items;
  items.insert(items.end(), in[1].as<List>()->items->begin(), in[1].as<List>()->items->end());
  run.spend(items.size());
  return run.list(std::move(items));
}

enum class IfAbsent { Fail, GiveNone, GiveFalse };

// `a[k]` and `a.k`; `a[?k]` and `a.?k`; `has(a.k)`. What is looked up in an optional is optional too.
template <IfAbsent kIfAbsent>
Result lookup(Operands in, Run& run) {
  const auto* optional = in[0].as<Optional>();
  const Value* container = optional != nullptr ? optional->value : in.data();
  const auto* name = in[1].as<Text>();
  const auto* place = in[1].as<Integer>();
  Result found;
  if (container == nullptr) {
    found = std::nullopt;
  } else if (const auto* map = container->as<Map>(); map != nullptr && name != nullptr) {
    found = find_in(*map, *name, run);
  } else if (const auto* device = container->as<const Device*>(); device != nullptr && name != nullptr) {
    found = field_of(**device, *name);
  } else if (const auto* list = container->as<List>(); list != nullptr && place != nullptr) {
    if (*place >= 0 && *place < std::ssize(*list->items)) found = (*list->items)[*place];
  } else {
    return std::nullopt;
  }
  if (kIfAbsent == IfAbsent::GiveFalse) return Value{found.has_value()};
  if (found && found->as<Error>() != nullptr) return found;
  if (kIfAbsent == IfAbsent::GiveNone || optional != nullptr) {
    return Value{Optional{found ? run.keep<Value>(*found) : nullptr}};
  }
  if (found) return found;
  return run.error(name != nullptr ? "no such key: " + shown(*name) : fmt::format("no such index: {}", *place));
}

Result size(Operands in, Run& run) {
  if (const auto* text = in[0].as<Text>()) {
    return Value{Integer{std::ranges::count_if(*text, [](char each) { return (each & 0xC0) != 0x80; })}};
  }
  const std::vector<Value>* items = items_of(in[0], run);
  return items != nullptr ? Result(Value{Integer{std::ssize(*items)}}) : std::nullopt;
}

bool starts_with(Text text, Text part) { return text.starts_with(part); }
bool ends_with(Text text, Text part) { return text.ends_with(part); }
// Unlike find(), it takes linear time.
bool contains(Text text, Text part) { return memmem(text.data(), text.size(), part.data(), part.size()) != nullptr; }

template <bool (*kHolds)(Text, Text)>
Result text_test(Operands in, Run& /*run*/) {
  return are_all<Text>(in) ? Result(Value{kHolds(*in[0].as<Text>(), *in[1].as<Text>())}) : std::nullopt;
}

template <char kFrom, char kTo>
Result change_case(Operands in, Run& run) {
  if (!are_all<Text>(in)) return std::nullopt;
  std::string text(*in[0].as<Text>());
  for (char& each : text) {
    if (each >= kFrom && each <= kFrom + ('z' - 'a')) each = static_cast<char>(each - kFrom + kTo);
  }
  return run.string(std::move(text));
}

// An operator of its own, so that a constant pattern is compiled only once.
Result compile_pattern(Operands in, Run& run) {
  if (!are_all<Text>(in)) return std::nullopt;
  RE2::Options options(RE2::Quiet);
  options.set_max_mem(1 << 20);
  const RE2* pattern = run.keep<RE2>(*in[0].as<Text>(), options);
  run.spend(pattern->ok() ? 20 + pattern->ProgramSize() : kMostSteps / 4);
  if (pattern->ok()) return Value{pattern};
  return run.error(fmt::format("the pattern {} is not valid: {}", shown(pattern->pattern()), shown(pattern->error())));
}

Result matches(Operands in, Run& run) {
  const auto* text = in[0].as<Text>();
  if (text == nullptr) return std::nullopt;
  const RE2& pattern = **in[1].as<const RE2*>();
  run.spend(text->size() * pattern.ProgramSize() / 64);
  return Value{RE2::PartialMatch(*text, pattern)};
}

template <class T>
Result parse_as(Operands in, Run& run) {
  if (!are_all<Text>(in)) return std::nullopt;
  if (std::optional<T> parsed = T::parse(*in[0].as<Text>())) return Value{run.keep<T>(std::move(*parsed))};
  const Value sample{static_cast<const T*>(nullptr)};
  return run.error(fmt::format("{} is no {}", shown(*in[0].as<Text>()), sample.type_name()));
}

Result compare_to(Operands in, Run& /*run*/) {
  if (are_all<const Quantity*>(in)) return Value{order_as<const Quantity*>(in)};
  if (are_all<const Semver*>(in)) return Value{order_as<const Semver*>(in)};
  return std::nullopt;
}

template <Integer kWanted>
Result compares_as(Operands in, Run& run) {
  const Result order = compare_to(in, run);
  return order ? Result(Value{*order->as<Integer>() == kWanted}) : std::nullopt;
}

template <std::uint64_t Semver::* kPart>
Result version_part(Operands in, Run& /*run*/) {
  const auto* version = in[0].as<const Semver*>();
  return version != nullptr ? Result(Value{static_cast<Integer>((*version)->*kPart)}) : std::nullopt;
}

constexpr auto kFunctions = std::to_array<Function>({
    {"==", Function::Operator, 2, equality<true>},
    {"!=", Function::Operator, 2, equality<false>},
    {"<", Function::Operator, 2, relation<std::less<>>},
    {"<=", Function::Operator, 2, relation<std::less_equal<>>},
    {">", Function::Operator, 2, relation<std::greater<>>},
    {">=", Function::Operator, 2, relation<std::greater_equal<>>},
    {"in", Function::Operator, 2, membership},
    {"!", Function::Operator, 1, logical_not},
    {"+", Function::Operator, 2, sum},
    {"-", Function::Operator, 1, arithmetic<'-'>},
    {"-", Function::Operator, 2, arithmetic<'-'>},
    {"*", Function::Operator, 2, arithmetic<'*'>},
    {"/", Function::Operator, 2, arithmetic<'/'>},
    {"%", Function::Operator, 2, arithmetic<'%'>},
    {".", Function::Operator, 2, lookup<IfAbsent::Fail>},
    {"[]", Function::Operator, 2, lookup<IfAbsent::Fail>},
    {".?", Function::Operator, 2, lookup<IfAbsent::GiveNone>},
    {"has", Function::Operator, 2, lookup<IfAbsent::GiveFalse>},
    {"matches", Function::Operator, 1, compile_pattern},
    {"matches", Function::Global | Function::Method, 2, matches},
    {"size", Function::Global | Function::Method, 1, size},
    {"startsWith", Function::Method, 2, text_test<starts_with>},
    {"endsWith", Function::Method, 2, text_test<ends_with>},
    {"contains", Function::Method, 2, text_test<contains>},
    {"lowerAscii", Function::Method, 1, change_case<'A', 'a'>},
    {"upperAscii", Function::Method, 1, change_case<'a', 'A'>},
    {"quantity", Function::Global, 1, parse_as<Quantity>},
    {"semver", Function::Global, 1, parse_as<Semver>},
    {"compareTo", Function::Method, 2, compare_to},
    {"isGreaterThan", Function::Method, 2, compares_as<1>},
    {"isLessThan", Function::Method, 2, compares_as<-1>},
    {"major", Function::Method, 1, version_part<&Semver::major>},
    {"minor", Function::Method, 1, version_part<&Semver::minor>},
    {"patch", Function::Method, 1, version_part<&Semver::patch>},
});

}  // namespace

Value Function::call(Operands operands, Run& run) const {
  for (const Value& operand : operands) {
    if (const auto* text = operand.as<Text>()) run.spend_on_bytes(text->size());
  }
  if (const Result result = apply(operands, run)) return *result;
  std::string types(operands.front().type_name());
  if (operands.size() > 1) types.append(" and ").append(operands.back().type_name());
  return run.error(fmt::format("'{}' does not take {}", name, types));
}

const Function* find_function(std::string_view name, Function::Form form, std::size_t arity) {
  const auto* found = std::ranges::find_if(kFunctions, [&](const Function& each) {
    return each.name == name && (each.forms & form) != 0 && each.arity == arity;
  });
  return found != kFunctions.end() ? found : nullptr;
}

}  // namespace rota::cel
