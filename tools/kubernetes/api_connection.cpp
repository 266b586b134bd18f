#include "tools/kubernetes/api_connection.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <thread>
#include <utility>

#include "engine/model/check.h"
#include "tools/kubernetes/credentials.h"

namespace rota {
namespace {

constexpr long kMostConnections = 128;
constexpr long kConnectMilliseconds = 10'000;
// Less than it takes to notice a dead watch, so the writes that follow do not wait on a connection that died with it.
constexpr long kLongestIdleSeconds = 20;
constexpr curl_off_t kLongestRetryAfterSeconds = 600;
// About once in a thousand long HTTP/2 replies, libcurl 7.88 has read the end but says so only when it is next called.
// So a wait after any traffic is short, and waits grow long only while they find nothing.
constexpr Duration kFirstSecondLook = std::chrono::milliseconds(10);
constexpr int kSecondLookGrowth = 8;
constexpr Duration kLongestGathering = std::chrono::milliseconds(10);

using Multi = std::unique_ptr<void, void (*)(void*)>;

Multi new_multi() {
  static std::once_flag once;
  std::call_once(once, [] {
    curl_global_init(CURL_GLOBAL_DEFAULT);
    // OpenSSL writes to sockets that the other side may have closed.
    std::signal(SIGPIPE, SIG_IGN);
  });
  Multi multi(curl_multi_init(), [](void* handle) { curl_multi_cleanup(handle); });
  if (!multi) throw std::runtime_error("libcurl cannot start");
  curl_multi_setopt(multi.get(), CURLMOPT_MAX_HOST_CONNECTIONS, kMostConnections);
  curl_multi_setopt(multi.get(), CURLMOPT_MAXCONNECTS, kMostConnections);
  return multi;
}

std::string part_of(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  curl_url_get(url, part, &text, CURLU_DEFAULT_PORT);
  const std::unique_ptr<char, decltype(&curl_free)> owner(text, curl_free);
  return text != nullptr ? text : "";
}

}  // namespace

class ApiConnection::Transfer {
 public:
  Transfer(ApiConnection& connection, Tag tag, ApiRequest request, std::shared_ptr<const Credential> credential)
      : connection_(connection), tag_(tag), request_(std::move(request)), credential_(std::move(credential)) {
    if (!easy_) throw std::bad_alloc();
    set(CURLOPT_PRIVATE, this);
    set(CURLOPT_NOSIGNAL, 1L);
    set(CURLOPT_HTTP_VERSION,
        static_cast<long>(connection.protocol_ == Protocol::Http2 ? CURL_HTTP_VERSION_2TLS : CURL_HTTP_VERSION_1_1));
    set(CURLOPT_PIPEWAIT, 1L);
    set(CURLOPT_TCP_KEEPALIVE, 1L);
    set(CURLOPT_MAXAGE_CONN, kLongestIdleSeconds);
    set(CURLOPT_CONNECTTIMEOUT_MS, kConnectMilliseconds);
    set(CURLOPT_TIMEOUT_MS, std::max(1L, static_cast<long>(request_.timeout.count())));
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, this);
    set(CURLOPT_URL, (connection.base_url_ + request_.path).c_str());
    if (!connection.connect_to_.empty()) {
      append(connect_to_, connection.connect_to_);
      set(CURLOPT_CONNECT_TO, connect_to_.get());
      append(headers_, connection.host_header_);
    }
    set_security(connection.server_.endpoint(), *connection.server_.credentials().authority());
    set_message();
  }

  CURL* easy() const { return easy_.get(); }
  Tag tag() const { return tag_; }
  const std::shared_ptr<const Credential>& credential() const { return credential_; }
  std::string take_body() { return std::exchange(body_, {}); }
  const std::string& body() const { return body_; }

  std::string explain(CURLcode failure) const {
    return is_too_long_ ? fmt::format("the reply is longer than {} bytes", request_.longest_reply)
                        : curl_easy_strerror(failure);
  }

  int status() const {
    long code = 0;
    curl_easy_getinfo(easy(), CURLINFO_RESPONSE_CODE, &code);
    return static_cast<int>(code);
  }

