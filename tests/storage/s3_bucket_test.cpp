#include <fmt/core.h>

#include <future>

#include "tests/storage/scripted_s3.h"

namespace rota::buckets {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::FieldsAre;
using testing::HasSubstr;

class S3BucketTest : public ScriptedS3 {
 protected:
  static Answer page(const std::vector<std::string>& keys, const std::optional<std::string>& next = std::nullopt) {
    std::string body = fmt::format("<ListBucketResult><IsTruncated>{}</IsTruncated>", next.has_value());
    for (const std::string& key : keys) {
      body += "<Contents><Key>" + key +
              "</Key><LastModified>1970-01-02T00:00:01.250Z</LastModified><Size>5000000000</Size></Contents>";
    }
    return ok(body + "<NextContinuationToken>" + next.value_or("") + "</NextContinuationToken></ListBucketResult>");
  }

  std::string list_error(const std::vector<Answer>& answers) {
    store.script(answers);
    return error_of<BucketError>([&] { open()->list("f", "", Bucket::kAll); });
  }
};

TEST_F(S3BucketTest, SignsAConditionalCreate) {
  set("AWS_ACCESS_KEY_ID", "AKIDEXAMPLE\n");
  set("AWS_SESSION_TOKEN", "session\n");
  set("AWS_REGION", "eu-west-1\n");
  store.script({ok()});
  EXPECT_TRUE(s3_bucket("b", "a +%é", settings())({})->create("f/1", "abc"));
  const ScriptedServer::Heard put = store.heard().at(0);
  EXPECT_EQ(put.method_string(), "PUT");
  EXPECT_EQ(put.target(), "/b/a%20%2B%25%C3%A9/f/1");
  EXPECT_EQ(put.body(), "abc");
  EXPECT_EQ(put["If-None-Match"], "*");
  EXPECT_EQ(put["Content-MD5"], "kAFQmDzST7DWlj99KOF/cg==");
  EXPECT_EQ(put["x-amz-content-sha256"], "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  EXPECT_EQ(put["x-amz-security-token"], "session");
  EXPECT_THAT(std::string(put["Authorization"]),
              AllOf(HasSubstr("Credential=AKIDEXAMPLE/"), HasSubstr("/eu-west-1/s3/aws4_request"),
                    HasSubstr("if-none-match"), HasSubstr("x-amz-security-token")));
}

TEST_F(S3BucketTest, SharesAConnectionBetweenCallsAndHandles) {
  store.script({ok("one"), refusal(404, "NoSuchKey"), refusal(412, "PreconditionFailed"), ok()});
  const BucketOpener open = opener();
  EXPECT_EQ(open({})->read_all("1"), "one");
  EXPECT_EQ(open({})->read_all("2"), std::nullopt);
  EXPECT_FALSE(open({})->create("1", "one"));
  open({})->remove("1");
  EXPECT_EQ(store.connections(), 1U);
}

TEST_F(S3BucketTest, RetriesWhatPasses) {
  const std::string large(2 << 20, 'x');
  store.script({ScriptedServer::hang_up(), refusal(503, "SlowDown"), refusal(409, "ConditionalRequestConflict"), ok()});
  EXPECT_TRUE(open()->create("k", large));
  EXPECT_TRUE(store.heard().at(3).body() == large);
}

TEST_F(S3BucketTest, AsksBeforeSendingALargeBodyOnlyAfterAHangUp) {
  store.script({ScriptedServer::hang_up(), refusal(412, "PreconditionFailed")});
  EXPECT_FALSE(open()->create("k", std::string(2 << 20, 'x')));
  EXPECT_EQ(store.heard().at(0).count("Expect"), 0U);
  EXPECT_EQ(store.heard().at(1)["Expect"], "100-continue");
}

TEST_F(S3BucketTest, NeverReturnsHalfAReply) {
  store.script({{"HTTP/1.1 200 X\r\nContent-Length: 5\r\n\r\nwh", true}, ok("whole")});
  EXPECT_EQ(open()->read_all("k"), "whole");
}

TEST_F(S3BucketTest, GivesUpAfterAFewTries) {
  store.script(std::vector(10, refusal(500, "InternalError", "Try again.")));
  EXPECT_EQ(read_error(), "cannot read s3://b/p/k: HTTP 500 InternalError: Try again.");
  EXPECT_EQ(store.heard().size(), 4U);
}

TEST_F(S3BucketTest, TakesARefusalAsFinal) {
  store.script({refusal(403, "AccessDenied", "Locked.")});
  EXPECT_EQ(error_of<BucketError>([&] { open()->remove("k"); }),
            "cannot remove s3://b/p/k: HTTP 403 AccessDenied: Locked.");
  EXPECT_EQ(store.heard().size(), 1U);
}

TEST_F(S3BucketTest, TakesNoOther404ForAMissingObject) {
  store.script({refusal(404, "NoSuchBucket"), ScriptedServer::answer(404, "<html>Not here</html>"),
                refusal(404, "NoSuchBucket"), refusal(404, "NoSuchKey")});
  EXPECT_THAT(read_error(), HasSubstr("NoSuchBucket"));
  EXPECT_THAT(read_error(), HasSubstr("HTTP 404, and not a reply that S3 would give (at " + store.url()));
  EXPECT_THROW(open()->remove("k"), BucketError);
  EXPECT_NO_THROW(open()->remove("k"));
}

TEST_F(S3BucketTest, TakesNoWebPageForASuccess) {
  const Answer web_page = ScriptedServer::answer(200, "<html/>", "Server: console");
  EXPECT_THAT(list_error({web_page, web_page}), HasSubstr("not a reply that S3 would give"));
  EXPECT_THROW(open()->create("k", "x"), BucketError);
}

TEST_F(S3BucketTest, ReadsAPartHoweverTheStoreAnswers) {
  const Answer part = ScriptedServer::answer(206, "234", "Content-Range: bytes 2-4/10");
  store.script({part, ok("0123456789"), ok("01"), refusal(416, "InvalidRange"), part});
  const std::shared_ptr<Bucket> bucket = open();
  EXPECT_EQ(bucket->read("k", 2, 3), "234");
  EXPECT_EQ(bucket->read("k", 2, 3), "234");
  EXPECT_EQ(bucket->read("k", 5, 3), "");
  EXPECT_EQ(bucket->read("k", 20, Bucket::kAll), "");
  EXPECT_THROW(bucket->read("k", 3, 3), BucketError);
  EXPECT_EQ(store.heard().at(0)["Range"], "bytes=2-4");
  EXPECT_EQ(store.heard().at(3)["Range"], "bytes=20-");
}

TEST_F(S3BucketTest, ListsAcrossPagesUntilItHasEnough) {
  store.script({page({"p/f/2"}, "a+/="), page({}, "b"), page({"p/f/3&amp;", "p/f/4"}, "c")});
  EXPECT_THAT(open()->list("f", "1", 2),
              ElementsAre(FieldsAre("2", 5'000'000'000U, 86'401'250), FieldsAre("3&", testing::_, testing::_)));
  const std::vector<ScriptedServer::Heard> heard = store.heard();
  ASSERT_EQ(heard.size(), 3U);
  EXPECT_EQ(heard[0].target(), "/b/?delimiter=%2F&list-type=2&max-keys=2&prefix=p%2Ff%2F&start-after=p%2Ff%2F1");
  EXPECT_THAT(std::string(heard[1].target()), testing::StartsWith("/b/?continuation-token=a%2B%2F%3D&delimiter="));
}

TEST_F(S3BucketTest, ListsNoFolder) {
  store.script({page({"p/f/", "p/f/0/inner", "p/f/1"})});
  EXPECT_THAT(open()->list("f", "", 10), ElementsAre(FieldsAre("1", testing::_, testing::_)));
}

TEST_F(S3BucketTest, RefusesAListThatItCannotTrust) {
  EXPECT_THAT(list_error({page({"p/f/2", "p/f/1"})}), HasSubstr("in order"));
  EXPECT_THAT(list_error({page({"p/f/1"}, "")}), HasSubstr("no next page"));
  EXPECT_THAT(list_error({page({}, "same"), page({}, "same")}), HasSubstr("no next page"));
  EXPECT_THAT(list_error({page({"other/1"})}), HasSubstr("not a reply"));
  EXPECT_THAT(list_error({ok("<ListBucketResult><IsTruncated>false</IsTruncated>")}), HasSubstr("not a reply"));
  EXPECT_THAT(list_error({page({"p/f/" + std::string(9 << 20, 'x')})}), HasSubstr("not a reply"));
}

TEST_F(S3BucketTest, NamesTheRightRegionAndFollowsNoRedirect) {
  store.script({ScriptedServer::answer(307, "", "x-amz-bucket-region: eu-west-3\r\nLocation: " + sts.url()),
                ScriptedServer::answer(400, "<Error><Code>Malformed</Code><Region>eu-west-2</Region></Error>")});
  EXPECT_THAT(read_error(), HasSubstr("in the region eu-west-3, not us-east-1: set AWS_REGION"));
  EXPECT_THAT(read_error(), HasSubstr("in the region eu-west-2"));
  EXPECT_EQ(sts.connections(), 0U);
}

TEST_F(S3BucketTest, NamesTheVariablesWhenItHasNoCredentials) {
  set("AWS_ACCESS_KEY_ID", "");
  set("AWS_SECRET_ACCESS_KEY", "");
  store.script({refusal(403, "AccessDenied")});
  EXPECT_THAT(read_error(), HasSubstr("no credentials: set AWS_ACCESS_KEY_ID"));
  EXPECT_EQ(store.heard().at(0).count("Authorization"), 0U);
}

TEST_F(S3BucketTest, RepeatsNoSecret) {
  set("AWS_SESSION_TOKEN", "FwoG/ZXIv+YXdz/EBYa");
  store.script({refusal(403, "Echo", std::string(kSecret) + " AKIDEXAMPLE FwoG%2FZXIv%2BYX Signature=0a1b, end")});
  EXPECT_EQ(read_error(), "cannot read s3://b/p/k: HTTP 403 Echo: [hidden] [hidden] [hidden] Signature=[hidden], end");
}

TEST_F(S3BucketTest, KeepsAServersWordsShortAndOnOneLine) {
  store.script({refusal(403, "Long", "one\ntwo\x1b" + std::string(1 << 20, 'x'))});
  EXPECT_THAT(read_error(), AllOf(HasSubstr("Long: one two xxx"), testing::SizeIs(testing::Lt(400U))));
}

TEST_F(S3BucketTest, GivesUpOnASilentStore) {
  patience.without_progress = std::chrono::milliseconds(1);
  store.script({ScriptedServer::silence()});
  EXPECT_THAT(read_error(), HasSubstr("no answer for 0.001 s"));
}

TEST_F(S3BucketTest, StopsAWaitForAReplyOrForTheNextTry) {
  patience.first_pause = std::chrono::hours(1);
  store.script({ScriptedServer::silence(), refusal(503, "SlowDown")});
  for (const std::size_t requests : {1, 2}) {
    std::stop_source source;
    const std::shared_ptr<Bucket> bucket = opener()(source.get_token());
    auto error = std::async(std::launch::async, [&] { return error_of<BucketError>([&] { bucket->read_all("k"); }); });
    store.heard(requests);
    source.request_stop();
    EXPECT_EQ(error.get(), "cannot read s3://b/p/k: the request was stopped");
  }
}

}  // namespace
}  // namespace rota::buckets
