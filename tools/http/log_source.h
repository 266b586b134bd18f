#pragma once

#include <stop_token>

#include "replay/log/follower.h"
#include "replay/replica/replica.h"

namespace rota {

// What the API reads. All must outlive whatever it is given to.
struct LogSource {
  const LogWriter& writer;
  const Follower& follower;
  const Replica* replica;  // Null if there is none.
  std::stop_token stop;

  // With what only the replica still has.
  LogReader reader() const { return with_history(writer.reader()); }

  // Like LogWriter::read().
  template <typename Work>
  auto read(Work work) const {
    return writer.read([&](const LogReader& local) { return work(with_history(local)); });
  }

 private:
  LogReader with_history(const LogReader& local) const {
    return replica != nullptr ? replica->with_history(local, stop) : local;
  }
};

}  // namespace rota
