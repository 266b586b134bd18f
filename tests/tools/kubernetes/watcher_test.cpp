#include "tools/kubernetes/watcher.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "tests/tools/kubernetes/scripted_client.h"
#include "tools/kubernetes/line_splitter.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

std::string object(std::string_view name, int version) {
  return fmt::format(R"({{"metadata":{{"name":"{0}","uid":"{0}","resourceVersion":"{1}"}}}})", name, version);
}

ApiReply page(int version, const std::string& items = "", std::string_view token = "") {
  return {200, fmt::format(R"({{"metadata":{{"resourceVersion":"{}","continue":"{}"}},"items":[{}]}})", version, token,
                           items)};
}

std::string event(std::string_view type, std::string_view name, int version) {
  return fmt::format(R"({{"type":"{}","object":{}}})", type, object(name, version)) + '\n';
}

ApiReply ended(std::string lines) { return {200, std::move(lines)}; }
ApiReply silent_after(std::string lines) { return {.status = 200, .body = std::move(lines), .hung_up = true}; }
ApiReply cut_after(std::string lines) { return {.status = 200, .body = std::move(lines), .failure = "reset"}; }
ApiReply no_reply() { return {.failure = "refused"}; }
ApiReply expired_event() { return ended("{\"type\":\"ERROR\",\"object\":{\"kind\":\"Status\",\"code\":410}}\n"); }

std::string describe(const Input& input) {
  if (const auto* seen = std::get_if<Observed>(&input)) {
    return fmt::format("{}{}{}", seen->late ? "late " : "", seen->gone ? '-' : '+', metadata_of(seen->object).name);
  }
  const auto& listed = std::get<Listed>(input);
  std::string names;
  for (const Object& each : listed.objects) names += metadata_of(each).name;
  if (listed.absence != Absence::None) return listed.absence == Absence::Forbidden ? "forbidden" : "not served";
  return fmt::format("{}[{}]@{}", listed.rewound ? "rewound " : "", names, listed.version);
}

std::string describe(const ApiRequest& request) {
  const auto value = [&](const std::string& key) {
    const std::size_t at = request.path.find(key + '=');
    if (at == std::string::npos) return std::string();
    const std::size_t start = at + key.size() + 1;
    return request.path.substr(start, request.path.find('&', start) - start);
  };
  if (value("watch") == "true") return "watch " + value("resourceVersion");
  if (value("limit") == "1") return "probe";
  return value("continue").empty() ? "list" : "more " + value("continue");
}

struct Story {
  std::string name;
  std::string logged_version;  // If set, the log knows the pod "a".
  std::deque<ApiReply> replies;
  std::string requests;
  std::string inputs;
  Kind kind = Kind::Pod;
};

struct Played {
  std::string requests;
  std::string inputs;
  std::vector<Duration> pauses;
  Duration last_patience;
};

Played play(const Story& story) {
  ScriptedClient client(story.replies);
  TroubleLog troubles;
  DaemonStatistics statistics;
  Played outcome{};
  const auto add = [](std::string& list, const std::string& item) { list += (list.empty() ? "" : ", ") + item; };
  const auto deliver = [&](const std::vector<Input>& inputs) {
    for (const Input& input : inputs) add(outcome.inputs, describe(input));
  };
  WatchPosition position{.version = story.logged_version};
  position.existing.set("a", !story.logged_version.empty());
  Watcher(story.kind, "home", client, {deliver, troubles, statistics}, position).run();
  for (const ApiRequest& request : client.requests) add(outcome.requests, describe(request));
  outcome.pauses = client.pauses;
  outcome.last_patience = client.last_patience;
  return outcome;
}

void expect_all(const std::vector<Story>& stories) {
  for (const Story& story : stories) {
    const Played outcome = play(story);
    EXPECT_EQ(outcome.requests, story.requests) << story.name;
    EXPECT_EQ(outcome.inputs, story.inputs) << story.name;
  }
}

TEST(Watcher, DeliversOnlyWholeLists) {
  const ApiReply first = page(9, object("a", 1), "t+/=");
  const ApiReply last = page(9, object("b", 2));
  expect_all({
      {"an empty page is not the end", "", {first, page(9, "", "u"), last}, "list, more t%2B%2F%3D, more u", "[ab]@9"},
      {"an expired token", "", {first, {410}, last}, "list, more t%2B%2F%3D, list", "[b]@9"},
      {"overload", "", {first, {429}, last}, "list, more t%2B%2F%3D, more t%2B%2F%3D", "[ab]@9"},
      {"a body that is no list", "", {ended("<html>"), ended("{}"), last}, "list, list, list", "[b]@9"},
      {"a kind that is not served", "", {{404}, {404}, last}, "list, list, list", "[]@, [b]@9", Kind::CsiDriver},
      {"an optional kind is forbidden", "", {{403}}, "list", "[]@", Kind::DisruptionBudget},
      {"a needed kind is forbidden", "", {{403}, {403}}, "list, list", "", Kind::ConfigMap},
      {"a server without nodes is none", "", {{404}}, "list", "", Kind::Node},
  });
}

