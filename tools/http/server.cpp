#include "tools/http/server.h"

#include <fmt/core.h>

#include <atomic>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/ssl/context.hpp>
#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/status.hpp>
#include <boost/beast/http/string_body.hpp>
#include <deque>
#include <functional>
#include <list>
#include <mutex>
#include <thread>
#include <tuple>
#include <utility>

#include "engine/model/check.h"
#include "engine/objects/text.h"
#include "tools/http/listen_address.h"

// Asio and Beast compile slowly, so all that needs them is here, and every socket operation has one completion type.

namespace rota {
namespace {

namespace asio = boost::asio;
namespace http = boost::beast::http;
using asio::ip::tcp;
using boost::system::error_code;
using Clock = std::chrono::steady_clock;
using Completion = std::function<void(error_code, std::size_t)>;

constexpr std::uint32_t kMaxHeaderBytes = 32 * 1024;
constexpr std::size_t kReadBytes = 8 * 1024;
constexpr Duration kLinger = std::chrono::seconds(5);
constexpr std::size_t kLargeReplyBytes = 64 * 1024;

class Connection;

// What the server's thread owns, and the way to reach it from others.
struct Hub {
  void post(std::function<void()> work) {
    const std::lock_guard lock(mutex);
    if (context != nullptr) asio::post(*context, std::move(work));
  }

  HttpServerOptions options;
  HttpHandler handler;
  std::list<std::shared_ptr<Connection>> connections;
  std::size_t unsent_bytes = 0;
  std::mutex mutex;                     // Guards what follows.
  asio::io_context* context = nullptr;  // Null once the server has stopped.
  std::shared_ptr<asio::ssl::context> tls;
};

// What other threads may know of a connection.
struct Flow {
  std::atomic<std::size_t> backlog = 0;
  std::atomic<bool> open = true;
};

class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(std::shared_ptr<Hub> hub, tcp::socket socket, std::shared_ptr<asio::ssl::context> identity)
      : hub_(std::move(hub)),
        identity_(std::move(identity)),
        socket_(std::move(socket)),
        timer_(socket_.get_executor()) {}

  // Unset unless it is waiting for a request.
  std::optional<Clock::time_point> idle_since() const { return idle_since_; }

  void start() {
    error_code ignored;
    std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
    peer_ = socket_.remote_endpoint(ignored).address().to_string();
    expect_request();
    if (!identity_) return read();
    tls_.emplace(socket_, *identity_);
    tls_->async_handshake(asio::ssl::stream_base::server,
                          [self = shared_from_this()](error_code error) { error ? self->close() : self->read(); });
  }

  void reply(HttpResponse response) {
    if (response.body.size() > kLargeReplyBytes && hub_->unsent_bytes > hub_->options.max_unsent_bytes) {
      response = error_response(503, "Too many large replies are waiting for slow clients");
    }
    std::string head = head_of(response, fmt::format("Content-Length: {}\r\n", response.body.size()));
    finished_ = true;
    if (head_only_) return write(std::move(head));
    if (response.body.size() <= kLargeReplyBytes) return write(head + response.body);
    write(std::move(head));
    write(std::move(response.body));
  }

  void begin_stream(const HttpResponse& head) {
    keep_alive_ = false;
    streaming_ = true;
    write(head_of(head, chunked_ ? "Transfer-Encoding: chunked\r\n" : ""));
    if (head_only_) return end_stream();
    send(head.body);
    read();
  }

  void send(const std::string& text) {
    if (!finished_ && !text.empty()) write(chunked_ ? fmt::format("{:x}\r\n{}\r\n", text.size(), text) : text);
  }

  void end_stream() {
    if (!streaming_) return close();
    if (std::exchange(finished_, true)) return;
    write(chunked_ && !head_only_ ? "0\r\n\r\n" : "");
  }

  void close() {
    if (!flow_->open.exchange(false)) return;
    error_code ignored;
    std::ignore = socket_.close(ignored);
    timer_.cancel();
    hub_->unsent_bytes -= unsent_;
    hub_->connections.remove(shared_from_this());
  }

