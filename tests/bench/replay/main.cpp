// replay_bench [EVENTS]: builds a log of that many events, 10 million by default, and times the offline commands on it
// while its writer goes on committing.
// replay_bench --replica URL [EVENTS]: copies such a log with 150,000 live pods to that empty bucket, and times the
// commands there, and a daemon's start on an empty directory.
// replay_bench --what-if [PODS...]: the time and memory of a what-if on logs of that many pods, which come at the pace
// of 5 million a month.

#include <fmt/core.h>
#include <poll.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <boost/json.hpp>
#include <chrono>
#include <csignal>
#include <cstdio>
#include <fstream>

#include "tests/bench/replay/busy_cluster.h"
#include "tests/bench/require.h"
#include "tools/files/scratch_directory.h"
#include "tools/simulator/own_logs.h"

namespace rota {
namespace {

constexpr int kRuns = 3;
constexpr int kMillisecondsBetweenRounds = 50;

// Sends the number of applications once the log is long enough, and goes on until the channel is closed.
void write_log(const std::filesystem::path& data, Seq events, std::size_t live_pods, int channel) {
  // So that a demo may restore it.
  const DataDirectory directory(data);
  File lock = directory.create_and_lock();
  require_demo_log(directory, nullptr);
  LogWriter log(data, std::move(lock), {.sync = false});
  BusyCluster cluster(log, live_pods);
  while (cluster.last_seq() < events) cluster.play_round();
  const std::size_t rounds = cluster.rounds();
  require(write(channel, &rounds, sizeof rounds) == sizeof rounds, "cannot report the number of rounds");
  for (pollfd closed{channel, POLLIN}; poll(&closed, 1, kMillisecondsBetweenRounds) == 0;) cluster.play_round();
}

struct Measure {
  double seconds = 0;
  long peak_megabytes = 0;
  std::int64_t lines = 0;
  std::string last_piece;  // Of its output.
};

struct Child {
  pid_t id = 0;
  int output = 0;
};

// `stream` is the descriptor that `output` reads.
Child start_rota(std::vector<std::string> words, int stream) {
  std::array<int, 2> ends{};
  require(pipe(ends.data()) == 0, "cannot make a pipe");
  const pid_t child = fork();
  if (child == 0) {
    std::vector<char*> pointers(words.size() + 1);
    std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
    dup2(ends[1], stream);
    execv(PROGRAM, pointers.data());
    _exit(127);
  }
  close(ends[1]);
  return {child, ends[0]};
}

double seconds_since(std::chrono::steady_clock::time_point start) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

Measure run_once(const std::vector<std::string>& words) {
  const auto start = std::chrono::steady_clock::now();
  const auto [child, output] = start_rota(words, STDOUT_FILENO);
  Measure measure;
  std::vector<char> piece(1 << 16);
  for (ssize_t size = 0; (size = read(output, piece.data(), piece.size())) > 0;) {
    measure.lines += std::count(piece.begin(), piece.begin() + size, '\n');
    measure.last_piece.assign(piece.data(), size);
  }
  close(output);
  int status = 0;
  rusage usage{};
  require(wait4(child, &status, 0, &usage) == child && status == 0, "rota " + words.at(1) + " failed");
  measure.seconds = seconds_since(start);
  measure.peak_megabytes = usage.ru_maxrss / 1024;
  return measure;
}

void measure(const std::filesystem::path& data, const std::vector<std::string>& command) {
  std::vector<std::string> words{"rota"};
  std::string shown;
  for (const std::string& word : command) shown += words.emplace_back(word) + ' ';
  words.insert(words.end(), {"--data", data});
  std::vector<Measure> runs(kRuns);
  for (Measure& run : runs) run = run_once(words);
  std::ranges::sort(runs, {}, &Measure::seconds);
  const Measure& median = runs[runs.size() / 2];
  const std::string rate = fmt::format("{:>12.0f}", static_cast<double>(median.lines) / median.seconds);
  fmt::print("{:<44}{:>9.2f}{:>9}{}\n", shown, median.seconds, median.peak_megabytes,
             command[0] == "export" ? rate : "");
  std::fflush(stdout);
}

void measure_all(const std::filesystem::path& data, Seq events, std::size_t apps) {
  fmt::print("{} events, {} applications; the median of {} runs\n\n", events, apps, kRuns);
  fmt::print("{:<44}{:>9}{:>9}{:>12}\n", "COMMAND", "SECONDS", "PEAK MB", "ROWS/S");
  // In 10 million events, the first two points are where snapshots have been thinned, and the last is just before one.
  constexpr std::array<std::size_t, 3> kPerMille{505, 549, 999};
  for (const Seq point : kPerMille) measure(data, {"replay", "--at", std::to_string(events * point / 1000)});
  for (const std::size_t point : kPerMille)
    measure(data, {"explain", "app", BusyCluster::app_name(apps * point / 1000)});
  measure(data, {"explain", "app", BusyCluster::app_name(apps / 2) + "-EXEC-1"});
  measure(data, {"activity", "--steps", "300"});
  measure(data, {"series", "--steps", "300"});
  measure(data, {"replay", "--from-start"});
  measure(data, {"export"});
  measure(data, {"export", "--format", "csv"});
  measure(data, {"usage"});
  measure(data, {"usage", "--by", "user,day"});
}

// The built-in cluster has none of the pods, so the daemon logs the end of each before it is ready.
void measure_restore(const ScratchDirectory& scratch, const std::string& replica) {
  std::ofstream(scratch / "cluster.yaml") << "{apiVersion: v1, kind: Namespace, metadata: {name: batch}}\n";
  const auto start = std::chrono::steady_clock::now();
  const Child daemon = start_rota({"rota", "serve", "--demo", scratch / "cluster.yaml", "--listen", "127.0.0.1:0",
                                   "--data", scratch / "restored", "--replica", replica},
                                  STDERR_FILENO);
  std::string said;
  const auto await = [&](std::string_view words, std::string_view step) {
    for (std::array<char, 4096> piece{}; said.find(words) == std::string::npos;) {
      const ssize_t size = read(daemon.output, piece.data(), piece.size());
      require(size > 0, "the daemon has ended: " + said);
      said.erase(0, said.size() - std::min(said.size(), piece.size())).append(piece.data(), size);
    }
    fmt::print("{:<44}{:>9.2f}\n", step, seconds_since(start));
  };
  await("] the log in ", "serve: the state is restored");
  await("] ready: ", "serve: ready, after 150,000 endings");
  kill(daemon.id, SIGKILL);
  waitpid(daemon.id, nullptr, 0);
}

// `replica` may be empty.
int bench(Seq events, const std::string& replica) {
  const ScratchDirectory scratch;
  std::array<int, 2> channel{};
  require(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, channel.data()) == 0, "cannot make a socket pair");
  // The writer is a process of its own, since a child's peak memory starts from its parent's.
  const pid_t writer = fork();
  if (writer == 0) {
    close(channel[0]);
    write_log(scratch / "data", events, replica.empty() ? 10'000 : 150'000, channel[1]);
    _exit(0);
  }
  close(channel[1]);
  std::size_t apps = 0;
  require(read(channel[0], &apps, sizeof apps) == sizeof apps, "the log was not written");
  if (replica.empty()) measure_all(scratch / "data", events, apps);
  close(channel[0]);
  waitpid(writer, nullptr, 0);
  if (replica.empty()) return 0;
  const Measure backup = run_once({"rota", "backup", "--data", scratch / "data", "--to", replica});
  measure_all(replica, events, apps);
  fmt::print("{:<44}{:>9.2f}{:>9}\n", "backup to the bucket", backup.seconds, backup.peak_megabytes);
  measure_restore(scratch, replica);
  return 0;
}

void measure_what_if(std::size_t pods) {
  constexpr std::chrono::seconds kRoundOfBusyMonth(10);
  constexpr long kMostMegabytes = 1000;
  const ScratchDirectory scratch;
  const pid_t writer = fork();
  if (writer == 0) {
    {
      LogWriter log(scratch / "data", {.sync = false});
      BusyCluster cluster(log, 10'000, kRoundOfBusyMonth);
      while (cluster.rounds() * BusyCluster::kPodsPerApp < pods) cluster.play_round();
    }
    _exit(0);
  }
  int status = 0;
  require(waitpid(writer, &status, 0) == writer && status == 0, "the log was not written");
  std::ofstream(scratch / "queues.yaml") << BusyCluster::queues_file();
  const Measure run = run_once(
      {"rota", "simulate", "--from-log", scratch / "data", "--queues", scratch / "queues.yaml", "--output", "json"});
  const auto played =
      boost::json::parse(run.last_piece).at("queues").as_array().back().at("pods").to_number<std::size_t>();
  require(played >= pods * 9 / 10, "it placed too few of the pods");
  fmt::print("{:>9}{:>9.1f}{:>9}\n", pods, run.seconds, run.peak_megabytes);
  std::fflush(stdout);
  require(run.peak_megabytes < kMostMegabytes, "it took a gigabyte or more");
}

int bench_what_if(std::vector<std::string> sizes) {
  if (sizes.empty()) sizes = {"100000", "200000", "400000"};
  fmt::print("{:>9}{:>9}{:>9}\n", "PODS", "SECONDS", "PEAK MB");
  for (const std::string& pods : sizes) measure_what_if(std::stoull(pods));
  return 0;
}

}  // namespace
}  // namespace rota

int main(int count, char** words) {
  try {
    if (count > 1 && std::string_view(words[1]) == "--what-if") return rota::bench_what_if({words + 2, words + count});
    const bool has_replica = count > 2 && std::string_view(words[1]) == "--replica";
    const int events = has_replica ? 3 : 1;
    return rota::bench(count > events ? std::stoull(words[events]) : 10'000'000, has_replica ? words[2] : "");
  } catch (const std::exception& error) {
    std::fprintf(stderr, "replay_bench [--replica URL] [EVENTS] | --what-if [PODS...]: %s\n", error.what());
    return 1;
  }
}
