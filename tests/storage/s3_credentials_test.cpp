#include "storage/buckets/s3_credentials.h"

#include <fmt/core.h>

#include <future>

#include "tests/storage/scripted_s3.h"

namespace rota::buckets {
namespace {

using std::chrono::minutes;
using testing::HasSubstr;

class WebIdentityTest : public ScriptedS3 {
 protected:
  WebIdentityTest() {
    set("AWS_ACCESS_KEY_ID", "");
    set("AWS_SECRET_ACCESS_KEY", "");
    set("AWS_WEB_IDENTITY_TOKEN_FILE", token_file);
    set("AWS_ROLE_ARN", "arn:aws:iam::1:role/rota");
    write_file(token_file, "first.signed.token\n");
    connections.emplace(settings());
    credentials.emplace(*connections, [this] { return Instant(now); });
  }

  static Answer loan(const std::string& id, const std::string& expiry = "1970-01-01T01:00:00Z") {
    return ok(
        fmt::format("<AssumeRoleWithWebIdentityResponse><AssumeRoleWithWebIdentityResult><Credentials>"
                    "<AccessKeyId>{0}</AccessKeyId><SecretAccessKey>secret-{0}</SecretAccessKey>"
                    "<SessionToken>session-{0}</SessionToken><Expiration>{1}</Expiration>"
                    "</Credentials></AssumeRoleWithWebIdentityResult></AssumeRoleWithWebIdentityResponse>",
                    id, expiry));
  }

  static Answer denial() {
    return ScriptedServer::answer(400,
                                  "<ErrorResponse><Error><Code>InvalidIdentityToken</Code>"
                                  "<Message>Not first.signed.token</Message></Error></ErrorResponse>");
  }

  std::string id_at(minutes time) {
    now = time;
    return credentials->current({}).id;
  }

  Scratch scratch;
  std::string token_file = scratch / "token";
  minutes now{0};
  std::optional<Connections> connections;
  std::optional<Credentials> credentials;
};

TEST_F(WebIdentityTest, RenewsHalfwayWithTheLatestToken) {
  sts.script({loan("A"), loan("B", "1970-01-01T01:30:00Z")});
  EXPECT_EQ(id_at(minutes(0)), "A");
  write_file(token_file, "second");
  EXPECT_EQ(id_at(minutes(29)), "A");
  EXPECT_EQ(id_at(minutes(30)), "B");
  EXPECT_EQ(sts.heard().at(0).body(),
            "Action=AssumeRoleWithWebIdentity&Version=2011-06-15&RoleArn=arn%3Aaws%3Aiam%3A%3A1%3Arole%2Frota"
            "&RoleSessionName=rota&WebIdentityToken=first.signed.token");
  EXPECT_THAT(sts.heard().at(1).body(), testing::EndsWith("&WebIdentityToken=second"));
}

TEST_F(WebIdentityTest, KeepsValidKeysWhenARenewalFails) {
  sts.script({loan("A"), denial(), denial(), loan("B", "1970-01-01T02:00:00Z")});
  EXPECT_EQ(id_at(minutes(0)), "A");
  EXPECT_EQ(id_at(minutes(59)), "A");
  EXPECT_EQ(id_at(minutes(59)), "A");
  EXPECT_EQ(sts.heard().size(), 2U);
  EXPECT_THAT(error_of<BucketError>([&] { id_at(minutes(60)); }),
              testing::EndsWith("HTTP 400 InvalidIdentityToken: Not [hidden]"));
  EXPECT_EQ(id_at(minutes(60)), "B");
}

TEST_F(WebIdentityTest, HoldsNoOtherThreadUpWhileItRenews) {
  sts.script({loan("A"), ScriptedServer::silence()});
  id_at(minutes(0));
  now = minutes(45);
  std::stop_source source;
  auto renewal = std::async(std::launch::async, [&] { return credentials->current(source.get_token()); });
  sts.heard(2);
  EXPECT_EQ(credentials->current({}).id, "A");
  source.request_stop();
  EXPECT_THROW(renewal.get(), BucketError);
}

TEST_F(WebIdentityTest, ReplacesKeysThatTheStoreRefuses) {
  sts.script({loan("A", "2200-01-01T00:00:00Z"), loan("B", "2200-01-01T00:00:00Z")});
  store.script({refusal(400, "ExpiredToken"), ok("bytes")});
  EXPECT_EQ(open()->read_all("k"), "bytes");
  EXPECT_EQ(store.heard().at(0)["x-amz-security-token"], "session-A");
  EXPECT_EQ(store.heard().at(1)["x-amz-security-token"], "session-B");
}

TEST_F(WebIdentityTest, SaysWhyItHasNoKeys) {
  sts.script({loan("A", "soon")});
  EXPECT_THAT(read_error(), HasSubstr("cannot read s3://b/p/k: cannot assume the role arn:aws:iam::1:role/rota"));
  std::filesystem::remove(token_file);
  EXPECT_THAT(read_error(), HasSubstr("AWS_WEB_IDENTITY_TOKEN_FILE: cannot open " + token_file));
  EXPECT_EQ(store.connections(), 0U);
}

}  // namespace
}  // namespace rota::buckets
