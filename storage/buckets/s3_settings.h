#pragma once

#include <chrono>
#include <optional>
#include <string>

namespace rota::buckets {

struct Keys {
  std::string id;  // Empty for unsigned requests.
  std::string secret;
  std::string session_token;
};

struct WebIdentity {
  std::string token_file;
  std::string role;
  std::string session_name;
  std::string sts_url;
};

struct Patience {
  std::chrono::milliseconds to_connect{3'000};
  std::chrono::milliseconds without_progress{10'000};
  std::chrono::milliseconds first_pause{50};  // It doubles with each try.
  int tries = 4;
};

struct Settings {
  std::string bucket_url;  // http or https, without a closing slash.
  std::string region;
  std::string ca_file;
  Keys keys;
  std::optional<WebIdentity> web_identity;
  Patience patience;
};

// From the AWS_* variables. Throws BadBucketUrl if they cannot be right.
Settings settings_from_environment(const std::string& bucket);

}  // namespace rota::buckets
