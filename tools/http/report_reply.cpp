#include "tools/http/report_reply.h"

#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <boost/url/encode.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <thread>
#include <utility>

#include "engine/objects/json_writer.h"
#include "engine/objects/text.h"
#include "replay/report_io/display.h"

namespace rota {
namespace {

constexpr std::size_t kPieceBytes = 256 * 1024;
constexpr std::size_t kMostUnsentBytes = 8 * kPieceBytes;
constexpr std::size_t kMostGapsInField = 100;  // Proxies refuse long fields.
constexpr std::size_t kMostRemarks = 4;
constexpr std::size_t kLongestRemark = 500;

class ReplyOutput : public Output {
 public:
  ReplyOutput(const Call& call, std::string content_type, bool may_stream, Estimator& estimator, std::stop_token stop)
      : call_(call),
        content_type_(std::move(content_type)),
        may_stream_(may_stream),
        estimator_(estimator),
        stop_(std::move(stop)) {}

  const Scope& scope() const override { return call_.scope(); }
  const Display& display() const override { return display_; }
  Estimator* estimator() override { return &estimator_; }

  void write(std::string_view text) override {
    // Only once a second piece comes, so that a report of one piece is a plain reply whatever its size.
    if (may_stream_ && unsent_.size() >= kPieceBytes) send();
    unsent_ += text;
  }

  void gap(Seq seq, std::string_view /*cause*/) override {
    if (unsent_gaps_.size() < kMostGapsInField) unsent_gaps_.push_back(seq);
  }

  void remark(std::string_view sentence) override {
    if (unsent_remarks_.size() == kMostRemarks) return;
    constexpr auto kPlain = boost::urls::unreserved_chars + boost::urls::grammar::lut_chars(" :;,");
    unsent_remarks_.emplace_back(kRemarkField, boost::urls::encode(sentence.substr(0, kLongestRemark), kPlain));
  }

  void progress(Seq /*done*/, Seq /*total*/) override { require_reader(); }

  void finish() {
    if (!streaming_)
      return call_.reply({.content_type = content_type_, .body = std::move(unsent_), .headers = take_notes()});
    send();
    call_.exchange()->end_stream(take_notes());
  }

  // So that a command can print what it would have printed beside the log.
  void fail(std::string_view message, const std::vector<std::string>& faults = {}) const {
    call_.reply(error_response(500, message, [&](JsonWriter& json) {
      if (!unsent_.empty()) json.field("output", unsent_);
      if (!faults.empty()) json.key("faults").array(faults);
    }));
  }

  bool is_streaming() const { return streaming_; }

 private:
  void require_reader() const {
    if (stop_.stop_requested()) throw HttpError(503, "Rota is stopping");
    if (!call_.exchange()->is_open()) throw HttpError(503, "The client has gone");
  }

  HttpHeaders take_notes() {
    HttpHeaders fields = std::exchange(unsent_remarks_, {});
    const std::vector<Seq> gaps = std::exchange(unsent_gaps_, {});
    if (!gaps.empty()) fields.emplace_back(kGapsField, fmt::to_string(fmt::join(gaps, ", ")));
    return fields;
  }

  void send() {
    if (!std::exchange(streaming_, true)) call_.begin_stream({.content_type = content_type_, .headers = take_notes()});
    for (require_reader(); call_.exchange()->backlog() > kMostUnsentBytes; require_reader()) {
      std::this_thread::sleep_for(std::chrono::milliseconds(5));
    }
    call_.exchange()->send(std::exchange(unsent_, {}));
  }

  const Call& call_;
  Display display_ = Display::decode(call_.request().header(lower_case(kDisplayField)));
  std::string content_type_;
  bool may_stream_;
  Estimator& estimator_;
  std::stop_token stop_;
  std::string unsent_;
  std::vector<Seq> unsent_gaps_;
  HttpHeaders unsent_remarks_;
  bool streaming_ = false;
};

}  // namespace

void reply_with_report(const Call& call, ReportKind kind, const Report& report, const LogReader& log,
                       Estimator& estimator, const std::stop_token& stop) {
  ReplyOutput output(call, report.content_type, kind == ReportKind::Rows, estimator, stop);
  try {
    report.write(log, output);
    output.finish();
  } catch (const FaultsFound& found) {
    output.fail(found.what(), found.faults());
  } catch (const std::exception& error) {
    if (!output.is_streaming()) {
      if (dynamic_cast<const DamagedLog*>(&error) == nullptr) throw;
      return output.fail(error.what());
    }
    spdlog::warn("An export to {} ended early: {}", call.request().peer, error.what());
    call.exchange()->cut_off();
  }
}

}  // namespace rota
