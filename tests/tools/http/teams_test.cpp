#include <fmt/core.h>
#include <gmock/gmock.h>

#include <boost/algorithm/string/replace.hpp>
#include <map>

#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "engine/projector/retirement.h"
#include "replay/log/retention.h"
#include "replay/reports/reports.h"
#include "tests/harness/shorthand.h"
#include "tests/tools/http/commanding.h"
#include "tests/tools/http/served.h"
#include "tests/tools/http/two_teams.h"

namespace rota {
namespace {

using namespace std::chrono_literals;
using Targets = std::vector<std::string>;

constexpr std::string_view kTheirs = "zeta";
// Stands in for that in names of which there is nothing.
constexpr std::string_view kNobodys = "qxjk";

const Caller kUser{.user = "own-ana", .groups = {"own-staff"}};
const Caller kAdmin{.user = "own-lead", .groups = {"own-admins"}};

// What to try in a part of a path, or in a parameter, of each name. "zeta-hxg" is for near matches.
const std::map<std::string, Targets, std::less<>>& trial_values() {
  static const Targets kApps{"own-hog",   "own-urgent",  "own-kept-out",      "own-short",  "own-gang",     "own-mixed",
                             "own-held",  "own-refused", "own-cancelled",     "joint",      "deserted",     "reused",
                             "zeta-hog",  "zeta-hxg",    "zeta-nightly",      "zeta-guest", "zeta-refused", "zeta-lost",
                             "own-group", "own-new",     "zeta-ns.zeta-group"};
  static const Targets kPods{"own-ns%2Fown-hog-7",      "own-ns%2Fown-short",      "own-ns%2Fown-guest",
                             "own-ns%2Fown-huge-guest", "own-ns%2Fown-long-guest", "own-ns%2Fown-first",
                             "zeta-ns%2Fzeta-guest",    "zeta-ns%2Fzeta-gxest",    "zeta-ns%2Fzeta-foreign",
                             "own-ns%2Fown-member"};
  static const Targets kQueues{
      "root",        "root.left",          "root.right",          "root.shared",        "root.once",
      "root.spaces", "root.spaces.own-ns", "root.spaces.zeta-ns", "root.spaces.zeta-nx"};
  static const Targets kNodes{"n1", "n2", "small"};
  static const std::map<std::string, Targets, std::less<>> kValues{
      {"partition", {"default"}},
      {"application", kApps},
      {"app", kApps},
      {"apps", {"", "joint", "zeta-hog", "zeta-hxg"}},
      {"search", {"o", "t", "zeta", "zeta-guest", "joint", "root"}},
      {"pod", kPods},
      {"pods", {"", "zeta-guest", "own-guest"}},
      {"queue", kQueues},
      {"queues", {"", "root.right", "root.spaces.zeta-ns", "root.spaces.zeta-nx"}},
      {"shares", {"", "own-ana", "zeta-user", "root.spaces.zeta-ns"}},
      {"node", kNodes},
      {"nodes", {"", "n1", "small"}},
      {"state", {"active", "completed", "rejected"}},
      {"all", {""}},
      {"name", {"own-ana", "own-lead", "zeta-user", "zeta-staff"}},
      {"user", {"own-ana", "zeta-user"}},
      {"namespace", {"own-ns", "zeta-ns"}},
      {"by", {"user", "app", "namespace", "label:team", "queue,user,day", "queue&roll-up"}},
      {"count",
       {"applications.running", "applications.byState.Rejected", "containers.running", "containers.cumulative",
        "containers.pending", "containers.placeholders"}}};
  return kValues;
}

const Targets& values_for(std::string_view name) {
  static const Targets kNone;
  const auto found = trial_values().find(name);
  return found == trial_values().end() ? kNone : found->second;
}

std::string with_parameter(const std::string& target, std::string_view name, std::string_view value) {
  return fmt::format("{}{}{}={}", target, target.find('?') == std::string::npos ? '?' : '&', name, value);
}

void add_each(Targets& to, const Targets& targets, std::string_view name, const Targets& values) {
  for (const std::string& target : targets) {
    for (const std::string& value : values) to.push_back(with_parameter(target, name, value));
  }
}

std::string whole_text(const HttpResponse& response) {
  std::string text = std::to_string(response.status) + ' ' + response.body;
  for (const auto& [name, value] : response.headers) text += fmt::format("\n{}: {}", name, value);
  return text;
}

// Asks every route that the API lists, with all of the values above that it can take.
class Walk {
 public:
  explicit Walk(Served& served) : served_(served) {
    for (const Frame& frame : served.world.frames()) {
      for (std::size_t index = 0; index < frame.events.size(); ++index) {
        const auto* const app = std::get_if<AppSubmitted>(&frame.events[index]);
        if (app != nullptr && std::ranges::count(values_for("app"), app->spec->id) > 0) {
          instances_.push_back(std::to_string(frame.first_seq + index));
        }
      }
    }
  }

