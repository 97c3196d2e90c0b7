// A pretend game with a stutter. It records two seconds, as if the player had pressed F3 twice.
//
//     cc -I include examples/sdk/game.c build/libgpulap.a -o game && ./game
#include <gpulap/sdk.h>

#include <threads.h>

static void work_for(double ms) {
  thrd_sleep(&(struct timespec){.tv_nsec = (long)(ms * 1e6)}, NULL);
}

static void step_physics(int body_count) {
  LAP_SCOPE("physics");
  LAP_COUNTER_SET("bodies", body_count);
  work_for(body_count * 0.01);
}

static void update(int frame) {
  LAP_SCOPE("update");
  step_physics(200 + frame);
  if (frame % 50 == 0) {
    LAP_SCOPE("load chunk");
    LAP_MARKER("chunk_loaded");
    work_for(30);
  }
}

static void draw(void) {
  LAP_SCOPE("draw");
  work_for(6);
}

int main(void) {
  LAP_CONFIGURE(.budget_ms = 20);
  LAP_CALL(lap_segment_set_text("scene", "meadow"));
  for (int frame = 1; frame <= 200; frame++) {
    LAP_FRAME_MARK();
    if (frame == 10 || frame == 190) LAP_SEGMENT_TOGGLE();
    update(frame);
    draw();
  }
  return 0;
}