 private:
  Completion then(void (Connection::*step)(std::size_t)) {
    return [self = shared_from_this(), step](error_code error, std::size_t bytes) {
      error || !self->flow_->open ? self->close() : std::invoke(step, *self, bytes);
    };
  }

  void close_after(Duration patience) {
    timer_.expires_after(patience);
    timer_.async_wait([self = shared_from_this()](error_code error) {
      if (!error && self->timer_.expiry() <= Clock::now()) self->close();
    });
  }

  void wait_for_ever() { timer_.expires_at(Clock::time_point::max()); }

  void expect_request() {
    parser_.emplace();
    parser_->header_limit(kMaxHeaderBytes);
    parser_->body_limit(hub_->options.max_body_bytes);
    finished_ = head_only_ = invited_ = false;
    idle_since_ = Clock::now();
    close_after(hub_->options.request_timeout);
  }

  void read() {
    if (std::exchange(reading_, true)) return;
    const asio::mutable_buffer room = input_.prepare(kReadBytes);
    tls_ ? tls_->async_read_some(room, then(&Connection::on_read))
         : socket_.async_read_some(room, then(&Connection::on_read));
  }

  // After the last request, reading only tells when the client has gone.
  void on_read(std::size_t bytes) {
    reading_ = false;
    if (!parser_) return read();
    input_.commit(bytes);
    parse();
  }

  void parse() {
    error_code error;
    while (!error && !parser_->is_done() && input_.size() > 0) input_.consume(parser_->put(input_.data(), error));
    if (error == http::error::body_limit) {
      return refuse(413, fmt::format("The body is larger than {} bytes", hub_->options.max_body_bytes));
    }
    if (error == http::error::header_limit || (error && input_.size() > 2 * kMaxHeaderBytes)) {
      return refuse(431, fmt::format("The headers are larger than {} bytes", kMaxHeaderBytes));
    }
    if (error && error != http::error::need_more) return refuse(400, "Malformed request: " + error.message());
    if (parser_->is_done()) return dispatch();
    if (parser_->is_header_done() && boost::beast::iequals(parser_->get()[http::field::expect], "100-continue") &&
        !std::exchange(invited_, true)) {
      write("HTTP/1.1 100 Continue\r\n\r\n");
    }
    read();
  }

  void refuse(int status, std::string_view message) {
    parser_.reset();
    keep_alive_ = false;
    reply(error_response(status, message));
  }

  void dispatch();

  std::string head_of(const HttpResponse& response, std::string_view framing) const {
    const std::string_view reason = http::obsolete_reason(static_cast<http::status>(response.status));
    std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}", response.status, reason, framing);
    if (!response.content_type.empty()) head += fmt::format("Content-Type: {}\r\n", response.content_type);
    for (const auto& [name, value] : response.headers) head += fmt::format("{}: {}\r\n", name, value);
    return head + (keep_alive_ ? "\r\n" : "Connection: close\r\n\r\n");
  }

  void write(std::string text) {
    if (!flow_->open) return;
    unsent_ += text.size();
    hub_->unsent_bytes += text.size();
    flow_->backlog += text.size();
    output_.push_back(std::move(text));
    if (output_.size() == 1) write_more();
  }

  void write_more() {
    if (!parser_) close_after(hub_->options.stall_timeout);
    const asio::const_buffer rest = asio::const_buffer(output_.front().data(), output_.front().size()) + written_;
    tls_ ? tls_->async_write_some(rest, then(&Connection::on_written))
         : socket_.async_write_some(rest, then(&Connection::on_written));
  }

  void on_written(std::size_t bytes) {
    unsent_ -= bytes;
    hub_->unsent_bytes -= bytes;
    flow_->backlog -= bytes;
    written_ += bytes;
    if (written_ == output_.front().size()) {
      output_.pop_front();
      written_ = 0;
    }
    if (!output_.empty()) return write_more();
    if (parser_) return;
    if (!finished_) return wait_for_ever();
    if (keep_alive_) {
      expect_request();
      return parse();
    }
    // Closing on unread input would reset the connection, and the client could lose the reply.
    error_code ignored;
    std::ignore = socket_.shutdown(tcp::socket::shutdown_send, ignored);
    close_after(kLinger);
    read();
  }

