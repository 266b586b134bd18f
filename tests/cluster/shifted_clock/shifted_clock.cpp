// For LD_PRELOAD: moves the wall clock by as many seconds as $CLOCK_SHIFT's time of modification is from 1970.
// libfaketime would do, but it deadlocks with jemalloc.

#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <cstdlib>
#include <ctime>

extern "C" int clock_gettime(clockid_t clock, timespec* time) noexcept {
  const long result = syscall(SYS_clock_gettime, clock, time);
  const char* const path = clock == CLOCK_REALTIME ? std::getenv("CLOCK_SHIFT") : nullptr;
  struct stat file{};
  if (result == 0 && path != nullptr && stat(path, &file) == 0) time->tv_sec += file.st_mtime;
  return static_cast<int>(result);
}
