// The examples of "Signature Calculations for the Authorization Header" in Amazon S3's API reference.

#include "storage/buckets/s3_signature.h"

#include <gmock/gmock.h>

namespace rota::buckets {
namespace {

std::string authorization_of(const std::string& target, Headers headers) {
  constexpr std::time_t kMay24Of2013 = 1369353600;
  headers["x-amz-content-sha256"] = "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855";
  const Request request{.url = "https://examplebucket.s3.amazonaws.com" + target,
                        .headers = std::move(headers),
                        .keys = {"AKIDEXAMPLE", "wJalrXUtnFEMI/K7MDENG/bPxRfiCYEXAMPLEKEY"}};
  return signed_headers(request, "us-east-1", kMay24Of2013).at("authorization");
}

TEST(S3Signature, SignsARead) {
  EXPECT_EQ(authorization_of("/test.txt", {{"range", "bytes=0-9"}}),
            "AWS4-HMAC-SHA256 Credential=AKIDEXAMPLE/20130524/us-east-1/s3/aws4_request, "
            "SignedHeaders=host;range;x-amz-content-sha256;x-amz-date, "
            "Signature=f0e8bdb87c964420e857bd35b5d6ed310bd44f0170aba48dd91039c6036bdb41");
}

TEST(S3Signature, SignsAQuery) {
  EXPECT_THAT(authorization_of("/?max-keys=2&prefix=J", {}),
              testing::EndsWith("Signature=34b48302e7b5fa45bde8084f4b7868a86f0a534bc59db6670ed5711ef69dc6f7"));
}

}  // namespace
}  // namespace rota::buckets
