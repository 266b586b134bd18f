#include <gmock/gmock.h>

#include "replay/log/follower.h"
#include "tests/replay/audit/night.h"
#include "tools/http/api.h"
#include "tools/remote/remote_follow.h"
#include "tools/webhook/authority.h"

namespace rota {
namespace {

using testing::HasSubstr;

// The daemon's own routes over the night's log, for callers with the token "secret".
struct Remote : testing::Test {
  Remote() { api.attach(*night.writer, follower); }
  ~Remote() override { api.detach(); }

  static Access authorize(std::string_view token, std::string_view /*method*/, std::string_view /*path*/) {
    return token == "secret" ? Access::Granted : Access::Unauthenticated;
  }

  std::string fetch(std::string_view name, const ReportParameters& parameters = {}) const {
    StringOutput output;
    fetch_report(daemon, name, parameters, output);
    return output.text();
  }

  Night night;
  Api api{{.data = night.data,
           .is_ready = [] { return true; },
           .authorize = authorize,
           .now = [] { return Night::at(5000); }}};
  HttpServer server{{.listen = "127.0.0.1:0"}, api.handler()};
  Follower follower{*night.writer, {api.listener()}};
  RemoteDaemon daemon{.url = "http://127.0.0.1:" + std::to_string(server.port()) + '/',
                      .token = [] { return "secret"; }};
};

TEST_F(Remote, EveryReportIsWhatTheDataDirectoryGives) {
  for (const auto& [name, parameters] : std::vector<std::pair<std::string, ReportParameters>>{
           {"replay", {{"view", "queues"}, {"at", "2024-01-01T01:10:00+01:00"}, {"from-start", "true"}}},
           {"explain", {{"pod", "team/victim-0"}}},
           {"diff", {{"from", "0"}, {"output", "json"}}},
           {"usage", {{"by", "label:team"}, {"output", "csv"}}},
           {"export", {{"user", std::string(Night::kOddUser)}}}}) {
    EXPECT_NE(fetch(name, parameters), "");
    EXPECT_EQ(fetch(name, parameters), night.report(name, parameters));
  }
  EXPECT_EQ(fetch("log", {{"output", "json"}}), night.report("info", {{"output", "json"}}));
}

TEST_F(Remote, TheDaemonsMessageIsPassedOn) {
  EXPECT_THAT(error_of<InputError>([&] { fetch("explain", {{"app", "secnd"}}); }),
              HasSubstr("answered 404: the log has no application 'secnd'; near matches: second"));
  daemon.token = nullptr;
  EXPECT_THAT(error_of<InputError>([&] { fetch("export"); }), HasSubstr("--token-file"));
  daemon.token = [] { return "two\r\nlines"; };
  EXPECT_THROW(fetch("export"), BadParameter);
}

TEST_F(Remote, ACertificateIsTrustedOnlyThroughTheCaFile) {
  constexpr std::chrono::days kLifetime(2);
  const Authority authority = Authority::create(wall_clock(), kLifetime, 2048);
  const HttpServer secure({.listen = "127.0.0.1:0", .tls = authority.issue({"127.0.0.1"}, wall_clock(), kLifetime)},
                          api.handler());
  daemon.url = "https://127.0.0.1:" + std::to_string(secure.port());
  EXPECT_THAT(error_of<InputError>([&] { fetch("replay"); }), HasSubstr("certificate"));
  daemon.ca_file = night.scratch / "ca.crt";
  write_file(daemon.ca_file, authority.certificate());
  EXPECT_EQ(fetch("replay"), night.report("replay"));
}

TEST_F(Remote, FollowingWritesEachRowAndTheHeaderOnce) {
  struct Watcher : StringOutput {
    bool await_more() override {
      if (!first_size) {
        first_size = text().size();
        night->finish_first();
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      return text().size() == *first_size;
    }
    Night* night = nullptr;
    std::optional<std::size_t> first_size;
  } output;
  output.night = &night;
  ResumableExport rows({{"format", "csv"}, {"follow", "true"}}, output);
  follow_export(daemon, rows);
  EXPECT_EQ(output.text(), night.report("export", {{"format", "csv"}}));
}

// Stops following once the output is as long as `wanted`, or will never be.
struct Until : StringOutput {
  explicit Until(std::string all) : wanted(std::move(all)) {}
  bool await_more() override {
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    return text().size() < wanted.size() && --pauses_left > 0;
  }
  void remark(std::string_view sentence) override { remarks.emplace_back(sentence); }

  std::string wanted;
  int pauses_left = 3000;
  std::vector<std::string> remarks;
};

TEST_F(Remote, FollowingOutlastsARefusalACutAndASilence) {
  Until output(night.report("export"));
  const auto rows_between = [&](std::size_t from, std::size_t to) {
    const std::size_t first = output.wanted.find('\n', from) + 1;
    return output.wanted.substr(first, output.wanted.find('\n', to) + 1 - first);
  };
  int exports = 0;
  std::shared_ptr<HttpExchange> silent;
  const HttpServer flaky({.listen = "127.0.0.1:0"}, [&](HttpRequest request, std::shared_ptr<HttpExchange> exchange) {
    switch (request.path().ends_with("export") ? ++exports : 0) {
      case 1:
        return exchange->reply(error_response(503, "starting"));
      case 2:
        return exchange->reply({.body = output.wanted.substr(0, output.wanted.find('\n', 1000) + 20)});
      case 3:
        return exchange->cut_off();
      case 4:  // A cut that a proxy hides, just after a row.
        return exchange->reply({.body = rows_between(1000, 2000)});
      case 5:
        silent = std::move(exchange);
        return;
      default:
        return api.handler()(std::move(request), std::move(exchange));
    }
  });
  daemon.url = "http://127.0.0.1:" + std::to_string(flaky.port());
  ResumableExport rows({}, output);
  follow_export(daemon, rows, std::chrono::seconds(1));
  EXPECT_EQ(output.text(), output.wanted);
  EXPECT_THAT(output.remarks, testing::ElementsAre(HasSubstr("503: starting; trying again"), HasSubstr("answers again"),
                                                   HasSubstr("trying again"), HasSubstr("answers again")));
}

TEST_F(Remote, OneRunLeavesTheCursorAtTheHead) {
  StringOutput output;
  ResumableExport rows({{"app", "second"}}, output);
  catch_up_export(daemon, rows);
  EXPECT_EQ(output.text(), night.report("export", {{"app", "second"}}));
  EXPECT_EQ(rows.cursor(), (ExportCursor{night.writer->id(), night.writer->last_seq()}));
}

TEST_F(Remote, EachGapIsRemarkedOnOnceEvenLateInAStream) {
  std::vector<std::string> wanted;
  for (const std::size_t refusals : {1U, 10'000U}) {
    const Seq first = night.writer->last_seq() + 1;
    Frame frame{.first_seq = first, .time = Night::at(4500), .events = std::vector<Event>(refusals, ConfigRefused{})};
    frame.events.emplace_back(Gap{.cause = "lost"});
    night.writer->commit(frame);
    wanted.push_back("history is missing before sequence number " + std::to_string(first + refusals));
  }
  for (const char* what : {"events", "transitions"}) {
    Until output("");
    ResumableExport rows({{"what", what}}, output);
    catch_up_export(daemon, rows);
    EXPECT_EQ(output.remarks, wanted) << what;
  }
  Until usage("");
  fetch_report(daemon, "usage", {}, usage);
  ASSERT_FALSE(usage.remarks.empty());
  EXPECT_TRUE(
      usage.remarks.front().starts_with("warning: the log covers 90% of this window: from 2024-01-01T01:06:40"));
  usage.remarks.erase(usage.remarks.begin());
  EXPECT_EQ(usage.remarks, wanted);
}

TEST_F(Remote, FollowingEndsAtWhatWaitingCannotMend) {
  const auto ending = [&](const ExportCursor& cursor) {
    StringOutput output;
    ResumableExport rows({}, output, cursor);
    return error_of<InputError>([&] { follow_export(daemon, rows); }) + output.text();
  };
  const std::string id = night.writer->id();
  EXPECT_EQ(ending({"other", 7}),
            daemon.url + " has another log now; the rows so far end at sequence number 7 of the log other");
  EXPECT_THAT(ending({id, 5000}), HasSubstr("the rows so far reach 5000"));
  ASSERT_GT(night.drop_first_half(), 7U);
  EXPECT_THAT(ending({id, 7}), HasSubstr("sequence number 8 is outside the log"));
  daemon.token = [] { return "expired"; };
  EXPECT_THAT(ending({id, 7}), HasSubstr("answered 401"));
}

TEST(RemoteWithoutRota, AReplyThatIsCutOffIsAnErrorAndLeavesNoHalfRow) {
  std::shared_ptr<HttpExchange> open;
  std::mutex mutex;
  const HttpServer server({.listen = "127.0.0.1:0"}, [&](const HttpRequest&, std::shared_ptr<HttpExchange> exchange) {
    const std::lock_guard lock(mutex);
    open = std::move(exchange);
    open->begin_stream({.body = "whole\nhal"});
  });
  struct Cutter : StringOutput {
    void write(std::string_view text) override {
      StringOutput::write(text);
      cut();
    }
    std::function<void()> cut;
  } output;
  output.cut = [&] {
    const std::lock_guard lock(mutex);
    open->cut_off();
  };
  const RemoteDaemon daemon{"http://127.0.0.1:" + std::to_string(server.port())};
  EXPECT_THAT(error_of<InputError>([&] { fetch_report(daemon, "export", {}, output); }), HasSubstr("incomplete"));
  EXPECT_EQ(output.text(), "whole\n");
}

}  // namespace
}  // namespace rota
