#include "storage/buckets/s3_settings.h"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <cstdlib>
#include <initializer_list>

#include "storage/buckets/open_bucket.h"
#include "storage/buckets/text.h"

namespace rota::buckets {
namespace {

struct Variable {
  const char* name = "";
  std::string value;

  // Any value may be a secret, if only by mistake.
  [[noreturn]] void refuse(std::string_view why) const { throw BadBucketUrl(fmt::format("{} {}", name, why)); }
};

// The first that is not blank. The value of a Kubernetes Secret often ends in a line break.
Variable variable(std::initializer_list<const char*> names) {
  for (const char* name : names) {
    const char* const value = std::getenv(name);
    Variable found{name, boost::trim_copy(std::string(value != nullptr ? value : ""))};
    if (has_control_character(found.value)) found.refuse("must have no line break or other control character inside");
    if (!found.value.empty()) return found;
  }
  return {*names.begin(), ""};
}

void require_both_or_neither(const Variable& one, const Variable& other) {
  if (one.value.empty() == other.value.empty()) return;
  const auto& [set, unset] = one.value.empty() ? std::tie(other, one) : std::tie(one, other);
  set.refuse(fmt::format("is set, so {} must be too", unset.name));
}

std::string read_region() {
  const Variable region = variable({"AWS_REGION", "AWS_DEFAULT_REGION"});
  if (!is_word_of(region.value, "-_")) region.refuse("must be a region's name, such as eu-west-1");
  return region.value.empty() ? "us-east-1" : region.value;
}

// Empty for AWS's own.
std::string read_endpoint(const char* name_for_service) {
  const Variable endpoint = variable({name_for_service, "AWS_ENDPOINT_URL"});
  if (endpoint.value.empty()) return "";
  std::string url = boost::trim_right_copy_if(endpoint.value, boost::is_any_of("/"));
  const std::string lowered = boost::to_lower_copy(url);
  if (!(lowered.starts_with("http://") || lowered.starts_with("https://")) ||
      url.find_first_of("@?# ") != std::string::npos) {
    endpoint.refuse("must be a URL such as https://HOST:PORT, with no user, password or query");
  }
  return url;
}

std::string aws_host(std::string_view service, const std::string& region) {
  return fmt::format("{}.{}.amazonaws.com{}", service, region, region.starts_with("cn-") ? ".cn" : "");
}

std::string http_url_of(const std::string& bucket, const std::string& region) {
  const std::string endpoint = read_endpoint("AWS_ENDPOINT_URL_S3");
  if (!endpoint.empty()) return endpoint + "/" + bucket;
  // AWS's certificate covers one label before its own name, so no dots.
  const bool is_label = is_word_of(bucket, "-") && bucket == boost::to_lower_copy(bucket);
  return is_label ? fmt::format("https://{}.{}", bucket, aws_host("s3", region))
                  : fmt::format("https://{}/{}", aws_host("s3", region), bucket);
}

Keys read_keys() {
  const Variable id = variable({"AWS_ACCESS_KEY_ID"});
  const Variable secret = variable({"AWS_SECRET_ACCESS_KEY"});
  require_both_or_neither(id, secret);
  if (id.value.empty()) return {};
  return {id.value, secret.value, variable({"AWS_SESSION_TOKEN"}).value};
}

std::optional<WebIdentity> read_web_identity(const std::string& region) {
  const Variable file = variable({"AWS_WEB_IDENTITY_TOKEN_FILE"});
  const Variable role = variable({"AWS_ROLE_ARN"});
  require_both_or_neither(file, role);
  if (file.value.empty()) return std::nullopt;
  const std::string session = variable({"AWS_ROLE_SESSION_NAME"}).value;
  const std::string endpoint = read_endpoint("AWS_ENDPOINT_URL_STS");
  return WebIdentity{file.value, role.value, session.empty() ? "rota" : session,
                     endpoint.empty() ? "https://" + aws_host("sts", region) : endpoint};
}

}  // namespace

Settings settings_from_environment(const std::string& bucket) {
  Settings settings;
  settings.region = read_region();
  settings.bucket_url = http_url_of(bucket, settings.region);
  settings.ca_file = variable({"AWS_CA_BUNDLE"}).value;
  settings.keys = read_keys();
  if (settings.keys.id.empty()) settings.web_identity = read_web_identity(settings.region);
  return settings;
}

}  // namespace rota::buckets
