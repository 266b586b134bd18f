#include "storage/buckets/s3_connections.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/case_conv.hpp>
#include <utility>

#include "storage/buckets/s3_signature.h"

namespace rota::buckets {
namespace {

constexpr std::uint64_t kLongestErrorBody = 64 << 10;
// S3 closes a connection after about 20 idle seconds.
constexpr long kLongestIdleSeconds = 15;
constexpr int kLongestPollMilliseconds = 250;
constexpr std::array kBrokenConnection{CURLE_COULDNT_CONNECT, CURLE_SSL_CONNECT_ERROR, CURLE_SEND_ERROR,
                                       CURLE_RECV_ERROR,      CURLE_GOT_NOTHING,       CURLE_PARTIAL_FILE};

class Transfer {
 public:
  Transfer(CURLM* multi, const Request& request, const Settings& settings)
      : multi_(multi), request_(request), patience_(settings.patience) {
    if (!easy_) throw std::bad_alloc();
    set_connection(settings);
    set_message(settings.region);
    curl_multi_add_handle(multi_, easy_.get());
  }
  Transfer(const Transfer&) = delete;
  ~Transfer() { curl_multi_remove_handle(multi_, easy_.get()); }

  Reply run(const std::stop_token& stop) {
    using Clock = std::chrono::steady_clock;
    const std::stop_callback wake(stop, [this] { curl_multi_wakeup(multi_); });
    curl_off_t moved = 0;
    Clock::time_point last_progress = Clock::now();
    while (!stop.stop_requested()) {
      int count = 0;
      const CURLMcode code = curl_multi_perform(multi_, &count);
      if (code != CURLM_OK) return {.failure = curl_multi_strerror(code)};
      if (const CURLMsg* done = curl_multi_info_read(multi_, &count)) return finish(done->data.result);
      // libcurl's own limit is on an average, which takes seconds more to fall.
      if (const curl_off_t before = std::exchange(moved, bytes_moved()); moved != before) last_progress = Clock::now();
      if (Clock::now() - last_progress > patience_.without_progress) {
        return {.failure = fmt::format("no answer for {:g} s",
                                       std::chrono::duration<double>(patience_.without_progress).count())};
      }
      curl_multi_poll(multi_, nullptr, 0, kLongestPollMilliseconds, nullptr);
    }
    return stopped_reply();
  }

 private:
  template <typename Value>
  void set(CURLoption option, Value value) {
    curl_easy_setopt(easy_.get(), option, value);
  }

  template <typename Value>
  Value get(CURLINFO what) const {
    Value value{};
    curl_easy_getinfo(easy_.get(), what, &value);
    return value;
  }

  int status() const { return static_cast<int>(get<long>(CURLINFO_RESPONSE_CODE)); }
  curl_off_t bytes_moved() const {
    return get<curl_off_t>(CURLINFO_SIZE_UPLOAD_T) + get<curl_off_t>(CURLINFO_SIZE_DOWNLOAD_T);
  }

  void set_connection(const Settings& settings) {
    set(CURLOPT_NOSIGNAL, 1L);
    // Or a stop would wait for a name server that does not answer.
    set(CURLOPT_QUICK_EXIT, 1L);
    set(CURLOPT_HTTP_VERSION, static_cast<long>(CURL_HTTP_VERSION_1_1));
    set(CURLOPT_CONNECTTIMEOUT_MS, static_cast<long>(patience_.to_connect.count()));
    set(CURLOPT_MAXAGE_CONN, kLongestIdleSeconds);
    set(CURLOPT_ERRORBUFFER, detail_.data());
    set(CURLOPT_WRITEFUNCTION, &receive);
    set(CURLOPT_WRITEDATA, this);
    if (!settings.ca_file.empty()) {
      set(CURLOPT_CAINFO, settings.ca_file.c_str());
      set(CURLOPT_CAPATH, static_cast<const char*>(nullptr));
    }
  }

  void set_message(const std::string& region) {
    set(CURLOPT_URL, request_.url.c_str());
    set(CURLOPT_CUSTOMREQUEST, request_.method.c_str());
    set(CURLOPT_USERAGENT, "rota");
    const Headers headers =
        request_.keys.id.empty() ? request_.headers : signed_headers(request_, region, std::time(nullptr));
    for (const auto& [name, value] : headers) add_header(fmt::format("{}: {}", name, value));
    if (request_.method == "PUT" || request_.method == "POST") {
      set(CURLOPT_POSTFIELDSIZE_LARGE, static_cast<curl_off_t>(request_.body.size()));
      set(CURLOPT_POSTFIELDS, request_.body.empty() ? "" : request_.body.data());
      if (!request_.asks_before_sending) add_header("Expect:");
    }
    set(CURLOPT_HTTPHEADER, headers_.get());
  }

  void add_header(const std::string& line) {
    headers_.reset(curl_slist_append(headers_.release(), line.c_str()));
    if (!headers_) throw std::bad_alloc();
  }

  static std::size_t receive(char* bytes, std::size_t /*one*/, std::size_t size, void* transfer) {
    Transfer& self = *static_cast<Transfer*>(transfer);
    const std::uint64_t longest = self.status() / 100 == 2 ? self.request_.longest_reply : kLongestErrorBody;
    const std::size_t taken = std::min<std::uint64_t>(size, longest - self.body_.size());
    try {
      self.body_.append(bytes, taken);
    } catch (const std::bad_alloc&) {
      return 0;
    }
    self.is_cut_ = taken < size;
    return taken;
  }

  Reply finish(CURLcode result) {
    if (result != CURLE_OK && !is_cut_) {
      // The detail may quote a proxy's URL, with its password.
      const std::string detail = detail_.data();
      const bool can_show = !detail.empty() && detail.find('@') == std::string::npos;
      return {.failure = can_show ? detail : curl_easy_strerror(result),
              .is_connection_broken = std::ranges::count(kBrokenConnection, result) > 0};
    }
    Reply reply{.status = status(), .body = std::move(body_)};
    for (curl_header* header = nullptr;
         (header = curl_easy_nextheader(easy_.get(), CURLH_HEADER, -1, header)) != nullptr;) {
      reply.headers[boost::to_lower_copy(std::string(header->name))] = header->value;
    }
    return reply;
  }

  CURLM* multi_;
  const Request& request_;
  Patience patience_;
  std::string body_;
  bool is_cut_ = false;
  std::array<char, CURL_ERROR_SIZE> detail_{};
  std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)> headers_{nullptr, curl_slist_free_all};
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_{curl_easy_init(), curl_easy_cleanup};
};

}  // namespace

Connections::Connections(Settings settings) : settings_(std::move(settings)) {
  static std::once_flag once;
  std::call_once(once, [] { curl_global_init(CURL_GLOBAL_DEFAULT); });
}

Reply Connections::send(const Request& request, const std::stop_token& stop) {
  Multi multi = take_multi();
  Reply reply = Transfer(multi.get(), request, settings_).run(stop);
  std::vector<Multi> suspect;
  const std::lock_guard lock(mutex_);
  // What broke or silenced one connection has probably hit the others too.
  if (reply.status == 0 && !stop.stop_requested()) suspect.swap(idle_);
  idle_.push_back(std::move(multi));
  return reply;
}

Connections::Multi Connections::take_multi() {
  const std::lock_guard lock(mutex_);
  if (idle_.empty()) {
    Multi multi(curl_multi_init(), [](void* handle) { curl_multi_cleanup(handle); });
    if (!multi) throw std::bad_alloc();
    return multi;
  }
  Multi multi = std::move(idle_.back());
  idle_.pop_back();
  return multi;
}

}  // namespace rota::buckets
