#include <array>

#include "engine/objects/text.h"
#include "replay/explain/explain.h"
#include "replay/reports/report_parts.h"
#include "replay/reports/report_types.h"

namespace rota::audit {
namespace {

constexpr std::array kExplainers{std::pair("count", &explain_count), std::pair("app", &explain_app),
                                 std::pair("pod", &explain_pod)};
constexpr const char* kExplainWhat = "name one thing to explain: count NAME, app ID or pod NAMESPACE/NAME";

std::vector<std::string> explained_subjects() {
  std::vector<std::string> subjects;
  subjects.reserve(kExplainers.size());
  for (const auto& [subject, explain] : kExplainers) subjects.emplace_back(subject);
  return subjects;
}

std::optional<Seq> instance_in(Parameters& given) {
  const std::optional<std::string> text = given.text("instance");
  if (!text) return std::nullopt;
  const std::optional<Seq> instance = parse_integer<Seq>(*text);
  if (!instance || *instance == 0) Parameters::refuse("instance", "a sequence number", *text);
  return instance;
}

Report prepare_explain(Parameters& given) {
  const std::optional<Seq> instance = instance_in(given);
  std::vector<std::pair<decltype(&explain_app), std::string>> subjects;
  for (const auto& [subject, explain] : kExplainers) {
    if (const std::optional<std::string> name = given.operand(subject)) subjects.emplace_back(explain, *name);
  }
  if (subjects.empty() && instance) subjects.emplace_back(explain_app, "");
  if (subjects.size() != 1 || (subjects.front().second.empty() && !instance)) throw BadParameter(kExplainWhat);
  const Rendering rendering = rendering_in(given);
  const Question asked{
      .now = given.now(), .limit = given.row_limit("limit"), .instance = instance, .is_quick = given.is_on("quick")};
  if (subjects.front().first == explain_count && (instance || asked.is_quick))
    throw BadParameter("--instance and --quick do not apply to a count");
  return report_at(rendering, given.point("at"),
                   [subject = subjects.front(), asked, rendering](const LogReader& log, const std::optional<Point>& at,
                                                                  Output& output) {
                     Question question = asked;
                     question.name = subject.second;
                     question.at = at;
                     output.write(subject.first(log, question, output).render(rendering, output.display()));
                   });
}

}  // namespace

ReportType explain_report() {
  return {
      .name = "explain",
      .is_open_to_members = true,
      .may_lack_history = true,  // It says where its history starts.
      .summary = "Show the events behind a number, an application or a pod",
      .usage = "[--at POINT] (count NAME | app ID | pod NAMESPACE/NAME)",
      .details =
          "The counts are applications.running, applications.byState.STATE, containers.running,\n"
          "containers.cumulative, containers.pending and containers.placeholders. If a name was used again,\n"
          "the newest application or pod up to --at is explained.\n\n"
          "  rota explain --data DIR count applications.running\n"
          "  rota explain --data DIR app spark-1\n"
          "  rota explain --data DIR --at 8h pod etl/spark-1-driver",
      .parameters = {at_parameter(),
                     {"instance", "SEQ", "That very application or pod, of several that had the name"},
                     {"quick", "", "Leave out the line, the blame, the estimate and pod groups, and so replay nothing"},
                     rendering_parameter(),
                     limit_parameter()},
      .subjects = explained_subjects(),
      .subject_wanted = kExplainWhat,
      .prepare = prepare_explain};
}

}  // namespace rota::audit
