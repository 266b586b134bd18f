#pragma once

#include <sys/types.h>

#include <string>
#include <thread>
#include <vector>

namespace rota {

// A running `kubectl port-forward`, from a free port on loopback. It ends with this object, or with the thread that
// made it, however that ends. A process has one at a time.
class PortForward {
 public:
  // `kubectl_flags` say which cluster and namespace. Blocks until it listens. Throws InputError with kubectl's words.
  PortForward(std::vector<std::string> kubectl_flags, const std::string& pod, int pod_port);
  PortForward(const PortForward&) = delete;
  PortForward& operator=(const PortForward&) = delete;
  ~PortForward() { end(); }

  int port() const { return port_; }
  // If not, the port may be someone else's by now.
  bool is_running() const;

 private:
  void start(std::vector<std::string> words);
  void await_port();
  void end();

  pid_t process_ = 0;
  int output_ = -1;
  int port_ = 0;
  std::jthread drain_;  // It prints a line for each connection, and would block on a full pipe.
};

}  // namespace rota
