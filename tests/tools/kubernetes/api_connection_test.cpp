#include "tools/kubernetes/api_connection.h"

#include <gtest/gtest.h>

#include "tests/tools/kubernetes/server_socket.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

// A connection whose request has reached a socket of ours, which has not answered.
class ApiConnectionTest : public testing::Test {
 protected:
  void SetUp() override {
    connection_.start(1, {.path = "/", .timeout = 9s, .longest_reply = 4});
    while (!socket_.has_request()) ASSERT_TRUE(connection_.advance().empty());
  }

  ApiReply reply_with(const std::string& body) {
    socket_.answer(200, body);
    for (;; connection_.wait(1h)) {
      if (const auto finished = connection_.advance(); !finished.empty()) return finished.front().reply;
    }
  }

  ServerSocket socket_;
  ApiConnection connection_{socket_.server(), std::stop_token()};
};

TEST_F(ApiConnectionTest, LooksAgainAfterTrafficAlthoughItsSocketIsSilent) {
  for (int look = 0; look < 3; ++look) {
    connection_.wait(1h);
    EXPECT_TRUE(connection_.advance().empty()) << "it slept until the request had timed out";
  }
}

TEST_F(ApiConnectionTest, TakesAReplyUpToItsBound) { EXPECT_EQ(reply_with("1234").body, "1234"); }

TEST_F(ApiConnectionTest, FailsAReplyPastItsBound) {
  const ApiReply reply = reply_with("12345");
  EXPECT_FALSE(reply.ok());
  EXPECT_TRUE(reply.failure.ends_with("the reply is longer than 4 bytes")) << reply.failure;
}

}  // namespace
}  // namespace rota