TEST(Watcher, SaysOnceWhyAnOptionalKindIsMissingAndNoticesItComeAndGo) {
  const ApiReply one = page(9, object("a", 1));
  constexpr Kind kKind = Kind::VolcanoGroup;
  expect_all({
      {"installed later", "", {{404}, {404}, one}, "list, list, list", "not served, [a]@9", kKind},
      {"allowed later",
       "",
       {{403}, {403}, {404}, one},
       "list, list, list, list",
       "forbidden, not served, [a]@9",
       kKind},
      {"removed",
       "",
       {one, ended(event("DELETED", "a", 10)), {404}, {404}, {404}},
       "list, watch 9, watch 10, probe, list",
       "[a]@9, -a, not served",
       kKind},
      {"forbidden later", "", {one, {403}, {403}, {403}}, "list, watch 9, probe, list", "[a]@9, forbidden", kKind},
      {"only the watch is forbidden",
       "",
       {one, {403}, one, page(12)},
       "list, watch 9, probe, list",
       "[a]@9, []@12",
       kKind},
  });
  EXPECT_EQ(play({.replies = {{404}, {403}}, .kind = kKind}).pauses, (std::vector<Duration>{30s, 30s}));
  EXPECT_EQ(play({.replies = {one, {403}, one}, .kind = kKind}).pauses, std::vector<Duration>{30s});
}

TEST(Watcher, GivesUpWaitingForAnOptionalKindThatOnlyFails) {
  const auto inputs_after = [](std::deque<ApiReply> replies, const ApiReply& failure, Kind kind) {
    replies.insert(replies.end(), 12, failure);
    replies.push_back(page(20, object("b", 15)));
    return play({.replies = std::move(replies), .kind = kind}).inputs;
  };
  EXPECT_EQ(inputs_after({}, {500}, Kind::JobSet), "not served, [b]@20");
  EXPECT_EQ(inputs_after({}, {429}, Kind::JobSet), "not served, [b]@20");
  EXPECT_EQ(inputs_after({}, no_reply(), Kind::JobSet), "[b]@20");
  EXPECT_EQ(inputs_after({}, {500}, Kind::Claim), "[b]@20");
  // What it has listed is better than nothing.
  EXPECT_EQ(inputs_after({page(9, object("a", 1)), {410}}, {500}, Kind::JobSet), "[a]@9, [b]@20");
}

TEST(Collection, ReadsKubernetesPodGroupsInTheFirstVersionThatIsServed) {
  ScriptedClient client({{404}, {404}, page(9, "", "t"), page(9), ended(""), page(12)});
  Collection groups(Kind::KubernetesGroup, "home", client);
  ListPage listed;
  EXPECT_TRUE(groups.list_more(listed).ok());
  EXPECT_TRUE(groups.list_more(listed).ok());
  groups.watch("9", 1s, [](const std::vector<WatchEvent>&) { return Duration(1s); });
  EXPECT_TRUE(groups.list_more(listed).ok());
  std::vector<std::string> paths;
  paths.reserve(client.requests.size());
  for (const ApiRequest& request : client.requests) paths.push_back(request.path.substr(0, request.path.find('?')));
  const auto in = [](std::string_view version) { return fmt::format("/apis/scheduling.k8s.io/{}/podgroups", version); };
  EXPECT_EQ(paths, (std::vector{in("v1beta1"), in("v1alpha3"), in("v1alpha2"), in("v1alpha2"), in("v1alpha2"),
                                in("v1beta1")}));
}

TEST(Collection, ReadsDeviceTaintRulesInTheNewestVersionThatIsServed) {
  ScriptedClient client({{404}, {404}, page(9)});
  ListPage listed;
  EXPECT_TRUE(Collection(Kind::DeviceTaintRule, "home", client).list_more(listed).ok());
  std::string paths;
  for (const ApiRequest& request : client.requests) paths += request.path.substr(0, request.path.find("/device"));
  EXPECT_EQ(paths, "/apis/resource.k8s.io/v1/apis/resource.k8s.io/v1beta2/apis/resource.k8s.io/v1alpha3");
}

