#include "tools/remote/daemon_client.h"

#include <curl/curl.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/json/parse.hpp>
#include <exception>
#include <memory>

#include "replay/report_io/display.h"
#include "replay/report_io/text.h"

namespace rota {
namespace {

constexpr long kConnectSeconds = 10;
constexpr std::chrono::seconds kLongestCommand(30);
constexpr long kOk = 200;
constexpr long kBadRequest = 400;
constexpr long kUnauthorized = 401;
constexpr std::size_t kMostErrorBytes = std::size_t{64} << 20U;  // An error may carry part of a report.
constexpr std::size_t kLongestHeldLine = std::size_t{64} << 20U;

// 502 and 504 are a proxy's words for a daemon that is down. The name of a pod that restarts does not resolve.
constexpr std::array kPassingStatuses{408L, 429L, 502L, 503L, 504L};
constexpr std::array kPassingFailures{CURLE_COULDNT_RESOLVE_HOST, CURLE_COULDNT_RESOLVE_PROXY,
                                      CURLE_COULDNT_CONNECT,      CURLE_SSL_CONNECT_ERROR,
                                      CURLE_OPERATION_TIMEDOUT,   CURLE_SEND_ERROR,
                                      CURLE_RECV_ERROR,           CURLE_GOT_NOTHING,
                                      CURLE_PARTIAL_FILE,         CURLE_HTTP2,
                                      CURLE_HTTP2_STREAM};

using Easy = std::unique_ptr<CURL, decltype(&curl_easy_cleanup)>;
using HeaderList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;
using CurlText = std::unique_ptr<char, decltype(&curl_free)>;

std::string escaped(CURL* curl, const std::string& text) {
  return CurlText(curl_easy_escape(curl, text.c_str(), static_cast<int>(text.size())), curl_free).get();
}

std::string url_of(CURL* curl, std::string_view base, std::string_view route, const ReportParameters& parameters) {
  const std::string lowered = lower_case(base);
  if ((!lowered.starts_with("http://") && !lowered.starts_with("https://")) ||
      base.find_first_of("?#") != std::string_view::npos) {
    throw BadParameter(
        fmt::format("--server takes a URL such as http://127.0.0.1:9080, not '{}'", audit::printable(base)));
  }
  while (base.ends_with('/')) base.remove_suffix(1);
  std::string url = fmt::format("{}/rota/v1/{}", base, route);
  char separator = '?';
  for (const auto& [key, value] : parameters) {
    url += fmt::format("{}{}={}", std::exchange(separator, '&'), key, escaped(curl, value));
  }
  return url;
}

// No exception may pass through libcurl, so one from the output is kept, and stops the transfer.
class Reply {
 public:
  Reply(CURL* curl, Output& output) : curl_(curl), output_(output) {}

  static std::size_t on_bytes(char* bytes, std::size_t /*one*/, std::size_t size, void* reply) {
    return static_cast<Reply*>(reply)->guard([&](Reply& self) { self.take({bytes, size}); }) ? size : 0;
  }

  // Trailers come here too.
  static std::size_t on_header(char* bytes, std::size_t /*one*/, std::size_t size, void* reply) {
    return static_cast<Reply*>(reply)->guard([&](Reply& self) { self.take_field({bytes, size}); }) ? size : 0;
  }

  // About once a second on an idle connection, so that the output can end a wait.
  static int on_tick(void* reply, curl_off_t /*total*/, curl_off_t /*received*/, curl_off_t /*to_send*/,
                     curl_off_t /*sent*/) {
    return static_cast<Reply*>(reply)->guard([](Reply& self) { self.output_.progress(0, 0); }) ? 0 : 1;
  }

  long status() const {
    long code = 0;
    curl_easy_getinfo(curl_, CURLINFO_RESPONSE_CODE, &code);
    return code;
  }

  // What is not written yet: the end of a line, or the body of an error.
  const std::string& rest() const { return rest_; }
  const std::exception_ptr& failure() const { return failure_; }

 private:
  template <typename Step>
  bool guard(Step step) {
    try {
      step(*this);
    } catch (...) {
      failure_ = std::current_exception();
    }
    return !failure_;
  }

