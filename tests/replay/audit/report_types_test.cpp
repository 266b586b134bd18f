#include <gtest/gtest.h>

#include "replay/reports/reports.h"

namespace rota {
namespace {

std::string no_text(const std::string& /*path*/, std::size_t /*limit*/) { return ""; }

// A parameter that a report declares and never reads is left over, and refused.
TEST(ReportTypes, EachTakesWhatItsHelpOffers) {
  const Time now(std::chrono::days(20'000));
  for (const ReportType& type : report_types()) {
    ReportParameters parameters;
    // Of what `get` lists, shares have no namespace.
    if (!type.subjects.empty()) parameters[type.name == "get" ? type.subjects.front() : type.subjects.back()] = "name";
    for (const ReportParameter& each : type.parameters) {
      const std::string some_value = each.value_name.empty() ? "true" : "1h";
      parameters[each.name] = each.default_value.empty() ? some_value : each.default_value;
    }
    if (parameters.contains("steps")) parameters["steps"] = "10";
    if (parameters.contains("state")) parameters["state"] = "all";
    if (parameters.contains("sort")) parameters["sort"] = "name";
    if (parameters.contains("instance")) parameters["instance"] = "5";
    if (parameters.contains("head")) parameters["head"] = "1:" + std::string(64, 'a');
    if (parameters.erase("prices") > 0) parameters["prices-text"] = "prices: []";
    if (parameters.contains("month")) {
      parameters["month"] = "2024-01";
      std::erase_if(parameters, [](const auto& each) { return each.first == "from" || each.first == "to"; });
    }
    EXPECT_NO_THROW(prepare_report(type.name, parameters, now, no_text)) << type.name;
    parameters["undeclared"] = "";
    EXPECT_THROW(prepare_report(type.name, parameters, now, no_text), BadParameter) << type.name;
  }
}

}  // namespace
}  // namespace rota
