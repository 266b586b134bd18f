#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <map>
#include <optional>

#include "storage/buckets/s3_bucket.h"
#include "tests/storage/scratch.h"
#include "tests/storage/scripted_server.h"

namespace rota::buckets {

// Points the AWS_* variables at scripted servers, for the length of a test.
class ScriptedS3 : public testing::Test {
 protected:
  using Answer = ScriptedServer::Answer;

  static constexpr const char* kSecret = "wJalr/K7MDENG+bPxRfiCYsecret";

  ScriptedS3() {
    for (const char* name : {"AWS_SESSION_TOKEN", "AWS_REGION", "AWS_DEFAULT_REGION", "AWS_ENDPOINT_URL_S3",
                             "AWS_CA_BUNDLE", "AWS_WEB_IDENTITY_TOKEN_FILE", "AWS_ROLE_ARN", "AWS_ROLE_SESSION_NAME"}) {
      set(name, "");
    }
    set("no_proxy", "*");
    set("AWS_ENDPOINT_URL", store.url());
    set("AWS_ENDPOINT_URL_STS", sts.url());
    set("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE");
    set("AWS_SECRET_ACCESS_KEY", kSecret);
  }

  ~ScriptedS3() override {
    for (const auto& [name, value] : before_) value ? setenv(name.c_str(), value->c_str(), 1) : unsetenv(name.c_str());
  }

  void set(const char* name, const std::string& value) {
    const char* const old = std::getenv(name);
    before_.try_emplace(name, old != nullptr ? std::optional<std::string>(old) : std::nullopt);
    setenv(name, value.c_str(), 1);
  }

  Settings settings() const {
    Settings settings = settings_from_environment("b");
    settings.patience = patience;
    return settings;
  }

  BucketOpener opener() const { return s3_bucket("b", "p", settings()); }
  std::shared_ptr<Bucket> open() const { return opener()({}); }
  std::string read_error() const {
    return error_of<BucketError>([&] { open()->read_all("k"); });
  }

  static Answer ok(const std::string& body = "") { return ScriptedServer::answer(200, body); }
  static Answer refusal(int status, const std::string& code, const std::string& message = "") {
    return ScriptedServer::answer(status, "<Error><Code>" + code + "</Code><Message>" + message + "</Message></Error>");
  }

  ScriptedServer store;
  ScriptedServer sts;
  Patience patience{.to_connect = std::chrono::hours(1), .without_progress = std::chrono::hours(1), .first_pause = {}};

 private:
  std::map<std::string, std::optional<std::string>> before_;
};

}  // namespace rota::buckets