  // `at` is empty for the present. Reports replay the log for each request, and so take much longer.
  void as_member(const std::string& at, bool with_reports) {
    for (const RouteInfo& route : served_.api->routes()) {
      if (route.method != "GET") continue;
      const auto type = std::ranges::find_if(
          report_types(), [&](const ReportType& each) { return route.pattern == "/rota/v1/" + each.route; });
      const bool is_report = type != report_types().end();
      if (!route.is_open_to_members) {
        EXPECT_EQ(served_.get(paths_of(route.pattern).front()).status, 403) << route.pattern;
      } else if (!is_report || with_reports) {
        for (const std::string& target : is_report ? targets_of(*type, at) : targets_of(route, at))
          check(route, target);
      }
    }
  }

  // Every command about every queue or application, and whatever else is posted.
  void post_as_member() {
    for (const RouteInfo& route : served_.api->routes()) {
      if (route.method == "GET") continue;
      const bool of_queue = route.pattern.ends_with("pause") || route.pattern.ends_with("resume");
      for (const std::string& name : values_for(of_queue ? "queue" : "app")) {
        for (const std::string& to : route.pattern.ends_with("move") ? values_for("queue") : Targets{""}) {
          check(route, route.pattern, json_object([&](JsonWriter& json) {
                  json.field(of_queue ? "queue" : "application", name).field_if_set("to", to);
                }));
        }
      }
    }
  }

  // All that was answered with 200, by route.
  std::map<std::string, std::string> read;

 private:
  HttpResponse ask(const RouteInfo& route, std::string target, std::string body) {
    return served_
        .ask({std::string(route.method), std::move(target), {{"content-type", "application/json"}}, std::move(body)})
        ->await();
  }

  void check(const RouteInfo& route, const std::string& target, const std::string& body = "") {
    SCOPED_TRACE(target + ' ' + body);
    const HttpResponse response = ask(route, target, body);
    EXPECT_THAT(response.status, testing::AnyOf(200, 400, 403, 404, 409)) << response.body;
    std::string text = whole_text(response);
    if (response.status == 200) read[route.pattern] += text;
    // A reply may repeat the name that it was asked for, but must be that for a name of which there is nothing.
    if ((target + body).find(kTheirs) != std::string::npos) {
      const auto renamed = [](const std::string& given) { return boost::replace_all_copy(given, kTheirs, kNobodys); };
      const std::string for_nothing = whole_text(ask(route, renamed(target), renamed(body)));
      EXPECT_EQ(renamed(text), for_nothing);
      text = for_nothing;
    }
    const std::size_t leak = lower_case(text).find(kTheirs);
    EXPECT_EQ(leak, std::string::npos) << text.substr(leak - std::min<std::size_t>(leak, 200), 300);
  }

