// Usage: storage_test_writer DIR FRAME_BYTES [FILE_SIZE_LIMIT]
// Appends frames until it is killed or a write fails, and prints each last sequence number once it is durable.

#include <sys/resource.h>

#include <csignal>
#include <iostream>
#include <thread>

#include "tests/storage/sample_frames.h"

int main(int count, char** words) {
  try {
    if (count > 3) {
      const rlimit limit{std::stoul(words[3]), std::stoul(words[3])};
      std::signal(SIGXFSZ, SIG_IGN);
      setrlimit(RLIMIT_FSIZE, &limit);
    }
    rota::LogStore store(words[1]);
    for (;;) {
      std::cout << store.head().seq << '\n' << std::flush;
      rota::append_samples(store, 1, std::stoul(words[2]));
      // A reader that checks every byte must be able to keep up.
      std::this_thread::sleep_for(std::chrono::nanoseconds(50 * std::stoul(words[2])));
    }
  } catch (const std::exception& error) {
    std::cout << error.what() << '\n';
    return 1;
  }
}