  Duration retry_after() const {
    curl_off_t seconds = 0;
    curl_easy_getinfo(easy(), CURLINFO_RETRY_AFTER, &seconds);
    return std::chrono::seconds(std::clamp<curl_off_t>(seconds, 0, kLongestRetryAfterSeconds));
  }

 private:
  using List = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

  static std::size_t receive(char* data, std::size_t /*one*/, std::size_t size, void* self) {
    auto& transfer = *static_cast<Transfer*>(self);
    transfer.is_too_long_ = transfer.body_.size() + size > transfer.request_.longest_reply;
    if (transfer.is_too_long_) return 0;
    transfer.body_.append(data, size);
    // wait() does not see all traffic: bytes may come just after it was woken, or between two calls of advance().
    transfer.connection_.until_second_look_ = kFirstSecondLook;
    ++transfer.connection_.pieces_;
    return size;
  }

  static void append(List& list, const std::string& line) {
    list.reset(curl_slist_append(list.release(), line.c_str()));
  }

  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy(), option, value);
  }

  // libcurl reuses a connection only for equal blobs, so a new certificate gets a new one.
  void set_pem(CURLoption option, const std::string& pem) {
    curl_blob blob{const_cast<char*>(pem.data()), pem.size(), CURL_BLOB_COPY};
    if (!pem.empty()) set(option, &blob);
  }

  void set_security(const Endpoint& endpoint, const std::string& authority) {
    if (!endpoint.proxy_url.empty()) set(CURLOPT_PROXY, endpoint.proxy_url.c_str());
    if (endpoint.insecure) {
      set(CURLOPT_SSL_VERIFYPEER, 0L);
      set(CURLOPT_SSL_VERIFYHOST, 0L);
    }
    if (!authority.empty()) {
      set(CURLOPT_CAINFO, static_cast<const char*>(nullptr));
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
    set_pem(CURLOPT_CAINFO_BLOB, authority);
    set_pem(CURLOPT_SSLCERT_BLOB, credential_->certificate);
    set_pem(CURLOPT_SSLKEY_BLOB, credential_->key);
    if (!credential_->token.empty()) append(headers_, "Authorization: Bearer " + credential_->token);
  }

  void set_message() {
    set(CURLOPT_USERAGENT, "rota");
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    append(headers_, "Accept: application/json");
    if (!request_.body.empty()) {
      append(headers_, "Content-Type: " + request_.content_type);
      append(headers_, "Expect:");
      set(CURLOPT_POSTFIELDSIZE, static_cast<long>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.data());
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  ApiConnection& connection_;
  Tag tag_;
  ApiRequest request_;
  std::shared_ptr<const Credential> credential_;
  std::string body_;
  bool is_too_long_ = false;
  List headers_{nullptr, curl_slist_free_all};
  List connect_to_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

ApiConnection::ApiConnection(ApiServer server, std::stop_token stop, Protocol protocol)
    : server_(std::move(server)),
      stop_(std::move(stop)),
      protocol_(protocol),
      base_url_(server_.endpoint().server),
      multi_(new_multi()),
      on_stop_(stop_, Waker{this}) {
  const std::string& tls_name = server_.endpoint().tls_server_name;
  if (tls_name.empty()) return;
  // libcurl takes the name that it sends and checks from the URL, so the real address has to go another way.
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> url(curl_url(), curl_url_cleanup);
  curl_url_set(url.get(), CURLUPART_URL, base_url_.c_str(), 0);
  const std::string address = part_of(url.get(), CURLUPART_HOST) + ':' + part_of(url.get(), CURLUPART_PORT);
  connect_to_ = "::" + address;
  host_header_ = "Host: " + address;
  curl_url_set(url.get(), CURLUPART_HOST, tls_name.c_str(), 0);
  base_url_ = part_of(url.get(), CURLUPART_URL);
  if (base_url_.ends_with('/')) base_url_.pop_back();
}

ApiConnection::~ApiConnection() {
  for (const auto& [tag, transfer] : transfers_) curl_multi_remove_handle(multi_.get(), transfer->easy());
}

void ApiConnection::start(Tag tag, ApiRequest request) {
  try {
    auto transfer = std::make_unique<Transfer>(*this, tag, std::move(request), server_.credentials().current(stop_));
    curl_multi_add_handle(multi_.get(), transfer->easy());
    transfers_.emplace(tag, std::move(transfer));
    until_second_look_ = kFirstSecondLook;
  } catch (const InputError& error) {
    finished_.push_back({tag, {.failure = error.what()}});
  }
}

std::vector<ApiConnection::Finished> ApiConnection::advance() {
  int count = 0;
  curl_multi_perform(multi_.get(), &count);
  bool timed_out = false;
  while (const CURLMsg* message = curl_multi_info_read(multi_.get(), &count)) {
    const CURLcode result = message->data.result;
    void* address = nullptr;
    curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &address);
    const Transfer& transfer = *static_cast<Transfer*>(address);
    timed_out = timed_out || result == CURLE_OPERATION_TIMEDOUT;
    finish(transfer.tag(),
           result == CURLE_OK ? "" : fmt::format("{}: {}", server_.endpoint().server, transfer.explain(result)));
  }
  // libcurl would go on using a connection that has gone silent.
  if (timed_out) abandon(server_.endpoint().server + ": the connection went silent");
  return std::exchange(finished_, {});
}

void ApiConnection::wait(Duration at_most, std::size_t batch) {
  if (pieces_ > 0) {
    gathering_.note(std::exchange(pieces_, 0), Monotonic::now());
    is_gathering_ = true;
  }
  if (const Duration pause = gathering_.pause_for(batch, std::min(at_most, kLongestGathering));
      is_gathering_ && pause > Duration::zero()) {
    is_gathering_ = has_work_now();
    if (!is_gathering_) std::this_thread::sleep_for(pause);
    return;
  }
  constexpr Duration kLongestWait = std::chrono::hours(1);
  const Duration bounded = std::min(at_most, transfers_.empty() ? kLongestWait : until_second_look_);
  int ready = 0;
  curl_multi_poll(multi_.get(), nullptr, 0, static_cast<int>(bounded.count()), &ready);
  until_second_look_ = ready > 0 ? kFirstSecondLook : std::min(until_second_look_ * kSecondLookGrowth, kLongestWait);
}

// Like any poll, it uses a wake() up.
bool ApiConnection::has_work_now() {
  long until_timer = 0;
  curl_multi_timeout(multi_.get(), &until_timer);
  int ready = 0;
  curl_multi_poll(multi_.get(), nullptr, 0, 0, &ready);
  return until_timer == 0 || ready > 0;
}

void ApiConnection::wake() {
  const std::lock_guard lock(multi_mutex_);
  curl_multi_wakeup(multi_.get());
}

std::optional<std::string> ApiConnection::take_body(Tag tag) {
  Transfer& transfer = *transfers_.at(tag);
  return transfer.status() / 100 == 2 ? std::optional(transfer.take_body()) : std::nullopt;
}

std::string_view ApiConnection::body_so_far(Tag tag) const {
  const Transfer& transfer = *transfers_.at(tag);
  return transfer.status() / 100 == 2 ? transfer.body() : std::string_view();
}

void ApiConnection::abandon(const std::string& why) {
  while (!transfers_.empty()) finish(transfers_.begin()->first, why);
  const std::lock_guard lock(multi_mutex_);
  multi_ = new_multi();
  curl_multi_wakeup(multi_.get());  // The old handle may have taken a wake() with it.
}

void ApiConnection::finish(Tag tag, std::string failure) {
  const std::unique_ptr<Transfer> transfer = std::move(transfers_.extract(tag).mapped());
  ApiReply reply{transfer->status(), transfer->take_body(), transfer->retry_after(), std::move(failure)};
  if (reply.status == 401) server_.credentials().refused(transfer->credential());
  curl_multi_remove_handle(multi_.get(), transfer->easy());
  finished_.push_back({tag, std::move(reply)});
}

}  // namespace rota