  void take_field(std::string_view line) {
    const std::size_t colon = line.find(':');
    const std::string name = lower_case(line.substr(0, colon));
    if (name == lower_case(kRemarkField)) {
      const std::string encoded(trimmed(line.substr(colon + 1)));
      const CurlText remark(curl_easy_unescape(nullptr, encoded.c_str(), 0, nullptr), curl_free);
      output_.remark(audit::printable(remark ? remark.get() : ""));
    }
    if (name != lower_case(kGapsField)) return;
    for (const std::string_view each : split(line.substr(colon + 1), ',')) {
      if (const std::optional<Seq> seq = parse_integer<Seq>(trimmed(each))) output_.gap(*seq, "");
    }
  }

  void take(std::string_view bytes) {
    if (status() != kOk) {
      rest_ += bytes.substr(0, kMostErrorBytes - rest_.size());
      return;
    }
    if (const std::size_t line_end = bytes.rfind('\n'); line_end != std::string_view::npos) {
      output_.write(rest_ += bytes.substr(0, line_end + 1));
      rest_.clear();
      bytes.remove_prefix(line_end + 1);
    }
    rest_ += bytes;
    if (rest_.size() > kLongestHeldLine) output_.write(std::exchange(rest_, {}));
  }

  CURL* curl_;
  Output& output_;
  std::string rest_;
  std::exception_ptr failure_;
};

// The field of an error's body, if it is text.
std::optional<std::string_view> text_in(const boost::json::object& body, std::string_view key) {
  const boost::json::value* const field = body.if_contains(key);
  return field != nullptr && field->is_string() ? std::optional<std::string_view>(field->get_string()) : std::nullopt;
}

std::vector<std::string> faults_in(const boost::json::object& body) {
  std::vector<std::string> faults;
  const boost::json::value* const field = body.if_contains("faults");
  if (field == nullptr || !field->is_array()) return faults;
  for (const boost::json::value& each : field->get_array()) {
    if (each.is_string()) faults.push_back(audit::printable(each.get_string()));
  }
  return faults;
}

struct DaemonRequest {
  std::string route;
  ReportParameters parameters;
  std::string body;  // If there is one, it is a POST.
  bool is_command = false;
};

// After writing what the report had written before it failed.
[[noreturn]] void pass_refusal_on(const Reply& reply, const RemoteDaemon& daemon, const DaemonRequest& request,
                                  bool has_token, Output& output) {
  boost::system::error_code error;
  boost::json::value parsed = boost::json::parse(reply.rest(), error);
  const boost::json::object& body = parsed.is_object() ? parsed.get_object() : parsed.emplace_object();
  if (const auto written = text_in(body, "output")) output.write(*written);
  if (std::vector<std::string> faults = faults_in(body); !faults.empty()) throw FaultsFound(std::move(faults));
  std::string text = fmt::format("{} answered {}", daemon.url, reply.status());
  if (const auto message = text_in(body, "message")) text += fmt::format(": {}", *message);
  if (reply.status() == kUnauthorized && !has_token) text += "; " + daemon.advice_without_token;
  if (reply.status() == kBadRequest && request.is_command) throw BadParameter(audit::printable(text));
  if (std::ranges::count(kPassingStatuses, reply.status()) > 0) throw DaemonAway(audit::printable(text));
  throw InputError(audit::printable(text));
}

[[noreturn]] void fail_transfer(CURL* curl, CURLcode result, const std::string& cause, const RemoteDaemon& daemon) {
  std::string message = audit::printable(fmt::format("{}: {}", daemon.url, cause));
  if (result == CURLE_COULDNT_CONNECT && !daemon.advice_if_absent.empty()) message += "; " + daemon.advice_if_absent;
  if (std::ranges::count(kPassingFailures, result) == 0) throw InputError(message);
  // With no request sent, it was connecting that took too long.
  long sent = 0;
  curl_easy_getinfo(curl, CURLINFO_REQUEST_SIZE, &sent);
  throw DaemonAway(message, result == CURLE_OPERATION_TIMEDOUT && sent > 0);
}

void set_connection(CURL* curl, const RemoteDaemon& daemon, const std::string& token) {
  curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, kConnectSeconds);
  curl_easy_setopt(curl, CURLOPT_TCP_KEEPALIVE, 1L);
  if (daemon.is_local) curl_easy_setopt(curl, CURLOPT_PROXY, "");
  if (daemon.longest_silence.count() > 0) {
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, static_cast<long>(daemon.longest_silence.count()));
  }
  if (!token.empty()) {
    curl_easy_setopt(curl, CURLOPT_HTTPAUTH, CURLAUTH_BEARER);
    curl_easy_setopt(curl, CURLOPT_XOAUTH2_BEARER, token.c_str());
  }
  if (!daemon.ca_file.empty()) {
    curl_easy_setopt(curl, CURLOPT_CAINFO, daemon.ca_file.c_str());
    curl_easy_setopt(curl, CURLOPT_CAPATH, nullptr);
  }
  // The certificate is for the Service's name, not for loopback, and the tunnel's end is known without it.
  if (daemon.tunnel) {
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYHOST, 0L);
    curl_easy_setopt(curl, CURLOPT_SSL_VERIFYPEER, daemon.ca_file.empty() ? 0L : 1L);
  }
}

