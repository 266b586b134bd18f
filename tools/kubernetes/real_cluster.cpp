#include "tools/kubernetes/real_cluster.h"

#include "tools/kubernetes/actor_stamp.h"

namespace rota {
namespace {

WatchPosition pod_position(const State& known) {
  WatchPosition position{.version = known.pod_watch_version};
  for (const auto& [uid, pod] : known.pods_by_uid) position.existing.set(uid, true);
  return position;
}

// The client is not the watcher's, which is in the middle of its stream when it delivers.
Outlets checking_stamps(const Outlets& outlets, const std::shared_ptr<ApiClient>& client) {
  const auto deliver = [outlets, client](std::vector<Input> inputs) {
    check_actor_stamps(inputs, *client, outlets.troubles);
    outlets.deliver(std::move(inputs));
  };
  return {deliver, outlets.troubles, outlets.statistics};
}

}  // namespace

RealCluster::RealCluster(const ApiServer& server, RealClusterOptions options, const State& known,
                         const Outlets& outlets)
    : options_(std::move(options)),
      sender_(server, options_.reporter, outlets, options_.write_deadline, stop_.get_token()) {
  for (const Kind kind : kAllKinds) {
    WatchPosition position = kind == Kind::Pod ? pod_position(known) : WatchPosition{};
    spawn([this, server, kind, outlets, position = std::move(position)]() mutable {
      const std::unique_ptr<ApiClient> client = server.client(stop_.get_token());
      Watcher(kind, options_.home_namespace, *client,
              kind == Kind::ConfigMap ? checking_stamps(outlets, server.client(stop_.get_token())) : outlets,
              std::move(position))
          .run();
    });
  }
  spawn([this] { sender_.run(); });
}

RealCluster::~RealCluster() { stop_.request_stop(); }

void RealCluster::spawn(std::function<void()> work) {
  threads_.emplace_back([this, work = std::move(work)] {
    try {
      work();
    } catch (const std::exception&) {
      options_.on_failure(std::current_exception());
    }
  });
}

}  // namespace rota