  Targets paths_of(std::string_view pattern) const {
    Targets paths{""};
    for (const std::string_view part : split(pattern.substr(1), '/')) {
      Targets values{std::string(part)};
      if (part.starts_with(':')) values = part == ":instance" ? instances_ : values_for(part.substr(1));
      if (values.empty()) throw std::runtime_error(fmt::format("give trial_values() some for {}", part));
      Targets longer;
      for (const std::string& path : paths) {
        for (const std::string& value : values) longer.push_back(fmt::format("{}/{}", path, value));
      }
      paths = std::move(longer);
    }
    return paths;
  }

  Targets targets_of(const RouteInfo& route, const std::string& at) const {
    const Targets paths = paths_of(route.pattern);
    Targets targets = paths;
    if (route.pattern.ends_with("/apps")) {
      for (const char* name : {"search", "queue", "user", "namespace"})
        add_each(targets, paths, name, values_for(name));
    }
    if (route.pattern.ends_with(":queue")) add_each(targets, paths, "subtree", {""});
    Targets at_point;
    add_each(at_point, targets, "at", {at});
    return at.empty() ? targets : at_point;
  }

  // Each subject with every combination of choices, and each other parameter by itself.
  Targets targets_of(const ReportType& type, const std::string& at) const {
    const auto takes = [&](std::string_view name) {
      return std::ranges::count(type.parameters, name, &ReportParameter::name) > 0;
    };
    std::string path = "/rota/v1/" + type.route;
    if (type.name == "diff") {
      const Seq base = served_.writer->reader().info().base_seq;
      path = with_parameter(path, "from", std::to_string(base + (at.empty() ? 300 : 0)));
    }
    if (!at.empty()) {
      if (!takes("at") && !takes("to")) return {};
      path = with_parameter(path, takes("at") ? "at" : "to", at);
    }
    Targets subjects = type.subjects.empty() ? Targets{path} : Targets();
    for (const std::string& subject : type.subjects) {
      const Targets& values = subject == "instance" ? instances_ : values_for(subject);
      if (values.empty()) throw std::runtime_error("give trial_values() some for " + subject);
      add_each(subjects, {path}, subject, values);
    }
    Targets targets = subjects;
    for (const ReportParameter& parameter : type.parameters) {
      if (parameter.choices.empty()) continue;
      const Targets others(parameter.choices.begin() + 1, parameter.choices.end());
      add_each(targets, Targets(targets), parameter.name, others);
    }
    std::erase_if(subjects, [&](const std::string& each) { return !type.subjects.empty() && !each.ends_with('='); });
    if (subjects.empty()) subjects = {path};
    for (const ReportParameter& parameter : type.parameters) {
      add_each(targets, subjects, parameter.name,
               parameter.name == "instance" ? instances_ : values_for(parameter.name));
    }
    return targets;
  }

  Served& served_;
  Targets instances_;
};

std::string time_at(Duration elapsed) { return format_time(kVirtualStart + elapsed); }

class Teams : public testing::TestWithParam<bool> {
 protected:
  Teams() {
    desk_.world = &served_.world;
    served_.world.run_until(20min);
  }

