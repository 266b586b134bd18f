#pragma once

#include <arpa/inet.h>
#include <fmt/core.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <unistd.h>

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "tools/kubernetes/api_client.h"

namespace rota {

// A port on loopback that stands in for an API server, and answers only when the test says so.
class ServerSocket {
 public:
  ServerSocket() {
    socklen_t size = sizeof address_;
    auto* const generic = reinterpret_cast<sockaddr*>(&address_);
    EXPECT_TRUE(bind(listener_, generic, size) == 0 && listen(listener_, 1) == 0 &&
                getsockname(listener_, generic, &size) == 0);
  }
  ServerSocket(const ServerSocket&) = delete;
  ServerSocket& operator=(const ServerSocket&) = delete;
  ~ServerSocket() {
    hang_up();
    break_answer();
    close(listener_);
  }

  ApiServer server() const {
    return ApiServer({.server = fmt::format("http://127.0.0.1:{}", ntohs(address_.sin_port))});
  }

  // Waits for one a little.
  bool has_request() {
    if (accepted_ < 0 && is_readable(listener_)) accepted_ = accept(listener_, nullptr, nullptr);
    return accepted_ >= 0 && is_readable(accepted_);
  }

  // Answers the request that has come, and returns it.
  std::string answer(int status, std::string_view body = "") {
    std::string request = reply(status, body.size(), body);
    hang_up();
    return request;
  }

  // Answers it with all but the last byte, and is then ready for another connection.
  void begin_answer(std::string_view body) {
    reply(200, body.size(), body.substr(0, body.size() - 1));
    last_byte_ = body.back();
    begun_ = std::exchange(accepted_, -1);
  }

  void end_answer() { EXPECT_EQ(write(begun_, &last_byte_, 1), 1); }
  void break_answer() { close(std::exchange(begun_, -1)); }

  void hang_up() { close(std::exchange(accepted_, -1)); }

 private:
  std::string reply(int status, std::size_t length, std::string_view body) {
    std::array<char, 4096> request{};
    EXPECT_GT(read(accepted_, request.data(), request.size() - 1), 0);
    const std::string text =
        fmt::format("HTTP/1.1 {} Status\r\nConnection: close\r\nContent-Length: {}\r\n\r\n{}", status, length, body);
    EXPECT_EQ(write(accepted_, text.data(), text.size()), std::ssize(text));
    return request.data();
  }

  static bool is_readable(int socket) {
    pollfd asked{socket, POLLIN};
    return poll(&asked, 1, 10) == 1;
  }

  sockaddr_in address_{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
  int listener_ = socket(AF_INET, SOCK_STREAM, 0);
  int accepted_ = -1;
  int begun_ = -1;
  char last_byte_ = 0;
};

}  // namespace rota
