#include "tools/daemon/stop_signals.h"

#include <unistd.h>

#include <csignal>

namespace rota {

StopSignals::StopSignals() {
  // These would end the process without a word. Ignored, they become errors of the write that met them.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGTERM);
  sigaddset(&signals, SIGINT);
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  waiter_ = std::jthread([this, signals] {
    int received = 0;
    sigwait(&signals, &received);
    stop_.request_stop();
  });
}

// Only the waiter takes this signal, and it is the one way to wake it.
StopSignals::~StopSignals() {
  if (!stop_.stop_requested()) kill(getpid(), SIGTERM);
}

}  // namespace rota
