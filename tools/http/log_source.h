#pragma once

#include <optional>
#include <stop_token>

#include "replay/log/follower.h"
#include "replay/replica/replica.h"
#include "storage/bucket.h"
#include "tools/http/viewed_log.h"

namespace rota {

// The log that this process writes.
struct OwnLog {
  const LogWriter& writer;
  const Follower& follower;
  const Replica* replica;  // Null if there is none.
};

// What the API reads. All must outlive whatever it is given to.
struct LogSource {
  std::optional<OwnLog> own;  // Either this or the next.
  const ViewedLog* viewed = nullptr;
  std::stop_token stop;

  // With what only the replica still has.
  LogReader reader() const { return own ? with_history(own->writer.reader()) : viewed->reader(); }

  // Like LogWriter::read().
  template <typename Work>
  auto read(Work work) const {
    if (!own) return work(viewed->reader());
    return own->writer.read([&](const LogReader& local) { return work(with_history(local)); });
  }

  // Likewise, but while the bucket is away it makes do with the directory, if that holds what `work` asks for.
  template <typename Work>
  auto read_what_is_at_hand(Work work) const {
    try {
      return read(work);
    } catch (const BucketError& away) {
      if (!own) throw;
      try {
        return own->writer.read(work);
      } catch (const InputError&) {
        throw away;
      }
    }
  }

  // At the present state, like Follower::read().
  template <typename Look>
  auto look(Look at_state) const {
    return own ? own->follower.read(at_state) : viewed->read(at_state);
  }

  // `log` is one of its readers, and `seq` the end of a frame.
  State state_at(const LogReader& log, Seq seq) const { return own ? log.state_at(seq) : viewed->state_at(log, seq); }

 private:
  LogReader with_history(const LogReader& local) const {
    return own->replica != nullptr ? own->replica->with_history(local, stop) : local;
  }
};

}  // namespace rota
