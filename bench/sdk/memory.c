// Memory per frame over a million frames, and what closing such a segment costs the game's thread.
#include <gpulap/sdk.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { STEP_FRAMES = 200000, STEPS = 5 };

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static double resident_bytes(void) {
  char line[128] = "0 0";
  FILE *file = fopen("/proc/self/statm", "r");
  if (!file || !fgets(line, sizeof line, file)) exit(2);
  fclose(file);
  return strtod(strchr(line, ' '), NULL) * (double)sysconf(_SC_PAGESIZE);
}

static void play_frame(void) {
  LAP_FRAME_MARK();
  LAP_SCOPE("update");
  for (int body = 0; body < 10; body++) {
    LAP_SCOPE("physics");
  }
  LAP_SCOPE("draw");
  for (uint64_t viewport = 1; viewport <= 2; viewport++)
    lap_viewport_observe(&(lap_observation){viewport, 1920, 1080, true, 0.4, 3.2});
}

int main(int count, char **words) {
  if (count != 2) return 2;
  LAP_CONFIGURE(.folder = words[1], .quiet = true);
  lap_segment_open();
  printf("A frame of 3 scope names and 2 observations, over each %d frames:\n", STEP_FRAMES);
  for (int step = 0; step < STEPS; step++) {
    const double before_bytes = resident_bytes();
    const double before_ms = now_ms();
    for (int frame = 0; frame < STEP_FRAMES; frame++) play_frame();
    printf("  %.1f resident bytes, %.2f us\n", (resident_bytes() - before_bytes) / STEP_FRAMES,
           (now_ms() - before_ms) * 1e3 / STEP_FRAMES);
  }
  const double closing_ms = now_ms();
  lap_segment_close();
  const double closed_ms = now_ms();
  const bool is_saved = lap_save_wait(NULL, 0) == LAP_SAVE_DONE;
  printf("The close took %.2f ms, and the save %.1f s in the background.\n", closed_ms - closing_ms,
         (now_ms() - closed_ms) / 1e3);
  return !is_saved;
}
