#pragma once

#include "replay/audit/resumable_export.h"
#include "tools/remote/daemon_client.h"

namespace rota {

struct RemoteHead {
  Seq seq = 0;
  std::optional<Time> time;
  std::string log_id;
};

// Throws as fetch_report() does.
RemoteHead head_of(const RemoteDaemon& daemon);

// Calls `look` again and again, until the output ends: each second, or less often if it is slow. If it throws
// DaemonAway or BucketError, a remark says so once, and another when `source` answers again.
void keep_looking(const std::string& source, Output& output, const std::function<void()>& look);

// Carries an export on to the daemon's present head. Throws as fetch_report() and ResumableExport::resume() do.
void catch_up_export(const RemoteDaemon& daemon, ResumableExport& rows);

// Does that again and again, and waits for a daemon that is away. The daemon keeps nothing open for it: each request
// asks for the rows up to the head, and the next starts after the last that came.
// A request that brings nothing for `patience` is made again, with twice as much.
void follow_export(RemoteDaemon daemon, ResumableExport& rows,
                   std::chrono::seconds patience = std::chrono::seconds(30));

}  // namespace rota
