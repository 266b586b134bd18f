#include "engine/cel/selector.h"

#include <gtest/gtest.h>

namespace rota::cel {
namespace {

using Texts = std::vector<std::string>;
using Messages = std::vector<std::pair<std::string, std::string>>;

Device sample_gpu() {
  return {.driver = "gpu.nvidia.com",
          .attributes = {{"productName", "NVIDIA A100-SXM4-80GB"},
                         {"type", "gpu"},
                         {"gpu.nvidia.com/index", 6},
                         {"driverVersion", Semver::parse("550.10.3").value()},
                         {"cores", Unreadable{}},
                         {"resource.kubernetes.io/pcieRoot", "pci0000:00"},
                         {"dra.net/rdma", true}},
          .capacity = {{"memory", Quantity::parse("80Gi").value()}}};
}

// "true", "false" or the error. `gpu` stands for the driver's attributes.
std::string outcome(const std::string& expression) {
  const Selector selector("cel.bind(gpu, device.attributes['gpu.nvidia.com'], " + expression + "\n)");
  if (!selector.refusal().empty()) return "refused: " + selector.refusal();
  const Verdict verdict = selector.evaluate(sample_gpu());
  EXPECT_FALSE(verdict.matches && !verdict.error.empty());
  return !verdict.error.empty() ? verdict.error : verdict.matches ? "true" : "false";
}

void expect_true(const Texts& expressions) {
  for (const std::string& expression : expressions) {
    EXPECT_EQ(outcome(expression), "true") << expression;
    EXPECT_EQ(outcome("!(" + expression + "\n)"), "false") << expression;
  }
}

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (int round = 0; round < count; ++round) all += text;
  return all;
}

TEST(CelSelector, ReadsTheDevice) {
  expect_true({
      "device.driver == 'gpu.nvidia.com' && device.attributes['gpu.nvidia.com'].type == 'gpu'",
      R"(device.attributes["gpu.nvidia.com"]["index"] == 6)",
      "device.attributes[device.driver].productName.lowerAscii().matches('^.*a100.*$')",
      "device.attributes['resource.kubernetes.io'].pcieRoot in ['pci0000:00', 'pci0000:80']",
      R"(has(device.attributes["dra.net"].rdma) && device.attributes["dra.net"].rdma)",
      "!device.allowMultipleAllocations && has(device.driver)",
      "!has(gpu.rdma) && !has(gpu.Name) && !('dra.net/rdma' in gpu) && !has(gpu.memory) && has(gpu.cores)",
      "'memory' in device.capacity['gpu.nvidia.com'] && 'dra.net' in device.attributes",
      "!('other' in device.attributes) && size(device.attributes['other']) == 0 && !has(device.capacity['other'].x)",
      "size(device.attributes) == 3 && gpu.size() == 5",
      "device.attributes['dra.net'] == device.attributes['dra.net'] && device.attributes['dra.net'] != gpu",
  });
}

TEST(CelSelector, ReadsLiterals) {
  expect_true({
      R"('it\'s' == "it's" && '\x41\101\u0041\U00000041' == 'AAAA' && '\\' == r'\' && '' == "")",
      R"('\xe9\u20ac\U0001F600' == 'é€😀' && size('é€😀') == 3)",
      "'''a\n'b''' == \"a\\n'b\"",
      "0x1e == 30 && 010 == 10 && -0x10 == -16 && -9223372036854775808 < 9223372036854775807",
      "[1, 2,] == [1, 2] && [] != [1] && [[gpu.index]][0][0] == 6",
      "// First.\r\n'//' == '/' + '/' // Last.",
  });
}

TEST(CelSelector, FollowsThePrecedenceOfOperators) {
  expect_true({
      "gpu.index * 2 - 1 == 11 && 1 + 2 * 3 == 7 && 10 - 3 - 2 == 5 && 1 - -1 == 2 && --gpu.index == 6",
      "-7 / 2 == -3 && -7 % 2 == -1 && 12 / 2 / 3 == 2",
      "true || false && false",
      "(false ? 1 : false ? 2 : 3) == 3",
      "1 < 2 == true && !!true && 1 + 1 in [2]",
      "6 <= gpu.index && 6 >= gpu.index && !(6 < gpu.index) && !(6 > gpu.index) && 'B' < 'a' && false < true",
      "[1] + [gpu.index] == [1, 6]",
  });
}

TEST(CelSelector, TakesValuesOfDifferentTypesAsUnequal) {
  expect_true({"gpu.index != '6'", "!(gpu.type == true)", "!(gpu.index in ['6'])", "gpu.driverVersion != '550.10.3'",
               "!(6 in gpu)"});
}

TEST(CelSelector, HasTheFunctionsOfStrings) {
  expect_true({
      "gpu.productName.matches('A[0-9]+') && !gpu.productName.matches('^A100') && matches(gpu.type, '(?i)GPU')",
      "['^x', 'GB$'].exists(pattern, gpu.productName.matches(pattern))",
      "gpu.productName.startsWith('NV') && gpu.productName.endsWith('GB') && gpu.productName.contains('SXM')",
      "!gpu.type.startsWith('u') && !gpu.type.endsWith('g') && !gpu.type.contains('x') && ''.contains('')",
      "'@AZ[`az{É'.lowerAscii() == '@az[`az{É' && '@AZ[`az{é'.upperAscii() == '@AZ[`AZ{é'",
  });
}

TEST(CelSelector, ComparesQuantitiesAndVersions) {
  expect_true({
      "device.capacity['gpu.nvidia.com'].memory.compareTo(quantity('80Gi')) == 0",
      "device.capacity['gpu.nvidia.com']['memory'] == quantity('81920Mi')",
      "device.capacity['gpu.nvidia.com'].memory.isGreaterThan(quantity('80G'))",
      "quantity('100m').isLessThan(quantity('0.2')) && !quantity('1').isLessThan(quantity('1'))",
      "quantity('1e30').compareTo(quantity('1e31')) == -1 && quantity('1Ki') in [quantity('1024')]",
      "gpu.driverVersion.compareTo(semver('550.9.0')) == 1 && gpu.driverVersion == semver('550.10.3+b')",
      "[gpu.driverVersion.major(), gpu.driverVersion.minor(), gpu.driverVersion.patch()] == [550, 10, 3]",
  });
}

TEST(CelSelector, HasOptionalsAndVariables) {
  expect_true({
      "gpu.?index.orValue(0) == 6 && gpu.?absent.orValue(7) == 7 && gpu[?'absent'].orValue(true)",
      "gpu.?index.orValue(gpu.absent) == 6",
      "device.?attributes['dra.net'].rdma.orValue(false) && device.?attributes['dra.net'].absent.orValue(true)",
      "cel.bind(a, 1, cel.bind(b, 2, cel.bind(a, a + b, a * b == 6)) && a == 1)",
      "cel.bind(unused, gpu.absent, true)",
      "cel.bind(device, gpu, device.index == 6)",
      "[1, 6].exists(x, x == gpu.index) && ![1, 6].all(x, x == gpu.index) && [].all(x, false) && ![].exists(x, true)",
      "[1, 2].all(x, [2, 3].exists(y, y == x + 1))",
      "device.attributes.exists(domain, device.attributes[domain].exists(name, name == 'rdma'))",
  });
}

TEST(CelSelector, LetsTheOtherSideDecideDespiteAnError) {
  expect_true({"gpu.absent || true", "true || gpu.absent", "!(gpu.absent && false)", "!(false && gpu.absent)",
               "gpu.index || true", "true ? true : gpu.absent", "[0, 1].exists(x, 1 / x == 1)",
               "![0, 1].all(x, 1 / x == 2)"});
}

TEST(CelSelector, SaysWhyItHasNoValue) {
  const Messages cases = {
      {"gpu.absent == 1", "no such key: 'absent'"},
      {"gpu.absent != 1", "no such key: 'absent'"},
      {"gpu.first || false || gpu.second", "no such key: 'first'"},
      {"true && gpu['a\\nb']", "no such key: 'a\\x0ab'"},
      {"gpu.absent ? true : true", "no such key: 'absent'"},
      {"1 in [1, gpu.absent]", "no such key: 'absent'"},
      {"gpu.absent.orValue(true)", "no such key: 'absent'"},
      {"[0, 1].all(x, 1 / x == 1)", "division by zero"},
      {"[true][1]", "no such index: 1"},
      {"[true][-1]", "no such index: -1"},
      {"gpu.index", "expected bool, but got int"},
      {"gpu.?type", "expected bool, but got optional"},
      {"gpu.type && true", "expected bool, but got string"},
      {"gpu.type.orValue(true)", "expected optional, but got string"},
      {"gpu.type.all(x, true)", "expected list or map, but got string"},
      {"gpu.index < '7'", "'<' does not take int and string"},
      {"gpu.index.matches('6')", "'matches' does not take int and pattern"},
      {"gpu.driverVersion.isLessThan(quantity('1'))", "'isLessThan' does not take semver and quantity"},
      {"gpu.index % 0 == 0", "division by zero"},
      {"9223372036854775807 + gpu.index > 0", "integer overflow"},
      {"-9223372036854775808 / -1 > 0", "integer overflow"},
      {"-9223372036854775808 % -1 > 0", "integer overflow"},
      {"-(-9223372036854775808) > 0", "integer overflow"},
      {"quantity('80GB') == quantity('1')", "'80GB' is no quantity"},
      {"semver('8.0') == gpu.driverVersion", "'8.0' is no semver"},
      {"gpu.type.matches('(')", "the pattern '(' is not valid: 'missing ): ('"},
      {"1 in gpu.cores", "reading the list attribute 'cores' is not supported"},
      {"gpu.?cores.orValue(true)", "reading the list attribute 'cores' is not supported"},
  };
  for (const auto& [expression, error] : cases) EXPECT_EQ(outcome(expression), error) << expression;
}

TEST(CelSelector, RefusesByNameWhatItDoesNotKnow) {
  const Messages cases = {
      {"true || device.driver.split('.').size() > 1", "the function 'split' is not supported"},
      {"[1].exists_one(x, x == 1)", "the function 'exists_one' is not supported"},
      {"[1].all(i, x, x == 1)", "the function 'all' with two variables is not supported"},
      {"int('1') == 1", "the function 'int' is not supported"},
      {"semver('v1', true).major() == 1", "the function 'semver' with 2 arguments is not supported"},
      {"sets.contains([1], [1])", "the name 'sets.contains' is not supported"},
      {"device.driver != null", "the name 'null' is not supported"},
      {"[1].all(x, true) && x", "the name 'x' is not supported"},
      {"cel.bind(a, 1, device.name == 'a')", "the field 'device.name' is not supported"},
      {"1.5 > 1", "a double is not supported"},
      {"1e3 > 1", "a double is not supported"},
      {"1u > 0", "the unsigned integer '1u' is not supported"},
      {"b'a' == b'a'", "a bytes literal is not supported"},
      {"{'a': true}.a", "a map literal is not supported"},
      {"", "it ends too early"},
      {"(true", "it ends too early"},
      {"true true", "'true' is not expected"},
      {"1 = 1", "'= 1' is not expected"},
      {"'a", "a string is not closed"},
      {"'a\\", "a string is not closed"},
      {"'a\nb'", "a string is not closed"},
      {R"('\d' == '')", R"(the escape '\d' is not valid)"},
      {R"('\ud800' == '')", R"(the escape '\ud800' is not valid)"},
      {"9223372036854775808 > 0", "'9223372036854775808' is no integer of 64 bits"},
      {"has(device.attributes['a'])", "has() needs a field"},
  };
  for (const auto& [expression, refusal] : cases) {
    const Selector selector(expression);
    EXPECT_EQ(selector.refusal(), refusal) << expression;
    EXPECT_EQ(selector.evaluate(sample_gpu()).error, refusal) << expression;
  }
}

TEST(CelSelector, BoundsLengthAndNesting) {
  const std::string longest = "true" + std::string(kMostLength - 4, ' ');
  EXPECT_EQ(Selector(longest).refusal(), "");
  EXPECT_EQ(Selector(longest + " ").refusal(), "it is longer than 10240 bytes");

  expect_true({repeated("(", 240) + "true" + repeated(")", 240), repeated("gpu.index == 0 || ", 500) + "true"});
  for (const std::string& deep :
       {repeated("(", 5000), repeated("[", 5000), repeated("!", 5000), repeated("true?true:", 1000),
        "gpu" + repeated(".a", 4000), "gpu.index" + repeated("+1", 4000)}) {
    EXPECT_EQ(outcome(deep), "refused: it is nested more than 250 deep") << deep.substr(0, 20);
  }
}

TEST(CelSelector, BoundsStepsAndMemory) {
  const auto doubling = [](const std::string& start, const std::string& step) {
    return "cel.bind(a, " + start + ", " + repeated("cel.bind(a, " + step + ", ", 60) + "a == a" + repeated(")", 61);
  };
  for (const std::string& costly : {repeated("[0,1,2,3,4,5,6,7,8,9].all(x, ", 9) + "x >= 0" + repeated(")", 9),
                                    doubling("'a'", "a + a"), doubling("[1]", "a + a"), doubling("1", "[a, a]"),
                                    "[" + repeated("'x{999}',", 50) + "].exists(p, gpu.type.matches(p))"}) {
    EXPECT_EQ(outcome("(" + costly + ") || true"), "it takes more than 20000 steps") << costly.substr(0, 40);
  }
}

}  // namespace
}  // namespace rota::cel
