#include <fmt/core.h>
#include <gtest/gtest.h>

#include <future>
#include <memory>
#include <string>

#include "tests/tools/kubernetes/server_socket.h"
#include "tools/kubernetes/collection.h"

namespace rota {
namespace {

// A list whose first page has begun to arrive.
class ReadAheadTest : public testing::Test {
 protected:
  static std::string page_with(std::string_view name, std::string_view token) {
    return fmt::format(
        R"({{"metadata":{{"resourceVersion":"9","continue":"{}"}},"items":[{{"metadata":{{"name":"{}"}},"pad":"{}"}}]}})",
        token, name, std::string(4096, 'x'));
  }

  void SetUp() override {
    ask_for_page();
    await_request();
    socket_.begin_answer(page_with("a", "t/1"));
    await_request();
  }

  void ask_for_page() {
    is_ok_ = std::async(std::launch::async, [this] { return nodes_.list_more(listed_).ok(); });
  }

  // Gives up after a minute.
  void await_request() {
    for (int look = 0; look < 6000; ++look) {
      if (socket_.has_request()) return;
    }
    FAIL() << "no request came";
  }

  std::string names() const {
    std::string all;
    for (const Object& object : listed_.objects) all += metadata_of(object).name;
    return all;
  }

  ServerSocket socket_;
  std::unique_ptr<ApiClient> client_ = socket_.server().client();
  Collection nodes_{Kind::Node, "home", *client_};
  ListPage listed_;
  std::future<bool> is_ok_;
};

TEST_F(ReadAheadTest, AsksOnceForTheNextPageAndKeepsTheOrder) {
  EXPECT_TRUE(socket_.answer(200, page_with("b", "")).starts_with("GET /api/v1/nodes?limit=500&continue=t%2F1 "));
  socket_.end_answer();
  EXPECT_TRUE(is_ok_.get());
  EXPECT_EQ(names(), "a");
  EXPECT_TRUE(nodes_.list_more(listed_).ok());
  EXPECT_EQ(names(), "ab");
  EXPECT_FALSE(socket_.has_request());
}

TEST_F(ReadAheadTest, KeepsARefusalForThePageThatItIsOf) {
  socket_.answer(429);
  socket_.end_answer();
  EXPECT_TRUE(is_ok_.get());
  EXPECT_EQ(nodes_.list_more(listed_).status, 429);
}

TEST_F(ReadAheadTest, DropsTheNextPageOfOneThatBrokeOff) {
  socket_.answer(200, page_with("b", ""));
  socket_.break_answer();
  EXPECT_FALSE(is_ok_.get());
  ask_for_page();
  await_request();
  EXPECT_TRUE(socket_.answer(200, page_with("c", "")).starts_with("GET /api/v1/nodes?limit=500 "));
  EXPECT_TRUE(is_ok_.get());
  EXPECT_EQ(names(), "c");
}

}  // namespace
}  // namespace rota