  const Caller& member_ = GetParam() ? kAdmin : kUser;
  WorldDesk desk_;
  Served served_{two_teams(GetParam() ? 1 : 2), {.loop = {.completing_timeout = 5s}}, {.commands = &desk_}};
};

TEST_P(Teams, NoRouteNamesTheOtherTeam) {
  served_.act_as(member_);
  Walk walk(served_);
  walk.as_member("", true);
  for (const Duration elapsed : {7s, 67s, 215s, 370s, 490s, 730s, 850s}) {
    walk.as_member(time_at(elapsed), elapsed == 67s || elapsed == 215s || elapsed == 490s);
  }
  for (const RouteInfo& route : served_.api->routes()) {
    if (route.method == "GET" && route.is_open_to_members) {
      EXPECT_TRUE(walk.read.contains(route.pattern)) << route.pattern << " never answered";
    }
  }
  for (const char* pattern :
       {"/ws/v1/apps", "/ws/v1/partition/:partition/nodes", "/ws/v1/partition/:partition/application/:application",
        "/rota/v1/apps", "/rota/v1/apps/:instance", "/rota/v1/apps/:instance/timeline", "/rota/v1/pods",
        "/rota/v1/explain", "/rota/v1/export", "/rota/v1/replay", "/rota/v1/usage"}) {
    EXPECT_NE(walk.read[pattern].find("own-hog"), std::string::npos) << pattern;
  }
}

// The views that hold most names, after every frame.
TEST_P(Teams, NoMomentNamesTheOtherTeam) {
  served_.act_as(member_);
  for (const Frame& frame : served_.world.frames()) {
    for (const char* path : {"/ws/v1/apps", "/ws/v1/partition/default/queues", "/ws/v1/partition/default/nodes",
                             "/rota/v1/pods", "/rota/v1/overview"}) {
      const HttpResponse response = served_.get(with_parameter(path, "at", std::to_string(last_seq(frame))));
      ASSERT_EQ(response.status, 200);
      ASSERT_THAT(response.body, testing::Not(testing::HasSubstr(kTheirs))) << path << " at " << last_seq(frame);
    }
  }
}

TEST_P(Teams, NoRouteNamesTheOtherTeamsRetiredOrExpiredWork) {
  std::string lines = "node wide cpu=2000 pods=2000\n";
  for (std::size_t index = 0; index < retirement::kAppsPerBlock; ++index) {
    lines += fmt::format("pod zeta-task-{} ns=zeta-ns user=zeta-user queue=root.spare run-for=1s\n", index);
  }
  served_.world.apply(from_shorthand(lines));
  served_.act_as(member_);
  Walk walk(served_);
  for (const Duration elapsed : {1h, 73h}) {
    served_.world.run_until(elapsed);
    served_.world.apply(from_shorthand(fmt::format("node at-{}", elapsed.count())));
    served_.world.run_for(1s);
    ASSERT_EQ(served_.world.state().find_app("own-hog"), nullptr);
    walk.read.clear();
    walk.as_member("", false);
    EXPECT_THAT(walk.read["/rota/v1/apps/:instance/timeline"], testing::HasSubstr("own-ns/own-hog-7"));
  }
}

// What began before the log's start is then told from a state, and not from events.
TEST_P(Teams, NoRouteNamesTheOtherTeamAfterRetention) {
  served_.act_as(member_);
  served_.json("/rota/v1/overview");  // Retention drops nothing that the follower has yet to fold.
  const RetentionPolicy policy{.max_age = 1s, .archive = served_.scratch / "archive"};
  Seq base = 0;
  for (const Duration elapsed : {67s, 215s, 490s, 730s}) {
    SCOPED_TRACE(format_duration(elapsed));
    served_.writer->claim();
    const Seq earlier = std::exchange(base, Retention::enforce(*served_.writer, policy, kVirtualStart + elapsed));
    ASSERT_GT(base, earlier);
    Walk walk(served_);
    walk.as_member(time_at(elapsed + 10s), true);
    EXPECT_THAT(walk.read["/rota/v1/explain"], testing::HasSubstr("own-hog"));
  }
}

TEST_P(Teams, NoAnswerToACommandNamesTheOtherTeam) {
  served_.world.apply(from_shorthand(R"(
pod zeta-again app=zeta-hog ns=zeta-ns user=zeta-user queue=root.shared cpu=64
pod zeta-host-again app=joint ns=zeta-ns user=zeta-user cpu=64
pod own-guest-again app=joint ns=own-ns user=own-ana cpu=64
pod own-first-again app=own-mixed ns=own-ns user=own-ana queue=root.shared cpu=64
job zeta-guest-again app=own-mixed ns=zeta-ns user=zeta-user cpu=64
pod zeta-deserter app=deserted ns=zeta-ns user=zeta-user cpu=64 delete-at=2s
pod own-heir app=deserted ns=own-ns user=own-ana cpu=64 at=1s
)"));
  served_.world.run_for(3s);
  served_.act_as(member_);
  Walk walk(served_);
  walk.post_as_member();
  EXPECT_THAT(walk.read["/rota/v1/commands/cancel"], testing::HasSubstr("own-held"));
}

INSTANTIATE_TEST_SUITE_P(As, Teams, testing::Bool(), [](const auto& each) { return each.param ? "Admin" : "User"; });

// Or else the tests above would show little.
TEST(TwoTeams, LeaveEachOthersNamesAllOverTheLog) {
  Served served(two_teams(2), {.loop = {.completing_timeout = 5s}});
  served.world.run_until(20min);
  const auto timeline = [&](const char* id) {
    return fmt::format("/rota/v1/apps/{}/timeline", index_of(served.world.app(id).id));
  };
  const auto app_at = [](const char* id, Duration elapsed) {
    return fmt::format("/ws/v1/partition/default/application/{}?at={}", id, time_at(elapsed));
  };
  const std::tuple<std::string, std::string_view, std::string_view> cases[] = {
      {timeline("own-hog"), "preempted: for zeta-ns/zeta-urgent", "preempted: for other work"},
      {app_at("own-hog", 10min), R"("application":"zeta-urgent")", R"("hidden":true,"rule":"Guarantee")"},
      {"/rota/v1/explain?app=own-hog", "to preemption, for zeta-urgent", " to preemption\n"},
      {"/rota/v1/explain?pod=own-ns/own-long-guest", "the maximum of root.spaces.zeta-ns", "its queue's maximum"},
      {timeline("own-short"), "passes pod zeta-ns/zeta-large", "passes a holder, due at"},
      {app_at("own-kept-out", 215s), "for pod zeta-ns/zeta-large in root.spaces.zeta-ns",
       "another team's work in root.spaces "},
      {app_at("own-mixed", 490s), "said of zeta-ns/zeta-stuck", "a volume is not ready"},
      {app_at("own-mixed", 490s), R"("lastPod":"zeta-ns/zeta-guest")", R"("podEnds":[{)"},
      {app_at("own-group", 490s), "zeta-ns/zeta-few has 1 of its 2 members", R"("hiddenPodGroups":5)"},
      {app_at("own-group", 490s), "its member zeta-stores waits", "own-ns/own-group runs without 1 of its 2"},
      {"/ws/v1/partition/default/nodes?at=" + time_at(490s), R"("podGroup":"zeta-ns/zeta-group","application")",
       R"("hidden":true})"},
      {timeline("own-mixed"), "zeta-ns/zeta-guest", R"("hiddenPods":3)"},
      {"/ws/v1/partition/default/application/reused", "zeta-ns/zeta-turn", "own-ns/own-turn"},
      {"/ws/v1/partition/default/node/small?at=" + time_at(7s), "zeta-foreign", R"("hiddenPods":2)"},
      {"/ws/v1/partition/default/queue/root.right", R"("user":"zeta-boss","reason":"zeta-why")",
       R"("role":"QueueAdmin")"},
      {"/ws/v1/partition/default/queue/root.spaces", "root.spaces.zeta-ns", R"("hiddenChildren":1)"},
      {"/rota/v1/overview", "zeta.refused", R"("configRefusal":"an operator can see why")"},
  };
  for (const auto& [target, for_reader, for_member] : cases) {
    served.act_as({});
    EXPECT_THAT(served.get(target).body, testing::HasSubstr(for_reader)) << target;
    served.act_as(kUser);
    EXPECT_THAT(served.get(target).body, testing::HasSubstr(for_member)) << target;
  }
}

}  // namespace
}  // namespace rota
