#pragma once

namespace rota {

// From now on each log line is one object, of `time`, `level` and `message`.
void log_as_json();

}  // namespace rota
