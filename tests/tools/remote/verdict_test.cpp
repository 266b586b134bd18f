#include <gmock/gmock.h>

#include "replay/estimate/estimator.h"
#include "replay/log/follower.h"
#include "storage/snapshot_files.h"
#include "tests/replay/log/jobs.h"
#include "tests/storage/scratch.h"
#include "tools/http/api.h"
#include "tools/http/report_reply.h"
#include "tools/remote/daemon_client.h"

namespace rota {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

struct Printed {
  std::string text;
  std::vector<std::string> faults;
  bool operator==(const Printed&) const = default;
};

Printed printed_by(const std::function<void(Output&)>& report) {
  StringOutput output;
  try {
    report(output);
  } catch (const FaultsFound& found) {
    return {output.text(), found.faults()};
  }
  return {output.text()};
}

struct RemoteVerdict : testing::Test {
  RemoteVerdict() {
    jobs.commit(writer, 100);
    api.attach(writer, follower.emplace(writer, std::vector{api.listener()}));
  }
  ~RemoteVerdict() override { api.detach(); }

  Printed remote(const ReportParameters& parameters = {}) const {
    return printed_by([&](Output& output) { fetch_report(daemon, "verify", parameters, output); });
  }
  Printed local(const ReportParameters& parameters = {}) const {
    return printed_by([&](Output& output) { prepare_report("verify", parameters, {}).write(LogReader(data), output); });
  }

  Scratch scratch;
  std::filesystem::path data = scratch / "data";
  LogWriter writer{data, {.snapshot_interval = 300}};
  Jobs jobs;
  Api api{{.data = data, .is_ready = [] { return true; }}};
  HttpServer server{{.listen = "127.0.0.1:0"}, api.handler()};
  std::optional<Follower> follower;
  RemoteDaemon daemon{.url = "http://127.0.0.1:" + std::to_string(server.port())};
};

TEST_F(RemoteVerdict, AGoodOneIsWhatTheDataDirectoryGives) {
  const std::string seq = std::to_string(jobs.state.seq) + ':';
  const ReportParameters parameters{{"output", "json"}, {"head", seq + writer.reader().info().head_hash}};
  EXPECT_THAT(remote(parameters).text, HasSubstr(R"("result":"ok")"));
  EXPECT_EQ(remote(parameters), local(parameters));
  EXPECT_THAT(error_of<InputError>([&] { remote({{"head", seq + std::string(64, '0')}}); }),
              HasSubstr("not the one that was noted"));
}

TEST_F(RemoteVerdict, ABadOneComesWithItsReportAndItsFaults) {
  const DataDirectory directory(data);
  flip_byte(snapshot_path(directory, list_snapshots(directory).front()));
  EXPECT_THAT(remote().text, HasSubstr("failed"));
  EXPECT_THAT(remote().faults, ElementsAre(HasSubstr("does not match its checksum"), HasSubstr("rota repair")));
  EXPECT_EQ(remote(), local());
}

TEST_F(RemoteVerdict, ItIsOfTheDiskAndNotOfTheDaemonsMemory) {
  EXPECT_THAT(remote().faults, IsEmpty());
  std::filesystem::remove(data / "head");
  EXPECT_THAT(error_of<InputError>([&] { remote(); }), HasSubstr("head is missing"));
}

TEST_F(RemoteVerdict, WhatIsKnownOfADamagedLogComesBeforeTheError) {
  std::filesystem::remove(data / "head");
  const ReportType& info = *std::ranges::find(report_types(), "info", &ReportType::name);
  const HttpServer damaged({.listen = "127.0.0.1:0"}, [&](HttpRequest request, std::shared_ptr<HttpExchange> exchange) {
    const Call call(std::move(request), std::move(exchange));
    Estimator estimator;
    reply_with_report(call, info.kind, prepare_report(info.name, call.query(), {}), LogReader(data), estimator, {});
  });
  daemon.url = "http://127.0.0.1:" + std::to_string(damaged.port());
  StringOutput output;
  EXPECT_THAT(error_of<InputError>([&] { fetch_report(daemon, info.route, {}, output); }), HasSubstr("is damaged"));
  EXPECT_THAT(output.text(), HasSubstr(writer.id()));
}

TEST_F(RemoteVerdict, AClientCannotNameAFileOfTheDaemons) {
  write_file(scratch / "pods.json", R"({"items": []})");
  EXPECT_THAT(error_of<InputError>([&] { remote({{"against", scratch / "pods.json"}}); }),
              HasSubstr("answered 400: --against names a local file"));
}

}  // namespace
}  // namespace rota
