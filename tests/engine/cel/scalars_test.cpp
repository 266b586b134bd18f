#include <gtest/gtest.h>

#include <random>

#include "engine/cel/quantity.h"
#include "engine/cel/semver.h"

namespace rota::cel {
namespace {

// The texts of a row are equal, and the rows rise.
template <class T>
void expect_rising(const std::vector<std::vector<const char*>>& rows) {
  std::vector<std::pair<std::size_t, const char*>> all;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    for (const char* text : rows[row]) all.emplace_back(row, text);
  }
  for (const auto& [left_row, left] : all) {
    for (const auto& [right_row, right] : all) {
      EXPECT_EQ(T::parse(left).value() <=> T::parse(right).value(), left_row <=> right_row) << left << " " << right;
      EXPECT_EQ(T::parse(left) == T::parse(right), left_row == right_row) << left << " " << right;
    }
  }
}

TEST(CelQuantity, ComparesByExactValue) {
  expect_rising<Quantity>({{"-1e40"},
                           {"-8Ei", "-9Ei", "-9223372036854775807"},
                           {"-1.5"},
                           {"-1n", "-1e-30"},
                           {"0", "-0", "0.00Gi", "0e99"},
                           {"1n", "0.0000000001", "1e-2000000000"},
                           {"2n", "1.1n"},
                           {"10n", "9.5n"},
                           {"100m", ".1", "+1e-1"},
                           {"101m"},
                           {"1", "1000m", "0.9999999999", "001.", "1E+0"},
                           {"1.000000001"},
                           {"102.4", "0.1Ki"},
                           {"80G"},
                           {"80Gi", "81920Mi", "85899345920"},
                           {"85899345920001m"},
                           {"9223372036854775806"},
                           {"8Ei", "100Ei", "9223372036854775807"},
                           {"9223372036854775808"},
                           {"1e30", "1000000000000E"},
                           {"1000000000000000000000000000001"},
                           {"1e2000000000"}});
}

TEST(CelQuantity, AgreesWithIntegerArithmetic) {
  std::mt19937_64 random(1);
  for (int round = 0; round < 2000; ++round) {
    const std::uint64_t thousandths = random() % 4'000'000;
    const std::uint64_t power = random() % 4;
    const std::string text = std::to_string(thousandths / 1000) + "." +
                             std::to_string(1000 + thousandths % 1000).substr(1) + "KMGT"[power] + "i";
    const std::uint64_t exact = thousandths << (10 * (power + 1));
    EXPECT_EQ(Quantity::parse(text)->rounded(3), exact) << text;
    EXPECT_EQ(Quantity::parse(text)->rounded(), (exact + 999) / 1000) << text;
  }
}

TEST(CelSemver, ComparesByPrecedence) {
  expect_rising<Semver>({{"0.0.0"},
                         {"1.0.0-2"},
                         {"1.0.0-10"},
                         {"1.0.0-1a"},
                         {"1.0.0-alpha", "1.0.0-alpha+001"},
                         {"1.0.0-alpha.1"},
                         {"1.0.0-alpha.beta"},
                         {"1.0.0-beta.2"},
                         {"1.0.0-beta.11"},
                         {"1.0.0", "1.0.0+build-7.x"},
                         {"1.9.0"},
                         {"1.10.0"},
                         {"18446744073709551615.0.0"}});
}

TEST(CelSemver, IsStrict) {
  for (const char* text : {"", "1", "1.2", "v1.2.3", "1.2.3.4", "01.2.3", "1.2.3-", "1.2.3-01", "1.2.3-a..b", "1.2.3+",
                           "1.2.3 ", "1.2.3\n", "18446744073709551616.0.0"}) {
    EXPECT_FALSE(Semver::parse(text)) << text;
  }
}

}  // namespace
}  // namespace rota::cel
