#include "tools/kubernetes/server_probe.h"

#include <gtest/gtest.h>

#include "tests/tools/kubernetes/server_socket.h"

namespace rota {
namespace {

class ServerProbeTest : public testing::Test {
 protected:
  // A probe is sent only after the last has been dealt with, so `troubles_` then knows of that one.
  void await_probe() {
    probe_.ask();
    while (!socket_.has_request()) std::this_thread::yield();
  }

  ServerSocket socket_;
  TroubleLog troubles_;
  ServerProbe probe_{socket_.server(), troubles_};
};

TEST_F(ServerProbeTest, SendsNothingUntilItIsAsked) {
  for (int look = 0; look < 5; ++look) EXPECT_FALSE(socket_.has_request());
  await_probe();
  EXPECT_TRUE(socket_.answer(200).starts_with("GET /livez?"));
}

TEST_F(ServerProbeTest, TellsOfAnOutageAndOfItsEnd) {
  await_probe();
  socket_.hang_up();
  await_probe();
  EXPECT_TRUE(troubles_.outage().starts_with("cannot reach the API server")) << troubles_.outage();
  socket_.answer(200);
  await_probe();
  EXPECT_EQ(troubles_.outage(), "");
}

TEST_F(ServerProbeTest, TakesRefusedCredentialsForAnOutageButNoOtherRefusal) {
  await_probe();
  socket_.answer(403);
  await_probe();
  EXPECT_EQ(troubles_.outage(), "");
  socket_.answer(401);
  await_probe();
  EXPECT_TRUE(troubles_.outage().starts_with("the API server refuses our credentials")) << troubles_.outage();
}

}  // namespace
}  // namespace rota
