// Plays the steps that its arguments name, with the SDK, for tests of `gpulap record -- COMMAND`.
#include <gpulap/sdk.h>

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static void play_frames(long count, useconds_t frame_us) {
  for (long frame = 0; frame != count; frame++) {
    LAP_SCOPE_BEGIN(step, "step");
    if (frame_us) usleep(frame_us);
    LAP_SCOPE_END(step);
    LAP_FRAME_MARK();
  }
}

static void leave(int signal_number) {
  _exit(signal_number);
}

static void play(const char *step, long number) {
  if (!strcmp(step, "frames")) play_frames(number, 0);
  if (!strcmp(step, "paced")) play_frames(number, 2000);
  if (!strcmp(step, "every")) play_frames(-1, (useconds_t)number);
  if (!strcmp(step, "stall")) play_frames(1, (useconds_t)number * 1000);
  if (!strcmp(step, "spikes")) LAP_CONFIGURE(.spike_context = (uint32_t)number);
  if (!strcmp(step, "budget")) LAP_CONFIGURE(.budget_ms = (double)number);
  if (!strcmp(step, "viewport")) lap_viewport_register((uint64_t)number, "/late", "late");
  if (!strcmp(step, "toggle")) LAP_SEGMENT_TOGGLE();
  if (!strcmp(step, "raise")) raise((int)number);
  if (!strcmp(step, "catch")) signal((int)number, leave);
  if (!strcmp(step, "exit")) exit((int)number);
  if (!strcmp(step, "say")) printf("%ld\n", number), fflush(stdout);
  if (!strcmp(step, "until_left"))
    while (lap_sdk_is_under_command()) play_frames(1, 0);
  if (!strcmp(step, "fork")) {
    if (fork() == 0) {
      play_frames(number, 0);
      exit(0);
    }
    wait(NULL);
  }
}

// Each argument is STEP or STEP=NUMBER.
int main(int count, char **words) {
  for (int i = 1; i < count; i++) {
    char *equals = strchr(words[i], '=');
    if (equals) *equals = '\0';
    play(words[i], equals ? strtol(equals + 1, NULL, 10) : 0);
  }
  return 0;
}
