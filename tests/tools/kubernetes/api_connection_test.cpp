#include "tools/kubernetes/api_connection.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <unistd.h>

namespace rota {
namespace {

using namespace std::chrono_literals;

bool is_readable(int socket) {
  pollfd asked{socket, POLLIN};
  return poll(&asked, 1, 10) == 1;
}

TEST(ApiConnection, LooksAgainAfterTrafficAlthoughItsSocketIsSilent) {
  const int listener = socket(AF_INET, SOCK_STREAM, 0);
  sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  socklen_t size = sizeof address;
  auto* const generic = reinterpret_cast<sockaddr*>(&address);
  ASSERT_TRUE(bind(listener, generic, size) == 0 && listen(listener, 1) == 0 &&
              getsockname(listener, generic, &size) == 0);

  ApiConnection connection(ApiServer({.server = "http://127.0.0.1:" + std::to_string(ntohs(address.sin_port))}), {});
  connection.start(1, {.path = "/", .timeout = 9s});
  while (!is_readable(listener)) ASSERT_TRUE(connection.advance().empty());
  const int accepted = accept(listener, nullptr, nullptr);
  while (!is_readable(accepted)) ASSERT_TRUE(connection.advance().empty());

  for (int look = 0; look < 3; ++look) {
    connection.wait(1h);
    EXPECT_TRUE(connection.advance().empty()) << "it slept until the request had timed out";
  }
  close(accepted);
  close(listener);
}

}  // namespace
}  // namespace rota
