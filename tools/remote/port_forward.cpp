#include "tools/remote/port_forward.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <re2/re2.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <system_error>

#include "engine/model/check.h"
#include "replay/report_io/text.h"
#include "tools/kubernetes/request.h"

namespace rota {
namespace {

constexpr std::chrono::seconds kLongestStart(30);
constexpr std::size_t kMostPrintedBytes = 64 * 1024;

// Appends what comes within `patience`. Returns false at the end.
bool read_some(int descriptor, Duration patience, std::string& text) {
  pollfd source{.fd = descriptor, .events = POLLIN};
  if (poll(&source, 1, static_cast<int>(patience.count())) <= 0) return true;
  std::array<char, 4096> block{};
  const ssize_t count = read(descriptor, block.data(), block.size());
  if (count > 0) text.append(block.data(), count);
  return count > 0;
}

// Of the one that runs, if any.
std::atomic<pid_t> running_group = 0;

// Our death ends only our child, and kubectl may be a script that has one of its own.
void end_group_with_us() {
  for (const int number : {SIGHUP, SIGINT, SIGTERM}) {
    struct sigaction action{};
    if (sigaction(number, nullptr, &action) != 0 || action.sa_handler != SIG_DFL) continue;
    action.sa_flags = static_cast<int>(SA_RESETHAND);
    action.sa_handler = [](int received) {
      if (const pid_t group = running_group; group > 0) kill(-group, SIGKILL);
      raise(received);
    };
    sigaction(number, &action, nullptr);
  }
}

// Between fork and exec. posix_spawn() cannot tie a child's life to its parent's.
[[noreturn]] void become_kubectl(pid_t parent, int output, char* const* words) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  setpgid(0, 0);
  dup2(open("/dev/null", O_RDONLY | O_CLOEXEC), STDIN_FILENO);
  dup2(output, STDOUT_FILENO);
  dup2(output, STDERR_FILENO);
  if (getppid() == parent) execvp(words[0], words);
  constexpr std::string_view kMissing = "there is no kubectl on the PATH that can be run";
  _exit(write(output, kMissing.data(), kMissing.size()) < 0 ? 2 : 1);
}

}  // namespace

PortForward::PortForward(std::vector<std::string> kubectl_flags, const std::string& pod, int pod_port) {
  std::vector<std::string> words{"kubectl", "port-forward", "--address=127.0.0.1"};
  std::ranges::move(kubectl_flags, std::back_inserter(words));
  words.insert(words.end(), {"pod/" + pod, fmt::format(":{}", pod_port)});
  try {
    start(std::move(words));
    await_port();
  } catch (const std::exception&) {
    end();
    throw;
  }
  drain_ = std::jthread([output = output_](const std::stop_token& stop) {
    for (std::string text; !stop.stop_requested() && read_some(output, Duration(200), text);) text.clear();
  });
}

bool PortForward::is_running() const {
  siginfo_t ending{};
  return waitid(P_PID, process_, &ending, WEXITED | WNOHANG | WNOWAIT) == 0 && ending.si_pid == 0;
}

void PortForward::start(std::vector<std::string> words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) throw std::system_error(errno, std::generic_category(), "cannot run kubectl");
  output_ = ends[0];
  const pid_t parent = getpid();
  process_ = fork();
  if (process_ == 0) become_kubectl(parent, ends[1], pointers.data());
  close(ends[1]);
  if (process_ < 0) throw std::system_error(errno, std::generic_category(), "cannot run kubectl");
  running_group = process_;
  end_group_with_us();
}

void PortForward::await_port() {
  static const RE2 kListening(R"(Forwarding from 127\.0\.0\.1:(\d+) )");
  const Monotonic::time_point deadline = Monotonic::now() + kLongestStart;
  for (std::string printed; !RE2::PartialMatch(printed, kListening, &port_);) {
    if (Monotonic::now() >= deadline) throw InputError("kubectl port-forward did not start in time");
    if (read_some(output_, time_until(deadline), printed) && printed.size() <= kMostPrintedBytes) continue;
    // Warnings may come before the cause.
    const std::string_view last_line = split(trimmed(printed), '\n').back();
    throw InputError("kubectl port-forward failed: " + audit::printable(last_line));
  }
}

void PortForward::end() {
  if (process_ > 0) {
    kill(-process_, SIGKILL);
    running_group = 0;
    waitpid(process_, nullptr, 0);
  }
  drain_ = {};
  close(output_);
}

}  // namespace rota
