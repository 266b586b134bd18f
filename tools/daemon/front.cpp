#include "tools/daemon/front.h"

#include <fmt/core.h>

#include "tools/http/listen_address.h"
#include "tools/kubernetes/credentials.h"

namespace rota {
namespace {

TlsIdentity identity_from(const WatchedFiles::Texts& texts) { return {texts.at(0), texts.at(1)}; }

}  // namespace

bool is_loopback(std::string_view address) { return is_loopback_host(parse_listen_address(address).host); }

Front::Front(const FrontOptions& options, ApiOptions api, TroubleLog& troubles) {
  if (options.token_reviewer != nullptr) {
    review_.emplace([this, server = *options.token_reviewer] { return server.client(stop_.get_token()); }, troubles);
    api.authorize = std::bind_front(&AccessReview::check, &*review_);
  }
  HttpServerOptions listener{.listen = options.listen};
  if (!options.tls_certificate_file.empty()) {
    identity_.emplace(std::vector{options.tls_certificate_file, options.tls_key_file}, kMostCredentialBytes);
    listener.tls = identity_from(identity_->texts());
  }
  api_.emplace(std::move(api));
  try {
    server_.emplace(listener, api_->handler());
  } catch (const InputError& error) {
    if (!identity_) throw;
    throw InputError(
        fmt::format("serving {} and {}: {}", options.tls_certificate_file, options.tls_key_file, error.what()));
  }
  if (identity_) {
    const auto replace = [this](const WatchedFiles::Texts& texts) {
      server_->replace_identity(identity_from(texts));
      log_line(Severity::Info, "serving the new TLS certificate");
    };
    identity_watch_ = identity_->watch(replace, troubles);
  }

  const std::string host = options.listen.substr(0, options.listen.rfind(':'));
  address_ = fmt::format("{}:{}", host, server_->port());
  log_line(Severity::Info, fmt::format("the web page and REST are at {}://{}:{}/", identity_ ? "https" : "http",
                                       host.empty() ? "localhost" : host, server_->port()));
  if (is_loopback(options.listen)) return;
  if (!review_) {
    troubles.warn(
        fmt::format("listening on {}, beyond loopback, without --require-tokens: anyone who can reach it "
                    "can read about every application, pod and user",
                    options.listen));
  } else if (!identity_) {
    troubles.warn(
        fmt::format("listening on {} without --tls-cert: bearer tokens cross the network unencrypted", options.listen));
  }
}

Front::~Front() {
  stop_.request_stop();
  api_->detach();
}

void Front::follow(LogWriter& writer, const Replica* replica, Ending& ending) {
  follower_.emplace(writer, std::vector{api_->listener()},
                    [&ending](std::exception_ptr failure) { ending.fail(std::move(failure)); });
  api_->attach(writer, *follower_, replica);
}

EventListener* Front::show(const ViewedLog& log) {
  api_->attach(log);
  return api_->listener();
}

}  // namespace rota