  std::shared_ptr<Hub> hub_;
  std::shared_ptr<asio::ssl::context> identity_;
  std::shared_ptr<Flow> flow_ = std::make_shared<Flow>();
  tcp::socket socket_;
  std::optional<asio::ssl::stream<tcp::socket&>> tls_;
  asio::steady_timer timer_;
  std::string peer_;
  boost::beast::flat_buffer input_;
  std::optional<http::request_parser<http::string_body>> parser_;  // Set while a request is awaited.
  std::optional<Clock::time_point> idle_since_;
  std::deque<std::string> output_;
  std::size_t written_ = 0;  // Of the first in `output_`.
  std::size_t unsent_ = 0;
  bool reading_ = false;
  bool invited_ = false;
  bool keep_alive_ = false;
  bool chunked_ = false;
  bool head_only_ = false;
  bool streaming_ = false;
  bool finished_ = false;  // The whole answer is in `output_`, or written.
};

class Exchange : public HttpExchange {
 public:
  Exchange(std::shared_ptr<Hub> hub, std::weak_ptr<Connection> connection, std::shared_ptr<Flow> flow)
      : hub_(std::move(hub)), connection_(std::move(connection)), flow_(std::move(flow)) {}
  // NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory makes posting throw.
  ~Exchange() override {
    if (!replied_) post([](Connection& connection) { connection.end_stream(); });
  }

  void reply(HttpResponse response) override {
    if (replied_.exchange(true)) return;
    post([whole = std::move(response)](Connection& connection) mutable { connection.reply(std::move(whole)); });
  }
  void begin_stream(HttpResponse head) override {
    post([start = std::move(head)](Connection& connection) { connection.begin_stream(start); });
  }
  void send(std::string text) override {
    flow_->backlog += text.size();
    post([flow = flow_, part = std::move(text)](Connection& connection) {
      connection.send(part);
      flow->backlog -= part.size();
    });
  }
  void cut_off() override {
    post([](Connection& connection) { connection.close(); });
  }
  std::size_t backlog() const override { return flow_->backlog; }
  bool is_open() const override { return flow_->open; }

 private:
  void post(std::function<void(Connection&)> work) {
    hub_->post([connection = connection_, step = std::move(work)] {
      if (const std::shared_ptr<Connection> alive = connection.lock()) step(*alive);
    });
  }

  std::shared_ptr<Hub> hub_;
  std::weak_ptr<Connection> connection_;
  std::shared_ptr<Flow> flow_;
  std::atomic<bool> replied_ = false;
};

void Connection::dispatch() {
  http::request<http::string_body> message = parser_->release();
  parser_.reset();
  idle_since_.reset();
  wait_for_ever();
  chunked_ = message.version() >= 11;
  keep_alive_ = chunked_ && message.keep_alive();
  head_only_ = message.method() == http::verb::head;
  HttpRequest request{.method = head_only_ ? "GET" : std::string(message.method_string()),
                      .target = std::string(message.target()),
                      .body = std::move(message.body()),
                      .peer = peer_};
  for (const auto& field : message) request.headers.emplace_back(lower_case(field.name_string()), field.value());
  const auto exchange = std::make_shared<Exchange>(hub_, weak_from_this(), flow_);
  try {
    hub_->handler(std::move(request), exchange);
  } catch (const std::exception& error) {
    exchange->reply(error_response(500, error.what()));
  }
}

std::shared_ptr<asio::ssl::context> tls_context_of(const TlsIdentity& identity) {
  auto context = std::make_shared<asio::ssl::context>(asio::ssl::context::tls_server);
  context->set_options(asio::ssl::context::no_sslv3 | asio::ssl::context::no_tlsv1 | asio::ssl::context::no_tlsv1_1);
  // Or OpenSSL would ask the terminal for an encrypted key's passphrase.
  context->set_password_callback([](std::size_t, asio::ssl::context::password_purpose) { return std::string(); });
  error_code error;
  std::ignore = context->use_certificate_chain(asio::buffer(identity.certificate_chain), error);
  if (error) throw InputError("the certificate cannot be used: " + error.message());
  std::ignore = context->use_private_key(asio::buffer(identity.private_key), asio::ssl::context::pem, error);
  if (error) throw InputError("the private key cannot be used: " + error.message());
  if (SSL_CTX_check_private_key(context->native_handle()) != 1) {
    throw InputError("the private key does not belong to the certificate");
  }
  return context;
}

}  // namespace

