#include "tools/http/server_connection.h"

#include <fmt/core.h>
#include <netinet/tcp.h>
#include <sys/socket.h>

#include <boost/beast/http/status.hpp>
#include <tuple>

#include "engine/objects/text.h"

namespace rota::serving {
namespace {

using asio::ip::tcp;
using boost::system::error_code;

constexpr std::uint32_t kMaxHeaderBytes = 32 * 1024;
constexpr std::size_t kReadBytes = 8 * 1024;
constexpr Duration kLinger = std::chrono::seconds(5);
constexpr std::size_t kLargeReplyBytes = 64 * 1024;
// Or the kernel would take megabytes for each stream that nobody reads, and count them as this process's memory.
constexpr int kUnsentBytesOfStream = 128 * 1024;

std::string lines_of(const HttpHeaders& fields) {
  std::string lines;
  for (const auto& [name, value] : fields) lines += fmt::format("{}: {}\r\n", name, value);
  return lines;
}

// It keeps the headers, without which another site's page could not read it.
HttpResponse refusal_in_place_of(HttpResponse large) {
  HttpResponse refusal = error_response(503, "Too many large replies are waiting for slow clients");
  refusal.headers = std::move(large.headers);
  std::erase_if(refusal.headers, [](const auto& field) { return field.first == "Content-Encoding"; });
  refusal.headers.emplace_back("Retry-After", "1");
  return refusal;
}

// Carries an answer from any thread to the server's.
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
  void end_stream(HttpHeaders trailers) override {
    post([fields = std::move(trailers)](Connection& connection) { connection.end_stream(fields); });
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

}  // namespace

Connection::Connection(std::shared_ptr<Hub> hub, tcp::socket socket, std::shared_ptr<asio::ssl::context> identity)
    : hub_(std::move(hub)),
      identity_(std::move(identity)),
      socket_(std::move(socket)),
      timer_(socket_.get_executor()) {}

void Connection::start() {
  error_code ignored;
  std::ignore = socket_.set_option(tcp::no_delay(true), ignored);
  peer_ = socket_.remote_endpoint(ignored).address().to_string();
  expect_request();
  if (!identity_) return read();
  tls_.emplace(socket_, *identity_);
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [self = shared_from_this()](error_code error) { error ? self->close() : self->read(); });
}

void Connection::reply(HttpResponse response) {
  if (response.body.size() > kLargeReplyBytes && hub_->unsent_bytes > hub_->options.max_unsent_bytes) {
    response = refusal_in_place_of(std::move(response));
  }
  std::string head = head_of(response, fmt::format("Content-Length: {}\r\n", response.body.size()));
  answering_since_ = Clock::now();
  finished_ = true;
  if (head_only_) return write(std::move(head));
  if (response.body.size() <= kLargeReplyBytes) return write(head + response.body);
  write(std::move(head));
  write(std::move(response.body));
}

void Connection::begin_stream(const HttpResponse& head) {
  keep_alive_ = false;
  streaming_ = true;
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_NOTSENT_LOWAT, &kUnsentBytesOfStream, sizeof(int));
  answering_since_ = Clock::now();
  write(head_of(head, chunked_ ? "Transfer-Encoding: chunked\r\n" : ""));
  if (head_only_) return end_stream();
  send(head.body);
  read();
}

void Connection::send(const std::string& text) {
  if (!finished_ && !text.empty()) write(chunked_ ? fmt::format("{:x}\r\n{}\r\n", text.size(), text) : text);
}

void Connection::end_stream(const HttpHeaders& trailers) {
  if (!streaming_) return close();
  if (std::exchange(finished_, true)) return;
  write(chunked_ && !head_only_ ? "0\r\n" + lines_of(trailers) + "\r\n" : "");
}

void Connection::close() {
  if (!flow_->open.exchange(false)) return;
  error_code ignored;
  std::ignore = socket_.close(ignored);
  timer_.cancel();
  hub_->unsent_bytes -= unsent_;
  hub_->connections.remove(shared_from_this());
}

Connection::Completion Connection::then(void (Connection::*step)(std::size_t)) {
  return [self = shared_from_this(), step](error_code error, std::size_t bytes) {
    error || !self->flow_->open ? self->close() : std::invoke(step, *self, bytes);
  };
}

void Connection::close_after(Duration patience) {
  timer_.expires_after(patience);
  timer_.async_wait([self = shared_from_this()](error_code error) {
    if (!error && self->timer_.expiry() <= Clock::now()) self->close();
  });
}

void Connection::wait_for_ever() { timer_.expires_at(Clock::time_point::max()); }

void Connection::expect_request() {
  parser_.emplace();
  parser_->header_limit(kMaxHeaderBytes);
  parser_->body_limit(hub_->options.max_body_bytes);
  finished_ = head_only_ = invited_ = false;
  idle_since_ = Clock::now();
  answering_since_.reset();
  close_after(hub_->options.request_timeout);
}

void Connection::read() {
  if (std::exchange(reading_, true)) return;
  const asio::mutable_buffer room = input_.prepare(kReadBytes);
  tls_ ? tls_->async_read_some(room, then(&Connection::on_read))
       : socket_.async_read_some(room, then(&Connection::on_read));
}

// After the last request, reading only tells when the client has gone.
void Connection::on_read(std::size_t bytes) {
  reading_ = false;
  if (!parser_) return read();
  input_.commit(bytes);
  parse();
}

void Connection::parse() {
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

void Connection::refuse(int status, std::string_view message) {
  parser_.reset();
  keep_alive_ = false;
  reply(error_response(status, message));
}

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

std::string Connection::head_of(const HttpResponse& response, std::string_view framing) const {
  const std::string_view reason = http::obsolete_reason(static_cast<http::status>(response.status));
  std::string head = fmt::format("HTTP/1.1 {} {}\r\n{}", response.status, reason, framing);
  if (!response.content_type.empty()) head += fmt::format("Content-Type: {}\r\n", response.content_type);
  return head + lines_of(response.headers) + (keep_alive_ ? "\r\n" : "Connection: close\r\n\r\n");
}

void Connection::write(std::string text) {
  if (!flow_->open) return;
  unsent_ += text.size();
  hub_->unsent_bytes += text.size();
  flow_->backlog += text.size();
  output_.push_back(std::move(text));
  if (output_.size() == 1) write_more();
}

void Connection::write_more() {
  if (!parser_) close_after(hub_->options.stall_timeout);
  const asio::const_buffer rest = asio::const_buffer(output_.front().data(), output_.front().size()) + written_;
  tls_ ? tls_->async_write_some(rest, then(&Connection::on_written))
       : socket_.async_write_some(rest, then(&Connection::on_written));
}

void Connection::on_written(std::size_t bytes) {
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

}  // namespace rota::serving
