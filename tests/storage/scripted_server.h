#pragma once

#include <sys/socket.h>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/string_body.hpp>
#include <condition_variable>
#include <deque>
#include <list>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace rota::buckets {

// An HTTP server on loopback that gives the answers it is told to, in order, and keeps the requests.
class ScriptedServer {
 public:
  using Heard = boost::beast::http::request<boost::beast::http::string_body>;

  struct Answer {
    std::string bytes;
    bool then_hang_up = false;
  };

  static Answer answer(int status, const std::string& body = "", const std::string& header = "ETag: \"e\"") {
    return {"HTTP/1.1 " + std::to_string(status) + " X\r\n" + header +
            "\r\nContent-Length: " + std::to_string(body.size()) + "\r\n\r\n" + body};
  }
  static Answer silence() { return {}; }
  static Answer hang_up() { return {.then_hang_up = true}; }

  ScriptedServer() = default;
  ScriptedServer(const ScriptedServer&) = delete;
  ~ScriptedServer() {
    shutdown(acceptor_.native_handle(), SHUT_RDWR);
    accepting_.join();
    for (Tcp::socket& socket : sockets_) shutdown(socket.native_handle(), SHUT_RDWR);
  }

  std::string url() const { return "http://127.0.0.1:" + std::to_string(acceptor_.local_endpoint().port()); }

  void script(const std::vector<Answer>& answers) {
    const std::lock_guard lock(mutex_);
    answers_.insert(answers_.end(), answers.begin(), answers.end());
  }

  // Waits for that many.
  std::vector<Heard> heard(std::size_t at_least = 0) {
    std::unique_lock lock(mutex_);
    has_heard_.wait(lock, [&] { return heard_.size() >= at_least; });
    return heard_;
  }

  std::size_t connections() {
    const std::lock_guard lock(mutex_);
    return sockets_.size();
  }

 private:
  using Tcp = boost::asio::ip::tcp;

  void accept_all() {
    for (boost::system::error_code error;;) {
      Tcp::socket accepted = acceptor_.accept(error);
      if (error) return;
      const std::lock_guard lock(mutex_);
      serving_.emplace_back([this, &socket = sockets_.emplace_back(std::move(accepted))] { serve(socket); });
    }
  }

  void serve(Tcp::socket& socket) {
    boost::beast::flat_buffer buffer;
    for (boost::system::error_code error; !error;) {
      boost::beast::http::request_parser<boost::beast::http::string_body> parser;
      parser.body_limit(64 << 20);
      boost::beast::http::read_header(socket, buffer, parser, error);
      if (error) break;
      if (parser.get().count("Expect") > 0) {
        boost::asio::write(socket, boost::asio::buffer(std::string_view("HTTP/1.1 100 Continue\r\n\r\n")), error);
      }
      boost::beast::http::read(socket, buffer, parser, error);
      if (error) break;
      const Answer next = answer_to(parser.release());
      boost::asio::write(socket, boost::asio::buffer(next.bytes), error);
      if (next.then_hang_up) break;
    }
    shutdown(socket.native_handle(), SHUT_RDWR);
  }

  Answer answer_to(Heard request) {
    const std::lock_guard lock(mutex_);
    heard_.push_back(std::move(request));
    has_heard_.notify_all();
    if (answers_.empty()) return answer(400, "<Error><Code>NotInTheScript</Code></Error>");
    Answer next = std::move(answers_.front());
    answers_.pop_front();
    return next;
  }

  boost::asio::io_context context_;
  Tcp::acceptor acceptor_{context_, {boost::asio::ip::address_v4::loopback(), 0}};
  std::mutex mutex_;
  std::condition_variable has_heard_;
  std::deque<Answer> answers_;
  std::vector<Heard> heard_;
  std::list<Tcp::socket> sockets_;
  std::vector<std::jthread> serving_;
  std::thread accepting_{[this] { accept_all(); }};
};

}  // namespace rota::buckets
