#include <fmt/core.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <cmath>
#include <set>

#include "engine/config/configuration_file.h"
#include "engine/objects/decoder.h"
#include "engine/objects/metadata_keys.h"
#include "engine/objects/placeholder.h"
#include "engine/objects/task_groups.h"
#include "engine/objects/text.h"
#include "engine/projector/apply.h"
#include "engine/projector/codec.h"
#include "engine/projector/invariants.h"
#include "storage/files.h"
#include "tests/fuzz/targets.h"
#include "tests/harness/files.h"

namespace rota::fuzz {
namespace {

Seeds yaml_files_under(const std::string& folder) {
  Seeds texts;
  for (const std::string& path : files_under(folder, ".yaml")) texts.push_back(*read_if_present(path));
  return texts;
}

// Boost.JSON is a second opinion on what to_json() writes. It reads fractions inexactly.
bool is_same_in_json(const YamlNode& node, const boost::json::value& json) {
  if (node.is_null()) return json.is_null();
  if (node.boolean()) return json.as_bool() == node.boolean();
  if (node.integer()) return json.as_int64() == node.integer();
  if (node.number() && std::isfinite(*node.number())) return json.is_number();
  if (node.is_scalar()) return std::string_view(json.as_string()) == node.text;
  if (node.is_list()) return std::ranges::equal(node.children, json.as_array(), is_same_in_json);
  return std::ranges::equal(node.children, json.as_object(), [](const YamlNode& child, const auto& entry) {
    return std::string_view(entry.key()) == child.key && is_same_in_json(child, entry.value());
  });
}

void check_tree(const YamlNode& node) {
  require(node.line > 0, "every value has a line");
  std::set<std::string_view> keys;
  for (const YamlNode& child : node.children) {
    require(node.is_list() || keys.insert(child.key).second, "a map has each key once");
    check_tree(child);
  }
}

bool check_yaml(std::string_view text) {
  // The default allowance takes seconds to use up.
  constexpr YamlOptions kOptions{.max_alias_bytes = 1 << 18, .last_duplicate_wins = true};
  const auto documents = unless_refused([&] { return parse_yaml(text, "input", kOptions); });
  if (!documents) return false;
  for (const YamlNode& document : *documents) {
    check_tree(document);
    boost::json::parse_options deep;
    deep.max_depth = kOptions.max_depth + 1;
    require(is_same_in_json(document, boost::json::parse(to_json(document), {}, deep)), "its JSON says the same");
  }
  return true;
}

bool check_queues(std::string_view text) {
  const auto reading = unless_refused([&] { return read_configuration_file(text, "input"); });
  if (!reading) return false;
  State state;
  apply(state, decode_frame(encode_frame({.first_seq = 1, .events = {ConfigAccepted{Shared(reading->config)}}})));
  require(*state.config == reading->config, "the log keeps a configuration as it is");
  require(state.queues.size() == reading->config.partition.queues.size(), "each queue has a path of its own");
  require(check_invariants(state).empty(), "an accepted configuration gives a sound state");
  for (const auto& [path, queue] : state.queues) {
    require(!queue.quota().guaranteed.first_over(queue.quota().max, {}), "no guarantee is above its max");
    require(queue.children.empty() || queue.config->parent, "only a parent has children");
  }
  return true;
}

Acl acl_from(std::string_view text) {
  constexpr std::string_view kFile = "partitions: [{{name: default, queues: [{{name: root, submitacl: {}}}]}}]";
  return read_queues_file(fmt::format(kFile, json_quoted(text))).config.partition.queues.front().submit_acl;
}

// Requires that each name is a whole item of `written`, and joins them again.
std::string rewritten(const std::vector<std::string>& names, std::string_view written) {
  std::string list;
  for (const std::string& name : names) {
    require(std::ranges::count(split(written, ','), name) > 0, "an ACL admits only those that it names");
    list += name + ",";
  }
  return list;
}

bool check_acl(std::string_view text) {
  const std::optional<Acl> acl = unless_refused([&] { return acl_from(text); });
  if (!acl) return false;
  std::vector<std::string_view> lists = split(text, ' ');
  require(lists.size() <= 2, "an ACL has two lists at most");
  lists.resize(2);
  if (acl->everyone) {
    require(trimmed(lists[0]) == "*" || trimmed(lists[1]) == "*", "only a wildcard admits everyone");
  } else {
    const std::string written = rewritten(acl->users, lists[0]) + " " + rewritten(acl->groups, lists[1]);
    require(acl_from(written) == *acl, "an ACL reads back from its names");
  }
  return true;
}

void check_placeholder(const AppSpec& app, const TaskGroup& group) {
  const PlaceholderOrder order{placeholder_name(app, group.name, 0), group.name, "owner", "uid"};
  const Object object = ObjectDecoder().decode(Kind::Pod, placeholder_manifest(app, order, {}, "rota"));
  const auto& placeholder = std::get<PodObject>(object);
  require(placeholder.problem.empty(), "a placeholder can be read: " + placeholder.problem);
  require(placeholder.shape->request == group.min_resource, "a placeholder asks for its group's resources");
  require(gang_of(placeholder).gang == app.gang, "a placeholder declares the gang that it is of");
}

// The scheduling parameters are the first line, and the task groups the rest.
bool check_task_groups(std::string_view text) {
  const std::string_view parameters = text.substr(0, text.find('\n'));
  PodObject pod;
  // The API server lets only UTF-8 through, and the groups' own parser sees to that for them.
  if (std::ranges::any_of(parameters, [](unsigned char each) { return each > 0x7F; })) return false;
  pod.meta.annotations = {{std::string(keys::kGangParameters), std::string(parameters)},
                          {std::string(keys::kTaskGroups), std::string(text.substr(parameters.size()))}};
  const GangDeclaration declared = gang_of(pod);
  if (!declared.gang) return false;
  require(declared.error.empty() && declared.gang->timeout > Duration::zero(), "a gang has a timeout and no error");
  std::int64_t members = 0;
  for (const TaskGroup& group : declared.gang->groups) {
    members += group.min_member;
    require(group.min_member > 0 && members <= kMostGangMembers, "a gang's size is within its limits");
    check_placeholder({.id = "app", .name_space = "default", .gang = declared.gang}, group);
  }
  return true;
}

void collect_gangs(const YamlNode& node, Seeds& seeds) {
  if (const YamlNode* groups = node.find(keys::kTaskGroups)) {
    seeds.push_back(node[keys::kGangParameters].text + "\n" + groups->text);
  }
  for (const YamlNode& child : node.children) collect_gangs(child, seeds);
}

Seeds task_group_seeds() {
  Seeds seeds{R"(gangSchedulingStyle=Hard placeholderTimeoutInSeconds=30
    [{"name": "a", "minMember": 2, "minResource": {"cpu": "500m", "nvidia.com/gpu": 1}, "labels": {"x": "y"},
      "annotations": {"x": "y"}, "nodeSelector": {"zone": "a"}, "tolerations": [{"Key": "k", "operator": "Exists"}],
      "affinity": {"podAntiAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": [{"topologyKey": "zone",
        "labelSelector": {"matchExpressions": [{"key": "x", "operator": "In", "values": ["y"]}]}}]}},
      "topologySpreadConstraints": [{"maxSkew": 1, "topologyKey": "zone", "whenUnsatisfiable": "DoNotSchedule",
        "labelSelector": {"matchLabels": {"x": "y"}}}]}])"};
  for (const std::string& text : yaml_files_under("examples")) {
    for (const YamlNode& document : parse_yaml(text, "an example")) collect_gangs(document, seeds);
  }
  return seeds;
}

void check_terms(const GroupTerms& terms) {
  if (!terms.unsupported.empty()) return;
  std::int64_t in_tasks = 0;
  for (const TaskMinimum& task : terms.tasks) in_tasks += task.minimum;
  require(terms.minimum > 0 && in_tasks <= terms.minimum, "a group has a minimum, and its tasks ask for no more");
}

// The text is read as each kind that declares a group.
bool check_group_sources(std::string_view text) {
  bool is_accepted = false;
  for (const Kind kind : {Kind::KubernetesGroup, Kind::PluginsGroup, Kind::VolcanoGroup, Kind::Job, Kind::JobSet,
                          Kind::LeaderWorkerSet}) {
    const std::optional<Object> object = unless_refused([&] { return ObjectDecoder().decode(kind, text); });
    if (!object) continue;
    is_accepted = true;
    if (const auto* group = std::get_if<KubernetesGroupObject>(&*object)) check_terms(group->body.terms);
    if (const auto* group = std::get_if<PluginsGroupObject>(&*object)) check_terms(group->body.terms);
    if (const auto* group = std::get_if<VolcanoGroupObject>(&*object)) check_terms(group->body.terms);
    if (const auto* job = std::get_if<JobObject>(&*object)) require(job->minimum > 0, "a Job has a minimum");
  }
  return is_accepted;
}

Seeds group_source_seeds() {
  Seeds seeds{R"({"metadata": {"name": "a"}, "spec": {"minMember": 3, "minTaskMember": {"head": 1}, "queue": "q",
      "networkTopology": {"mode": "hard", "highestTierAllowed": 1}}})",
              R"({"metadata": {"name": "a"}, "spec": {"schedulingPolicy": {"gang": {"minCount": 2}},
      "schedulingConstraints": {"topology": [{"key": "rack"}]}}})",
              R"({"metadata": {"name": "a"}, "spec": {"startupPolicy": "LeaderReady", "leaderWorkerTemplate":
      {"size": 2, "workerTemplate": {"metadata": {"annotations": {"rota/gang": "true"}}}}}})"};
  for (const YamlNode& document : parse_yaml(*read_if_present("examples/training.yaml"), "an example")) {
    seeds.push_back(to_json(document));
  }
  return seeds;
}

Seeds queues_seeds() {
  Seeds seeds = yaml_files_under("tests/engine/config/samples");
  seeds.push_back(*read_if_present("examples/counts-agree-after-delete.yaml"));
  seeds.push_back(*read_if_present("examples/demo.yaml"));
  return seeds;
}

Seeds yaml_seeds() {
  Seeds seeds = yaml_files_under("tests/engine/config/samples/valid");
  seeds.emplace_back(R"({"a": ["\ud83d\ude00", "\t", -1.5e3, null]})");
  seeds.emplace_back("- [0x1F, 0o17, 1_000, .inf, ~, yes, !!str 1]\n---\na: |\n  text\n");
  return seeds;
}

Seeds acl_seeds() { return {"*", "ann,bob$ admins,dev-ops", " admins", "ann *", "ann,1st"}; }

}  // namespace

std::vector<Target> document_targets() {
  return {{"yaml", check_yaml, yaml_seeds},
          {"queues", check_queues, queues_seeds},
          {"acl", check_acl, acl_seeds},
          {"task_groups", check_task_groups, task_group_seeds},
          {"group_sources", check_group_sources, group_source_seeds}};
}

}  // namespace rota::fuzz
