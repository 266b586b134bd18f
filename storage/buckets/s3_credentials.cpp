#include "storage/buckets/s3_credentials.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <boost/algorithm/string/trim.hpp>
#include <pugixml.hpp>

#include "storage/bucket.h"
#include "storage/buckets/s3_retries.h"
#include "storage/buckets/text.h"
#include "storage/errors.h"
#include "storage/files.h"

namespace rota::buckets {
namespace {

// A renewal delays the request that makes it, so one that fails must not be tried by each.
constexpr std::chrono::minutes kPauseAfterFailedRenewal{1};
constexpr std::size_t kLongestToken = 64 << 10;

// Read anew each time, since the kubelet replaces it.
std::string read_token(const std::string& path) {
  try {
    std::string token = boost::trim_copy(File(path, O_RDONLY).read_at(0, kLongestToken));
    if (token.empty()) throw StorageError(path + " is empty");
    return token;
  } catch (const StorageError& error) {
    throw BucketError(fmt::format("AWS_WEB_IDENTITY_TOKEN_FILE: {}", error.what()));
  }
}

}  // namespace

Instant Credentials::system_time() {
  return std::chrono::floor<std::chrono::milliseconds>(std::chrono::system_clock::now());
}

Keys Credentials::current(const std::stop_token& stop) {
  const Settings& settings = connections_.settings();
  if (!settings.web_identity) return settings.keys;

  std::unique_lock lock(mutex_);
  const auto is_valid = [this] { return now_() < loan_.expiry; };
  if (!renewal_ended_.wait(lock, stop, [&] { return is_valid() || !is_renewing_; })) {
    throw BucketError(stopped_reply().failure);
  }
  if (is_renewing_ || (is_valid() && now_() < renew_at_)) return loan_.keys;

  is_renewing_ = true;
  lock.unlock();
  std::optional<Loan> fresh;
  std::string failure;
  try {
    fresh = borrow(*settings.web_identity, stop);
  } catch (const std::exception& error) {
    failure = error.what();
  }
  lock.lock();
  is_renewing_ = false;
  renewal_ended_.notify_all();

  if (fresh) {
    loan_ = *std::move(fresh);
    renew_at_ = now_() + (loan_.expiry - now_()) / 2;
  } else if (is_valid() && !stop.stop_requested()) {
    spdlog::warn("Keeping the bucket's credentials, which are still valid: {}", failure);
    renew_at_ = now_() + kPauseAfterFailedRenewal;
  } else {
    throw BucketError(failure);
  }
  return loan_.keys;
}

bool Credentials::replace(const Keys& refused) {
  if (!connections_.settings().web_identity) return false;
  const std::lock_guard lock(mutex_);
  if (loan_.keys.session_token == refused.session_token) loan_.expiry = {};
  return true;
}

Credentials::Loan Credentials::borrow(const WebIdentity& identity, const std::stop_token& stop) const {
  const std::string token = read_token(identity.token_file);
  const std::string form = fmt::format(
      "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn={}&RoleSessionName={}&WebIdentityToken={}",
      percent_encoded(identity.role), percent_encoded(identity.session_name), percent_encoded(token));
  const Reply reply =
      send_with_retries(connections_, {.method = "POST", .url = identity.sts_url + "/", .body = form}, stop);

  pugi::xml_document document;
  const bool is_whole = document.load_buffer(reply.body.data(), reply.body.size());
  const pugi::xml_node lent =
      document.first_element_by_path("AssumeRoleWithWebIdentityResponse/AssumeRoleWithWebIdentityResult/Credentials");
  const auto field = [&](const char* name) { return boost::trim_copy(std::string(lent.child_value(name))); };
  const Keys keys{field("AccessKeyId"), field("SecretAccessKey"), field("SessionToken")};
  const std::optional<Instant> expiry = parse_instant(field("Expiration").c_str());
  if (reply.status != 200 || !is_whole || !expiry || keys.id.empty() || keys.secret.empty() ||
      has_control_character(keys.id + keys.session_token)) {
    throw BucketError(
        fmt::format("cannot assume the role {} at {}: {}", identity.role, identity.sts_url, explain(reply, {token})));
  }
  return {keys, *expiry};
}

}  // namespace rota::buckets
