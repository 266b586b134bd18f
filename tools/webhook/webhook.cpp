#include "tools/webhook/webhook.h"

#include <fmt/core.h>

#include <mutex>
#include <thread>

#include "replay/log/point.h"
#include "tools/kubernetes/watcher.h"
#include "tools/webhook/registration.h"
#include "tools/webhook/review.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

constexpr Duration kTick = 100ms;
// Well below the time that Trust gives replicas to notice a new authority.
constexpr Duration kSecretInterval = 10s;
// An update holds two objects, each of up to 3 MB.
constexpr std::size_t kMostReviewBytes = std::size_t{8} << 20U;

class Webhook {
 public:
  Webhook(const WebhookOptions& options, const ApiServer& cluster, const std::stop_token& stop)
      : options_(options), client_(cluster.client(stop)), policy_(options.scheduler_name, options.home_namespace) {
    for (const Kind kind : {Kind::Namespace, Kind::PriorityClass, Kind::ConfigMap}) {
      watchers_.emplace_back([this, cluster, kind](const std::stop_token& done) {
        const std::unique_ptr<ApiClient> client = cluster.client(done);
        const auto deliver = [this](const std::vector<Input>& inputs) { take(inputs); };
        Watcher(kind, options_.home_namespace, *client, {deliver, troubles_, statistics_}).run();
      });
    }
  }

  void run() {
    BackOff back_off;
    Monotonic::time_point next_look = Monotonic::now();
    bool renewing = true;
    while (client_->pause(kTick)) {
      // Answering before the settings are known would send pods to the wrong scheduler.
      const std::optional<std::string> service = configured_service();
      if (!service) continue;
      const bool requested = options_.is_renewal_requested();
      renewing = renewing || requested;
      const bool renamed = registered_ && registered_->service != *service;
      if (!requested && !renamed && Monotonic::now() < next_look) continue;
      const bool worked = refresh(*service, renewing);
      if (worked) {
        renewing = false;
        back_off.reset();
      } else if (renamed) {
        registered_.reset();
      }
      next_look = Monotonic::now() + (worked ? kSecretInterval : back_off.next());
    }
  }

 private:
  void take(const std::vector<Input>& inputs) {
    const std::scoped_lock lock(mutex_);
    for (const Input& input : inputs) {
      for (const std::string& warning : policy_.take(input)) log_line(Severity::Warning, warning);
    }
  }

  void set_bundle(const std::string& bundle) {
    const std::scoped_lock lock(mutex_);
    policy_.set_bundle(bundle);
  }

  // Unset until everything has been listed.
  std::optional<std::string> configured_service() {
    const std::scoped_lock lock(mutex_);
    return policy_.is_complete() ? std::optional(policy_.settings().service) : std::nullopt;
  }

  // Brings the authorities, the certificate and the registration up to date. False if the API server stood in the way.
  bool refresh(const std::string& service, bool renewing) {
    const std::string& home = options_.home_namespace;
    const std::optional<StoredAuthorities> authorities = keep_authorities(*client_, home, renewing, troubles_);
    if (!authorities) return false;
    std::vector<std::string> hosts{fmt::format("{}.{}", service, home), fmt::format("{}.{}.svc", service, home)};
    if (!options_.url_host.empty()) hosts.push_back(options_.url_host);
    if (trust_.follow(*authorities, hosts, wall_clock(), renewing)) serve(trust_.identity());

    Registration wanted{home, service, options_.url, trust_.bundle(), options_.scheduler_name};
    if (!renewing && registered_ == wanted) return true;
    set_bundle(wanted.bundle);
    if (!register_webhooks(*client_, wanted, troubles_)) return false;
    registered_ = std::move(wanted);
    log_line(Severity::Info, "registered with the API server");
    return true;
  }

  void serve(const TlsIdentity& identity) {
    if (server_) {
      server_->replace_identity(identity);
      log_line(Severity::Info, "serving with a new certificate");
      return;
    }
    server_.emplace(HttpServerOptions{.listen = options_.listen, .tls = identity, .max_body_bytes = kMostReviewBytes},
                    [this](const HttpRequest& request, const std::shared_ptr<HttpExchange>& exchange) {
                      const std::scoped_lock lock(mutex_);
                      exchange->reply(answer_webhook_request(request, policy_));
                    });
    log_line(Severity::Info, fmt::format("serving admission reviews on port {}", server_->port()));
  }

  const WebhookOptions& options_;
  std::unique_ptr<ApiClient> client_;
  TroubleLog troubles_;
  DaemonStatistics statistics_;
  Trust trust_;
  std::optional<Registration> registered_;

  std::mutex mutex_;
  AdmissionPolicy policy_;  // Guarded by `mutex_`.

  // Last, so that their threads end before what they use.
  std::optional<HttpServer> server_;
  std::vector<std::jthread> watchers_;
};

}  // namespace

void run_webhook(const WebhookOptions& options, const ApiServer& cluster, const std::stop_token& stop) {
  Webhook(options, cluster, stop).run();
}

}  // namespace rota