class HttpServer::Listener {
 public:
  Listener(const HttpServerOptions& options, HttpHandler handler) {
    hub_->options = options;
    hub_->handler = std::move(handler);
    hub_->context = &context_;
    if (options.tls) replace_identity(*options.tls);
    try {
      listen(parse_listen_address(options.listen));
    } catch (const boost::system::system_error& error) {
      throw InputError(fmt::format("cannot listen on {}: {}", options.listen, error.code().message()));
    }
    accept();
    thread_ = std::thread([this] { context_.run(); });
  }

  void stop() {
    context_.stop();
    thread_.join();
    while (!hub_->connections.empty()) std::shared_ptr(hub_->connections.front())->close();
    hub_->handler = nullptr;
    const std::lock_guard lock(hub_->mutex);
    hub_->context = nullptr;
  }

  std::uint16_t port() const { return port_; }

  void replace_identity(const TlsIdentity& identity) {
    std::shared_ptr<asio::ssl::context> tls = tls_context_of(identity);
    const std::lock_guard lock(hub_->mutex);
    hub_->tls = std::move(tls);
  }

 private:
  void listen(const ListenAddress& address) {
    tcp::endpoint endpoint(tcp::v6(), address.port);
    if (!address.host.empty()) {
      endpoint.address(tcp::resolver(context_).resolve(address.host, "0").begin()->endpoint().address());
    }
    error_code no_ipv6;
    std::ignore = acceptor_.open(endpoint.protocol(), no_ipv6);
    if (no_ipv6 && address.host.empty()) endpoint = tcp::endpoint(tcp::v4(), address.port);
    if (no_ipv6) acceptor_.open(endpoint.protocol());
    if (endpoint.address().is_v6()) acceptor_.set_option(asio::ip::v6_only(false));
    acceptor_.set_option(tcp::acceptor::reuse_address(true));
    acceptor_.bind(endpoint);
    acceptor_.listen();
    port_ = acceptor_.local_endpoint().port();
  }

  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (!error) {
        admit(std::move(socket));
        return accept();
      }
      // Out of descriptors, most likely.
      close_longest_idle();
      pause_.expires_after(std::chrono::milliseconds(50));
      pause_.async_wait([this](error_code) { accept(); });
    });
  }

  void admit(tcp::socket socket) {
    if (hub_->connections.size() >= hub_->options.max_connections && !close_longest_idle()) return;
    std::unique_lock lock(hub_->mutex);
    const auto connection = std::make_shared<Connection>(hub_, std::move(socket), hub_->tls);
    lock.unlock();
    hub_->connections.push_back(connection);
    connection->start();
  }

  bool close_longest_idle() {
    std::shared_ptr<Connection> longest;
    for (const std::shared_ptr<Connection>& each : hub_->connections) {
      if (each->idle_since() && (!longest || *each->idle_since() < *longest->idle_since())) longest = each;
    }
    if (longest) longest->close();
    return longest != nullptr;
  }

  asio::io_context context_{1};
  std::shared_ptr<Hub> hub_ = std::make_shared<Hub>();
  tcp::acceptor acceptor_{context_};
  asio::steady_timer pause_{context_};
  std::uint16_t port_ = 0;
  std::thread thread_;
};

HttpServer::HttpServer(const HttpServerOptions& options, HttpHandler handler)
    : listener_(std::make_unique<Listener>(options, std::move(handler))) {}

// NOLINTNEXTLINE(bugprone-exception-escape): cancelling a timer cannot fail, though Asio declares that it may.
HttpServer::~HttpServer() { listener_->stop(); }

std::uint16_t HttpServer::port() const { return listener_->port(); }

void HttpServer::replace_identity(const TlsIdentity& identity) { listener_->replace_identity(identity); }

}  // namespace rota
