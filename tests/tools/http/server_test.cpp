#include "tools/http/server.h"

#include <arpa/inet.h>
#include <gtest/gtest.h>
#include <sys/socket.h>
#include <unistd.h>

#include <future>
#include <list>
#include <thread>

#include "engine/model/check.h"
#include "tools/http/listen_address.h"

namespace rota {
namespace {

using namespace std::chrono_literals;

class Client {
 public:
  explicit Client(const HttpServer& server) {
    const timeval patience{.tv_sec = 30};
    setsockopt(socket_, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    const sockaddr_in address{AF_INET, htons(server.port()), {htonl(INADDR_LOOPBACK)}, {}};
    EXPECT_EQ(connect(socket_, reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
  }
  Client(const Client&) = delete;
  ~Client() { close(socket_); }

  Client& say(std::string_view text) {
    send(socket_, text.data(), text.size(), MSG_NOSIGNAL);
    return *this;
  }

  // Until the server closes, or `ending` has come.
  std::string hear(std::string_view ending = "") const {
    std::string heard;
    char byte = 0;
    ssize_t got = 0;
    while ((ending.empty() || !heard.ends_with(ending)) && (got = recv(socket_, &byte, 1, 0)) == 1) heard += byte;
    return got < 0 && errno == EAGAIN ? "the server neither answered nor closed" : heard;
  }

 private:
  int socket_ = socket(AF_INET, SOCK_STREAM, 0);
};

void echo(const HttpRequest& request, const std::shared_ptr<HttpExchange>& exchange) {
  if (request.path() == "/throw") throw std::runtime_error("broken");
  if (request.path() == "/drop") return;
  if (request.path() == "/stream" || request.path() == "/cut") {
    exchange->begin_stream({.body = "one"});
    exchange->send("three");
    if (request.path() == "/cut") exchange->cut_off();
    return;
  }
  exchange->reply({.body = "<" + request.target + std::string(request.header("x-name")) + request.body + ">"});
}

bool closes(const HttpExchange& exchange) {
  for (int tries = 0; tries < 3000 && exchange.is_open(); ++tries) std::this_thread::sleep_for(10ms);
  return !exchange.is_open();
}

HttpServerOptions small_limits() { return {.listen = "127.0.0.1:0", .max_body_bytes = 100, .max_connections = 4}; }

TEST(HttpServer, AnswersEachFormOfRequest) {
  const HttpServer server(small_limits(), echo);
  const std::string last = "HTTP/1.1\r\nConnection: close\r\n";
  const std::string chunked = "POST / " + last + "Transfer-Encoding: chunked\r\n\r\n";
  const std::string chunk = "3c\r\n" + std::string(60, 'x') + "\r\n";
  const std::tuple<std::string, std::string, std::string> cases[] = {
      {"GET /a?b " + last + "X-NAME: c\r\n\r\n", "200", "</a?bc>"},
      {"GET /old HTTP/1.0\r\n\r\n", "200", "</old>"},
      {"HEAD /a " + last + "\r\n", "200", "Content-Length: 4\r\nConnection: close\r\n\r\n"},
      {"GET /1 HTTP/1.1\r\n\r\nGET /2 " + last + "\r\n", "200", "</2>"},
      {"POST / " + last + "Content-Length: 2\r\n\r\nhi", "200", "</hi>"},
      {chunked + "2\r\nhi\r\n0\r\n\r\n", "200", "</hi>"},
      {"GET /stream HTTP/1.1\r\n\r\n", "200", "3\r\none\r\n5\r\nthree\r\n0\r\n\r\n"},
      {"GET /stream HTTP/1.0\r\n\r\n", "200", "\r\nonethree"},
      {"POST / HTTP/1.1\r\nContent-Length: 101\r\n\r\n", "413", "100 bytes\"}"},
      {"POST / HTTP/1.1\r\nContent-Length: 3000000\r\n\r\n" + std::string(3'000'000, 'x'), "413", "}"},
      {chunked + chunk + chunk, "413", "}"},
      {"GET / HTTP/1.1\r\nX: " + std::string(40'000, 'x') + "\r\n\r\n", "431", "}"},
      {"not http\r\n\r\n", "400", "}"},
      {"GET /throw " + last + "\r\n", "500", "broken\"}"},
  };
  for (const auto& [request, status, ending] : cases) {
    const std::string reply = Client(server).say(request).hear();
    EXPECT_TRUE(reply.starts_with("HTTP/1.1 " + status) && reply.ends_with(ending)) << request.substr(0, 80) << reply;
  }
}

TEST(HttpServer, NeverPassesAnUnfinishedAnswerOffAsWhole) {
  const HttpServer server(small_limits(), echo);
  EXPECT_EQ(Client(server).say("GET /drop HTTP/1.1\r\n\r\n").hear(), "");
  EXPECT_FALSE(Client(server).say("GET /cut HTTP/1.1\r\n\r\n").hear().ends_with("0\r\n\r\n"));
}

TEST(HttpServer, InvitesABodyThatWaitsForIt) {
  const HttpServer server(small_limits(), echo);
  Client client(server);
  client.say("POST / HTTP/1.1\r\nExpect: 100-continue\r\nContent-Length: 2\r\n\r\n");
  EXPECT_EQ(client.hear("\r\n\r\n"), "HTTP/1.1 100 Continue\r\n\r\n");
  EXPECT_TRUE(client.say("hi").hear(">").ends_with("</hi>"));
}

TEST(HttpServer, IdleClientsMakeRoomForNewOnes) {
  const HttpServer server(small_limits(), echo);
  std::list<Client> idle;
  while (idle.size() < 10) idle.emplace_back(server).say("GET /never-finished");
  EXPECT_TRUE(Client(server).say("GET /readyz HTTP/1.0\r\n\r\n").hear().ends_with("</readyz>"));
  EXPECT_EQ(idle.front().hear(), "");
}

TEST(HttpServer, TheOldestStreamMakesRoomIfNoClientIsIdle) {
  std::list<std::shared_ptr<HttpExchange>> endless;
  const HttpServer server(small_limits(), [&](const HttpRequest& request, const std::shared_ptr<HttpExchange>& each) {
    if (request.path() != "/endless") return echo(request, each);
    endless.emplace_back(each)->begin_stream({.body = "first"});
  });
  std::list<Client> streams;
  while (streams.size() < 4) streams.emplace_back(server).say("GET /endless HTTP/1.0\r\n\r\n").hear("first");
  EXPECT_TRUE(Client(server).say("GET /readyz HTTP/1.0\r\n\r\n").hear().ends_with("</readyz>"));
  EXPECT_EQ(streams.front().hear(), "");
}

TEST(HttpServer, ClosesOnAClientThatIsTooSlowToAsk) {
  const HttpServer server({.listen = "127.0.0.1:0", .request_timeout = 50ms}, echo);
  EXPECT_EQ(Client(server).say("GET /").hear(), "");
}

TEST(HttpServer, DropsAReaderThatStallsAndLetsItsExchangeOutliveTheServer) {
  std::promise<std::shared_ptr<HttpExchange>> asked;
  std::optional<HttpServer> server;
  server.emplace(HttpServerOptions{.listen = "127.0.0.1:0", .stall_timeout = 50ms},
                 [&](const HttpRequest&, const std::shared_ptr<HttpExchange>& each) { asked.set_value(each); });
  Client client(*server);
  client.say("GET / HTTP/1.1\r\n\r\n");
  const std::shared_ptr<HttpExchange> exchange = asked.get_future().get();
  exchange->begin_stream({.body = std::string(32 << 20, 'x')});
  EXPECT_TRUE(closes(*exchange));
  server.reset();
  exchange->send("more");
}

TEST(HttpServer, TheKernelTakesLittleOfAStreamThatNobodyReads) {
  std::promise<std::shared_ptr<HttpExchange>> asked;
  const HttpServer server(
      {.listen = "127.0.0.1:0", .stall_timeout = 200ms},
      [&](const HttpRequest&, const std::shared_ptr<HttpExchange>& each) { asked.set_value(each); });
  Client client(server);
  client.say("GET / HTTP/1.1\r\n\r\n");
  const std::shared_ptr<HttpExchange> exchange = asked.get_future().get();
  exchange->begin_stream({.body = std::string(2 << 20, 'x')});
  EXPECT_TRUE(closes(*exchange)) << "a stream that has been taken whole does not stall";
}

TEST(HttpServer, ALargeReplyThatIsRefusedKeepsItsHeaders) {
  const HttpServer server(
      {.listen = "127.0.0.1:0", .max_unsent_bytes = 0},
      [](const HttpRequest&, const std::shared_ptr<HttpExchange>& each) {
        each->reply({.body = std::string(32 << 20, 'x'),
                     .headers = {{"Access-Control-Allow-Origin", "*"}, {"Content-Encoding", "gzip"}}});
      });
  Client slow(server);
  ASSERT_TRUE(slow.say("GET / HTTP/1.0\r\n\r\n").hear("\r\n\r\n").starts_with("HTTP/1.1 200"));
  const std::string head = Client(server).say("GET / HTTP/1.0\r\n\r\n").hear("\r\n\r\n");
  EXPECT_TRUE(head.starts_with("HTTP/1.1 503")) << head;
  EXPECT_TRUE(head.ends_with("Access-Control-Allow-Origin: *\r\nRetry-After: 1\r\nConnection: close\r\n\r\n")) << head;
}

TEST(HttpServer, RefusesABadAddressOrIdentity) {
  const HttpServer first(small_limits(), echo);
  EXPECT_THROW(HttpServer({.listen = "127.0.0.1:" + std::to_string(first.port())}, echo), InputError);
  EXPECT_THROW(HttpServer({.listen = "127.0.0.1:0", .tls = TlsIdentity{"no", "no"}}, echo), InputError);
  for (const char* text : {"", "9080", "host:", "host:65536", "host:-1", "::1:80"}) {
    EXPECT_THROW(parse_listen_address(text), InputError) << text;
  }
  EXPECT_EQ(parse_listen_address("[::1]:80").host, "::1");
  EXPECT_EQ(parse_listen_address(":9080").port, 9080);
}

}  // namespace
}  // namespace rota
