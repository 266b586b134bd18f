#include "storage/buckets/open_bucket.h"

#include "tests/storage/scripted_s3.h"

namespace rota::buckets {
namespace {

using testing::HasSubstr;
using testing::Not;

class OpenBucket : public ScriptedS3 {
 protected:
  static std::string complaint(std::string_view url) {
    return error_of<BadBucketUrl>([&] { bucket_at(url); });
  }
};

TEST_F(OpenBucket, TellsAUrlFromAPath) {
  for (const char* url : {"s3://b", "GS://", "git+ssh://h/p", "file:///d", "s3:/b"}) EXPECT_TRUE(is_url(url)) << url;
  for (const char* path : {"", "://", "a:/b", "./s3://b", "/var/a://b", "3://b"}) EXPECT_FALSE(is_url(path)) << path;
}

TEST_F(OpenBucket, SpellsAUrlOneWayAndAsksNothing) {
  EXPECT_EQ(bucket_at("S3://b//p/q/")({})->url(), "s3://b/p/q");
  EXPECT_EQ(bucket_at("s3://b/")({})->url_of("k"), "s3://b/k");
  EXPECT_EQ(bucket_at("File:///mnt//a b/")({})->url(), "file:///mnt/a b");
  EXPECT_EQ(store.connections(), 0U);
}

TEST_F(OpenBucket, SaysWhatIsWrongWithAUrl) {
  EXPECT_EQ(complaint("gs://b/p"), "gs://b/p has an unknown scheme: write s3://BUCKET/PREFIX or file:///DIR");
  const std::map<std::string, std::string> causes{
      {"/var/log", "URL is s3://"},    {"s3://", "names no bucket"},       {"s3:///p", "names no bucket"},
      {"s3://a b/p", "name a bucket"}, {"s3://../p", "name a bucket"},     {"s3://host:9000/b", "port"},
      {"s3://b/p?x=1", "query"},       {"s3://b/p/../q", "'..'"},          {"s3://b/p\n", "line break"},
      {"file://relative", "absolute"}, {"file:///", "names no directory"}, {"file:///a/./b", "'.'"}};
  for (const auto& [url, cause] : causes) EXPECT_THAT(complaint(url), HasSubstr(cause)) << url;
}

TEST_F(OpenBucket, ShowsNoPassword) {
  for (const char* url : {"s3://me:hunter2@b/p", "s3://me:x/hunter2@b", "s3://hunter2@b", "ftp://me:hunter2@h",
                          "s3://b/p?key=hunter2", "file://me:hunter2@h/d", "me:hunter2@h"}) {
    EXPECT_THAT(complaint(url), testing::AllOf(Not(""), Not(HasSubstr("hunter2")))) << url;
  }
}

TEST_F(OpenBucket, NamesAVariableThatCannotBeRight) {
  const auto complaint_with = [&](const char* name, const std::string& value) {
    const std::string before = std::getenv(name);
    set(name, value);
    std::string message = complaint("s3://b");
    set(name, before);
    return message;
  };
  EXPECT_EQ(complaint_with("AWS_SECRET_ACCESS_KEY", " \n"),
            "AWS_ACCESS_KEY_ID is set, so AWS_SECRET_ACCESS_KEY must be too");
  EXPECT_THAT(complaint_with("AWS_REGION", "eu/west"), HasSubstr("AWS_REGION must"));
  EXPECT_THAT(complaint_with("AWS_SESSION_TOKEN", "a\r\nb"), HasSubstr("AWS_SESSION_TOKEN must"));
  for (const char* endpoint : {"minio:9000", "http://", "file:///d", "http://me:hunter2@127.0.0.1"}) {
    EXPECT_EQ(complaint_with("AWS_ENDPOINT_URL", endpoint),
              "AWS_ENDPOINT_URL must be a URL such as https://HOST:PORT, with no user, password or query");
  }
}

TEST_F(OpenBucket, PrefersTheMoreExactVariable) {
  set("AWS_DEFAULT_REGION", "eu-west-1");
  EXPECT_EQ(settings().region, "eu-west-1");
  set("AWS_REGION", "eu-west-2");
  set("AWS_ENDPOINT_URL_S3", store.url() + "/s3/\n");
  set("AWS_ROLE_ARN", "unused beside keys");
  EXPECT_EQ(settings().region, "eu-west-2");
  EXPECT_EQ(settings().bucket_url, store.url() + "/s3/b");
  EXPECT_FALSE(settings().web_identity);
}

TEST_F(OpenBucket, KnowsTheAddressesOfAws) {
  for (const char* name : {"AWS_ENDPOINT_URL", "AWS_ENDPOINT_URL_STS", "AWS_ACCESS_KEY_ID", "AWS_SECRET_ACCESS_KEY"}) {
    set(name, "");
  }
  set("AWS_WEB_IDENTITY_TOKEN_FILE", "/token");
  set("AWS_ROLE_ARN", "role");
  EXPECT_EQ(settings_from_environment("a-b").bucket_url, "https://a-b.s3.us-east-1.amazonaws.com");
  EXPECT_EQ(settings_from_environment("a.b").bucket_url, "https://s3.us-east-1.amazonaws.com/a.b");
  set("AWS_REGION", "cn-north-1");
  EXPECT_EQ(settings().web_identity->sts_url, "https://sts.cn-north-1.amazonaws.com.cn");
}

}  // namespace
}  // namespace rota::buckets
