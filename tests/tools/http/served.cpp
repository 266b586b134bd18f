#include "tests/tools/http/served.h"

#include <fmt/format.h>

#include "engine/objects/text.h"

namespace rota {
namespace {

// A token is VERB,VERB|USER|GROUP|GROUP.
TokenVerdict review_test_token(std::string_view token, std::string_view verb, std::string_view /*path*/) {
  const std::vector<std::string_view> parts = split(token, '|');
  if (parts.size() < 2) return Access::Unauthenticated;
  return {std::ranges::count(split(parts[0], ','), verb) > 0 ? Access::Granted : Access::Forbidden,
          {std::string(parts[1]), {parts.begin() + 2, parts.end()}}};
}

}  // namespace

void Answer::reply(HttpResponse response) {
  const std::lock_guard lock(mutex_);
  response_ = std::move(response);
  news_.notify_all();
}

void Answer::send(std::string text) {
  const std::lock_guard lock(mutex_);
  response_->body += text;
  news_.notify_all();
}

HttpResponse Answer::await(std::string_view text) {
  std::unique_lock lock(mutex_);
  const auto has_come = [&] { return response_ && response_->body.find(text) != std::string::npos; };
  if (!news_.wait_for(lock, std::chrono::seconds(60), has_come)) throw std::runtime_error("no answer");
  return *response_;
}

Served::Served(std::string_view manifests, const WorldOptions& world_options, ApiOptions options)
    : world(manifests, world_options), options_(std::move(options)) {
  options_.data = scratch / "data";
  if (!options_.is_ready) options_.is_ready = [] { return true; };
  options_.now = [this] { return now_.load(); };
  restart();
  for (const Frame& frame : world.frames()) writer->commit(frame);
  world.after_commit = [this](const Frame& frame) {
    writer->commit(frame);
    now_ = frame.time;
  };
}

void Served::restart() {
  stop();
  api.emplace(options_);
  writer.emplace(options_.data, LogWriterOptions{.snapshot_interval = 1000});
  writer->recover();
  follower_.emplace(*writer, std::vector{api->listener()});
  api->attach(*writer, *follower_);
}

void Served::stop() {
  if (api) api->detach();
  follower_.reset();
  writer.reset();
}

void Served::act_as(const std::optional<Caller>& caller) {
  if (!caller) return act_as({"reader"}, "get");
  act_as(*caller, caller->is_operator ? "get,command" : "member");
}

void Served::act_as(const Caller& caller, std::string_view verbs) {
  if (token_.empty()) {
    options_.authorize = review_test_token;
    restart();
  }
  token_ = fmt::format("{}|{}|{}", verbs, caller.user, fmt::join(caller.groups, "|"));
  if (caller.groups.empty()) token_.pop_back();
}

std::shared_ptr<Answer> Served::ask(HttpRequest request) {
  if (!token_.empty()) request.headers.emplace_back("authorization", "Bearer " + token_);
  auto answer = std::make_shared<Answer>();
  api->handler()(std::move(request), answer);
  return answer;
}

YamlNode Served::json(const std::string& target) {
  const HttpResponse response = get(target);
  if (response.status != 200) throw std::runtime_error(target + ": " + response.body);
  return parse_yaml(response.body, target).at(0);
}

std::string pod_manifest(std::string_view name, std::string_view app, std::string_view queue, std::string_view cpu,
                         std::string_view annotations, std::string_view user) {
  return fmt::format(R"(---
apiVersion: v1
kind: Pod
metadata:
  name: {}
  annotations: {{yunikorn.apache.org/app-id: '{}', yunikorn.apache.org/queue: '{}',
                 yunikorn.apache.org/user.info: '{{"user": "{}", "groups": ["data"]}}', {}}}
spec:
  schedulerName: yunikorn
  restartPolicy: Never
  containers: [{{name: main, image: x, resources: {{requests: {{cpu: '{}'}}}}}}]
)",
                     name, app, queue, user, annotations, cpu);
}

std::string node_manifest(std::string_view name, std::string_view cpu) {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: Node, metadata: {{name: {}}}, "
      "status: {{allocatable: {{cpu: '{}', memory: 8Gi, pods: '5000'}}}}}}\n",
      name, cpu);
}

std::string config_manifest(std::string_view queues, std::string_view settings) {
  return fmt::format(
      "---\n{{apiVersion: v1, kind: ConfigMap, metadata: {{name: yunikorn-configs, namespace: yunikorn}}, "
      "data: {{queues.yaml: {}, {}}}}}\n",
      json_quoted(queues), settings);
}

const YamlNode& at(const YamlNode& root, std::string_view path) {
  const YamlNode* node = &root;
  for (const std::string_view step : split(path, '.')) {
    if (step.empty()) continue;
    node = node->is_list() ? &node->children.at(parse_integer<std::size_t>(step).value()) : &(*node)[step];
  }
  return *node;
}

}  // namespace rota
