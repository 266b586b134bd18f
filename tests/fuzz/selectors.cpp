#include <fmt/core.h>

#include <algorithm>

#include "engine/cel/selector.h"
#include "tests/fuzz/targets.h"

namespace rota::fuzz {
namespace {

const cel::Device& sample_device() {
  static const cel::Device kDevice{.driver = "d",
                                   .attributes = {{"name", "NVIDIA H100"},
                                                  {"index", 6},
                                                  {"version", cel::Semver::parse("1.2.3-rc.1").value()},
                                                  {"cores", cel::Unreadable{}},
                                                  {"net/rdma", true}},
                                   .capacity = {{"memory", cel::Quantity::parse("80Gi").value()}}};
  return kDevice;
}

bool check_selector(std::string_view text) {
  const cel::Selector selector(text);
  const cel::Verdict verdict = selector.evaluate(sample_device());
  require(!verdict.matches || verdict.error.empty(), "an error is no match");
  require(std::ranges::all_of(verdict.error, [](char each) { return each >= ' ' && each <= '~'; }),
          "a message is one plain line");
  if (!selector.refusal().empty()) return false;

  // What is wrapped around the text can take it past a limit.
  const auto gives = [&](std::string_view before, std::string_view after, bool matches, std::string_view error) {
    const cel::Selector wrapped(fmt::format("{}({}\n){}", before, text, after));
    const cel::Verdict other = wrapped.evaluate(sample_device());
    if (!wrapped.refusal().empty() || other.error.starts_with("it takes more than")) return true;
    return other.matches == matches && other.error == error;
  };
  require(gives("", " || true", true, ""), "true decides `||`");
  require(gives("", " && false", false, ""), "false decides `&&`");
  require(gives("", " ? false : true", !verdict.matches && verdict.error.empty(), verdict.error),
          "a condition is the selector's verdict");
  require(gives("cel.bind(v, ", ", v)", verdict.matches, verdict.error), "a variable stands for its value");
  return true;
}

Seeds selector_seeds() {
  return {"device.driver == \"d\" && device.attributes['d'].index * 2 - 0x1 > 10 % 3  // A comment.",
          "device.attributes.d.name.lowerAscii().matches(r'h[12]00\\b') || size('''\\u00e9''' + 'a') in [1, 2]",
          "has(device.attributes['net'].rdma) ? device.attributes.d.?cores[?0].orValue(true) : !false",
          "device.capacity['d'].memory.compareTo(quantity('1.5e3')) >= -1 && !device.allowMultipleAllocations",
          "cel.bind(v, device.attributes['d'].version, v.isLessThan(semver('1.2.3+b')) && v.minor() != 0)",
          "device.attributes.all(x, ['n', 'd'].exists(y, x.startsWith(y) || x.upperAscii().contains(y)))"};
}

}  // namespace

std::vector<Target> selector_targets() { return {{"selector", check_selector, selector_seeds}}; }

}  // namespace rota::fuzz
