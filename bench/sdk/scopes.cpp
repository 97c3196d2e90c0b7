// The cost of a scope beside a Tracy zone, in short interleaved batches of one run.
#include <gpulap/sdk.h>
#include <tracy/Tracy.hpp>

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace {

constexpr int BATCH_SCOPES = 2000;
constexpr int ROUNDS = 100;
constexpr int ROUND_BATCHES = 15;

inline void work() {
  asm volatile("" ::: "memory");
}

__attribute__((noinline)) void bare_batch() {
  for (int i = 0; i < BATCH_SCOPES; i++) work();
}

__attribute__((noinline)) void tracy_batch() {
  for (int i = 0; i < BATCH_SCOPES; i++) {
    ZoneScopedN("zone");
    work();
  }
}

// A batch is a frame, so the figure includes what the border spends on collecting it.
__attribute__((noinline)) void gpulap_batch() {
  for (int i = 0; i < BATCH_SCOPES; i++) {
    LAP_SCOPE("scope");
    work();
  }
  LAP_FRAME_MARK();
}

struct subject {
  const char *name;
  void (*batch)();
  bool is_open;
  bool keeps_starts;
  std::vector<double> samples_ns;
};

void run_round(subject &each, const char *folder) {
  LAP_CONFIGURE(.folder = folder, .keep_starts = each.keeps_starts, .quiet = true);
  if (each.is_open) lap_segment_open();
  for (int batch = 0; batch < ROUND_BATCHES; batch++) {
    const auto start = std::chrono::steady_clock::now();
    each.batch();
    const std::chrono::duration<double, std::nano> took = std::chrono::steady_clock::now() - start;
    each.samples_ns.push_back(took.count() / BATCH_SCOPES);
  }
  lap_segment_close();
  char path[4096];
  if (each.is_open && lap_save_wait(path, sizeof path) == LAP_SAVE_DONE) unlink(path);
}

double median_ns(subject &each) {
  std::sort(each.samples_ns.begin(), each.samples_ns.end());
  return each.samples_ns[each.samples_ns.size() / 2];
}

// With no server, Tracy's queue only grows. With this the median batch has no page fault, as when a
// server drains the queue. Under a limit on locked memory, Tracy would run out instead.
bool map_memory_at_once() {
  constexpr size_t NEEDED_BYTES = size_t{512} << 20;
  if (mlockall(MCL_FUTURE) != 0) return false;
  void *trial = mmap(nullptr, NEEDED_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (trial != MAP_FAILED) return munmap(trial, NEEDED_BYTES) == 0;
  munlockall();
  return false;
}

} // namespace

int main(int count, char **words) {
  if (count != 2) return 2;
  if (!map_memory_at_once())
    puts("Memory cannot be locked, so both sides' figures include page faults.");
  subject subjects[] = {{"Tracy zone", tracy_batch, false, false, {}},
                        {"gpulap scope, recorded", gpulap_batch, true, false, {}},
                        {"gpulap scope, no open segment", gpulap_batch, false, false, {}},
                        {"gpulap scope, keeping its start", gpulap_batch, true, true, {}},
                        {"the empty loop, which all include", bare_batch, false, false, {}}};
  for (int round = 0; round < ROUNDS; round++)
    for (subject &each : subjects) run_round(each, words[1]);
  for (subject &each : subjects)
    printf("%-36s %6.2f ns  %.3f x Tracy\n", each.name, median_ns(each),
           median_ns(each) / median_ns(subjects[0]));
  return 0;
}
