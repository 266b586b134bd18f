#pragma once

#include <condition_variable>
#include <future>
#include <mutex>
#include <optional>

#include "engine/objects/yaml.h"
#include "replay/log/follower.h"
#include "tests/harness/world.h"
#include "tests/storage/scratch.h"
#include "tools/http/api.h"

namespace rota {

// The client's end of one request.
class Answer : public HttpExchange {
 public:
  void reply(HttpResponse response) override;
  void begin_stream(HttpResponse head) override { reply(std::move(head)); }
  void send(std::string text) override;
  void end_stream(HttpHeaders /*trailers*/) override {}
  void cut_off() override { open = false; }
  std::size_t backlog() const override { return unread; }
  bool is_open() const override { return open; }

  // What has come, once its body holds `text`. Throws if that takes too long.
  HttpResponse await(std::string_view text = "");

  std::atomic<bool> open = true;
  std::atomic<std::size_t> unread = 0;

 private:
  std::mutex mutex_;
  std::condition_variable news_;
  std::optional<HttpResponse> response_;
};

// The API over a real log, which a simulated cluster writes.
class Served {
 public:
  explicit Served(std::string_view manifests, const WorldOptions& world_options = {}, ApiOptions options = {});
  ~Served() { stop(); }

  // A new API, writer and follower on the same directory.
  void restart();
  void stop();

  // Later requests are this member's, or this operator's; without one, a reader's. The first call restarts the API,
  // with tokens required.
  void act_as(const std::optional<Caller>& caller);
  // Likewise, for a user who has just these verbs, such as "get,member".
  void act_as(const Caller& caller, std::string_view verbs);

  std::shared_ptr<Answer> ask(HttpRequest request);
  HttpResponse get(const std::string& target) { return ask({.target = target})->await(); }
  // Throws unless the status is 200.
  YamlNode json(const std::string& target);

  Scratch scratch;
  World world;
  std::optional<LogWriter> writer;
  std::optional<Api> api;

 private:
  std::string token_;
  ApiOptions options_;
  std::optional<Follower> follower_;
  std::atomic<Time> now_;
};

// One document. `annotations` and `settings` continue a flow map.
std::string pod_manifest(std::string_view name, std::string_view app, std::string_view queue, std::string_view cpu,
                         std::string_view annotations = "", std::string_view user = "ana");
std::string node_manifest(std::string_view name, std::string_view cpu);
std::string config_manifest(std::string_view queues, std::string_view settings = "");

// Follows "key.0.key".
const YamlNode& at(const YamlNode& root, std::string_view path);

}  // namespace rota