HeaderList headers_for(const DaemonRequest& request, const Output& output) {
  // libcurl sends no field that is empty.
  const std::string display = fmt::format("{}: {}", kDisplayField, output.display().encoded());
  HeaderList headers(curl_slist_append(nullptr, display.c_str()), curl_slist_free_all);
  if (!request.body.empty()) {
    curl_slist_append(headers.get(),
                      request.is_command ? "Content-Type: application/json" : "Content-Type: application/yaml");
  }
  return headers;
}

void perform(const RemoteDaemon& daemon, const DaemonRequest& request, Output& output) {
  const std::string token = daemon.token ? daemon.token() : "";
  if (std::ranges::any_of(token, [](char byte) { return byte <= ' ' || byte > '~'; })) {
    throw BadParameter("the token must be one word of printable ASCII");
  }
  const Easy easy(curl_easy_init(), curl_easy_cleanup);
  CURL* const curl = easy.get();
  Reply reply(curl, output);
  std::array<char, CURL_ERROR_SIZE> detail{};
  const std::string base = daemon.tunnel ? daemon.tunnel->url() : daemon.url;
  const HeaderList headers = headers_for(request, output);
  set_connection(curl, daemon, token);
  curl_easy_setopt(curl, CURLOPT_URL, url_of(curl, base, request.route, request.parameters).c_str());
  curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers.get());
  if (!request.body.empty()) {
    curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE, static_cast<long>(request.body.size()));
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request.body.data());
  }
  curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, detail.data());
  curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
  curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, &Reply::on_bytes);
  curl_easy_setopt(curl, CURLOPT_WRITEDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_HEADERFUNCTION, &Reply::on_header);
  curl_easy_setopt(curl, CURLOPT_HEADERDATA, &reply);
  curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, &Reply::on_tick);
  curl_easy_setopt(curl, CURLOPT_XFERINFODATA, &reply);
  curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);

  const CURLcode result = curl_easy_perform(curl);
  if (reply.failure()) std::rethrow_exception(reply.failure());
  if (result != CURLE_OK) {
    const char* const cause = detail[0] != '\0' ? detail.data() : curl_easy_strerror(result);
    const std::string stage = reply.status() == kOk ? "the report is incomplete: " : "";
    fail_transfer(curl, result, stage + cause, daemon);
  }
  if (reply.status() != kOk) pass_refusal_on(reply, daemon, request, !token.empty(), output);
  output.write(reply.rest());
}

}  // namespace

void fetch_report(const RemoteDaemon& daemon, std::string_view route, const ReportParameters& parameters,
                  Output& output, std::string_view manifest) {
  try {
    perform(daemon, {std::string(route), parameters, std::string(manifest)}, output);
  } catch (const DaemonAway&) {
    if (daemon.tunnel) daemon.tunnel->close();
    throw;
  }
}

std::string send_command(RemoteDaemon daemon, std::string_view command, const std::string& request) {
  daemon.longest_silence = kLongestCommand;
  StringOutput answer;
  perform(daemon, {.route = fmt::format("commands/{}", command), .body = request, .is_command = true}, answer);
  return answer.text();
}

}  // namespace rota