TEST(Watcher, ResumesWhileItCanAndListsWhenItMust) {
  const std::string added = event("ADDED", "b", 11);
  const ApiReply later = page(20, object("c", 15));
  expect_all({
      {"a clean end",
       "",
       {page(9), ended(added + event("BOOKMARK", "", 14)), ended("")},
       "list, watch 9, watch 14",
       "[]@9, +b"},
      {"half a line",
       "",
       {page(9), cut_after(added + R"({"type":"MODI)"), page(12), ended(event("DELETED", "b", 12))},
       "list, watch 9, probe, watch 11",
       "[]@9, +b, -b"},
      {"410 as a status", "", {page(9), {410}, later}, "list, watch 9, list", "[]@9, [c]@20"},
      {"410 as an event", "", {page(9), expired_event(), later}, "list, watch 9, list", "[]@9, [c]@20"},
      {"a line that is no event", "", {page(9), ended("oops\n"), later}, "list, watch 9, list", "[]@9, [c]@20"},
      {"an outage",
       "",
       {page(9), no_reply(), no_reply(), later, silent_after(event("ADDED", "c", 15))},
       "list, watch 9, probe, list, watch 9",
       "[]@9, late +c, [c]@20"},
      {"a restore",
       "",
       {page(9), cut_after(""), page(5), page(5), ended("")},
       "list, watch 9, probe, list, watch 5",
       "[]@9, rewound []@5"},
  });
}

TEST(Watcher, CatchesUpFromTheLogsVersion) {
  const std::string a = object("a", 5);
  expect_all({
      {"nothing happened", "10", {page(10, a), ended("")}, "list, watch 10", "[a]@10"},
      {"in true order, and nothing newer than the list",
       "10",
       {page(20, object("b", 12)),
        silent_after(event("ADDED", "b", 12) + event("DELETED", "a", 13) + event("ADDED", "c", 21)), ended("")},
       "list, watch 10, watch 20",
       "late +b, late -a, [b]@20"},
      {"a pod that came and went",
       "10",
       {page(20, a), silent_after(event("ADDED", "b", 12) + event("DELETED", "b", 13))},
       "list, watch 10",
       "late +b, late -b, [a]@20"},
      {"a backlog in two parts",
       "10",
       {page(20), ended(event("MODIFIED", "a", 11)), ended(event("DELETED", "a", 20))},
       "list, watch 10, watch 11",
       "late +a, late -a, []@20"},
      {"a refusal",
       "10",
       {page(20), {500}, ended(event("DELETED", "a", 20))},
       "list, watch 10, watch 10",
       "late -a, []@20"},
      {"history is gone", "10", {page(20), expired_event(), ended("")}, "list, watch 10, watch 20", "[]@20"},
      {"the cluster was restored", "10", {page(7, a), ended("")}, "list, watch 7", "rewound [a]@7"},
      {"a version that is no number", "ten", {page(20, a), ended("")}, "list, watch 20", "[a]@20"},
  });
}

TEST(Watcher, WaitsLongOnlyForWhatTheListImplies) {
  const auto patience = [](const ApiReply& list, const std::string& lines) {
    return play({.logged_version = "10", .replies = {list, silent_after(lines)}}).last_patience;
  };
  EXPECT_LT(patience(page(20, object("a", 5)), ""), 100ms);
  EXPECT_LT(patience(page(20), event("DELETED", "a", 11)), 100ms);
  EXPECT_GT(patience(page(20, object("a", 15)), ""), 1s) << "a change is still to come";
  EXPECT_GT(patience(page(20), ""), 1s) << "a deletion is still to come";
  EXPECT_GT(patience(page(20, object("a", 5)), event("ADDED", "b", 11)), 1s) << "b is not listed";
}

TEST(Watcher, PausesAsToldButNotAfterACleanEnd) {
  const ApiReply overloaded{.status = 429, .retry_after = 7s};
  EXPECT_EQ(play({.replies = {overloaded, page(9), overloaded}}).pauses, (std::vector<Duration>{7s, 7s}));
  EXPECT_TRUE(play({.replies = {page(9), ended(event("ADDED", "b", 11))}}).pauses.empty());
  EXPECT_EQ(play({.replies = {page(9), ended(""), ended("")}}).pauses.size(), 2) << "ends at once must not spin";
}

TEST(BackOff, GrowsToItsBoundAndStartsAnew) {
  BackOff back_off;
  Duration ceiling = BackOff::kFirst;
  for (int round = 0; round < 80; ++round, ceiling = std::min(2 * ceiling, BackOff::kLongest)) {
    const Duration delay = back_off.next();
    EXPECT_GE(delay, ceiling / 2);
    EXPECT_LE(delay, ceiling);
  }
  back_off.reset();
  EXPECT_LE(back_off.next(), BackOff::kFirst);
}

TEST(LineSplitter, GivesTheSameLinesForAnySizeOfPiece) {
  const std::string_view text = "one\n\ntwo and more\n3\nhalf";
  for (std::size_t size = 1; size <= text.size(); ++size) {
    LineSplitter splitter;
    std::vector<std::string> lines;
    for (std::size_t at = 0; at < text.size(); at += size) {
      splitter.feed(text.substr(at, size), [&](std::string_view line) { lines.emplace_back(line); });
    }
    EXPECT_EQ(lines, (std::vector<std::string>{"one", "two and more", "3"})) << size;
  }
}

TEST(LineSplitter, RefusesAnEndlessLine) {
  LineSplitter splitter;
  const std::string piece(LineSplitter::kLongestLine / 2 + 1, 'x');
  splitter.feed(piece, [](std::string_view) {});
  EXPECT_THROW(splitter.feed(piece, [](std::string_view) {}), InputError);
}

}  // namespace
}  // namespace rota
