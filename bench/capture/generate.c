// A deterministic capture of a page like the demo at 60 Hz, made with the product's own writer.
// Usage: bench_capture FRAMES > OUT.jsonl
//
// Every time jitters, and so do the counts of draws, triangles and uploaded bytes. One frame in 8
// is split, and one in 500 stalls and says why.
#include "capture/write/rows.h"

#include <stdio.h>

enum { SPLIT_PERIOD = 8, STALL_PERIOD = 500, SYNC_PERIOD = 120 };
#define GPU_OFFSET_NS (1000 * LAP_MS_NS)

static const struct {
  const char *name, *pass, *group;
  int64_t usual_ns;
} PASSES[] = {{"simulate › stars step", "stars step", "simulate", 530000},
              {"stars", "stars", "", 2800000},
              {"bloom › shrink", "shrink", "bloom", 350000},
              {"bloom › spread", "spread", "bloom", 53000},
              {"bloom › enlarge", "enlarge", "bloom", 340000},
              {"tonemap", "tonemap", "", 2100000}};

static lap_strings names;

static lap_string_id name(const char *text) {
  return lap_strings_intern(&names, lap_str_of(text));
}

// Within a quarter of `usual`.
static int64_t around(int64_t usual) {
  static uint64_t state = 1;
  state = state * UINT64_C(6364136223846793005) + 1;
  return usual - usual / 4 + (int64_t)(state >> 33) % (usual / 2 + 1);
}

static void keep(bool has_memory) {
  if (!has_memory) abort();
}

static void add_commands(lap_frame *frame, int64_t submit_ns) {
  int64_t time_ns = submit_ns - GPU_OFFSET_NS + around(200000);
  for (size_t i = 0; i < LAP_COUNT_OF(PASSES); i++) {
    const int64_t own_ns = around(PASSES[i].usual_ns), orbit_ns = around(own_ns / 2);
    keep(LAP_APPEND(frame->commands,
                    (lap_command){.name = name(PASSES[i].name),
                                  .pass = name(PASSES[i].pass),
                                  .group = name(PASSES[i].group),
                                  .label = name(PASSES[i].pass),
                                  .calls = 1,
                                  .share_count = i ? 0 : 2,
                                  .device = 1,
                                  .kind = i ? LAP_COMMAND_RENDER : LAP_COMMAND_COMPUTE,
                                  .begin_ns = time_ns,
                                  .end_ns = time_ns + own_ns,
                                  .own_ns = own_ns}));
    time_ns += own_ns + around(2000);
    if (i) continue;
    keep(LAP_APPEND(frame->shares, (lap_part){name("simulate › orbit"), 1, orbit_ns}));
    keep(LAP_APPEND(frame->shares, (lap_part){name("simulate › shine"), 1, own_ns - orbit_ns}));
  }
  keep(LAP_APPEND(frame->submit_times, (lap_submit_time){submit_ns, frame->commands.count}));
  frame->latency_ns = time_ns + GPU_OFFSET_NS - submit_ns;
}

static void make_frame(lap_frame *frame, int64_t number, int64_t start_ns) {
  static const double COUNTS[LAP_COUNT_KINDS] = {500,  614800, 0, 2, 0, 7,       6, 1,
                                                 4096, 0,      0, 0, 0, 1609744, 0};
  const int64_t stall_ns = number % STALL_PERIOD == STALL_PERIOD - 1 ? around(40 * LAP_MS_NS) : 0;
  const int64_t callback_ns = around(2 * LAP_MS_NS) + stall_ns;
  lap_frame_clear(frame);
  frame->segment = frame->submits = 1;
  frame->engine_frame = number;
  frame->start_ns = start_ns;
  frame->end_ns = start_ns + 16 * LAP_MS_NS + around(667) * LAP_US_NS + stall_ns;
  frame->split = number % SPLIT_PERIOD == 0;
  frame->budget_ns = LAP_DEFAULT_BUDGET_NS;
  frame->recorder_ns = LAP_UNKNOWN_NS;
  frame->gpu_names = frame->cpu_names = &names;
  frame->gpu_status = LAP_GPU_COMPLETE;
  frame->count_kinds = LAP_COUNT_KINDS;
  memcpy(frame->counts, COUNTS, sizeof COUNTS);
  const lap_count_kind varying[] = {LAP_COUNT_DRAWS, LAP_COUNT_TRIANGLES, LAP_COUNT_UPLOAD_BYTES};
  for (size_t i = 0; i < LAP_COUNT_OF(varying); i++)
    frame->counts[varying[i]] = (double)around((int64_t)COUNTS[varying[i]]);
  keep(LAP_APPEND(frame->cpu_parts, (lap_part){name("drawGalaxy"), 1, callback_ns}));
  keep(LAP_APPEND(frame->spans,
                  (lap_cpu_span){name("drawGalaxy"), LAP_SCRIPT_THREAD, start_ns, callback_ns}));
  if (stall_ns)
    keep(LAP_APPEND(frame->causes, (lap_cause){.kind = LAP_CAUSE_UPLOAD,
                                               .name = name("terrain"),
                                               .duration_ns = stall_ns,
                                               .bytes = 64 << 20}));
  add_commands(frame, start_ns + callback_ns);
}

int main(int count, char **words) {
  const int64_t frame_count = count == 2 ? strtoll(words[1], NULL, 10) : 0;
  if (frame_count <= 0) return fputs("usage: bench_capture FRAMES > OUT.jsonl\n", stderr), 2;
  lap_text out = {0};
  lap_frame frame = {.end_ns = GPU_OFFSET_NS};
  lap_row_run_on(&out,
                 &(lap_run_facts){.target = "galaxy",
                                  .budget_ns = LAP_DEFAULT_BUDGET_NS,
                                  .detail = LAP_DETAIL_DISPATCH},
                 &(lap_machine_facts){0});
  lap_row_script_segment(&out, 1, "page", "http://127.0.0.1/");
  for (int64_t number = 0; number < frame_count; number++) {
    make_frame(&frame, number, frame.end_ns);
    lap_row_frame(&out, &frame);
    const int64_t gpu_ns = frame.end_ns - GPU_OFFSET_NS;
    if (number % SYNC_PERIOD == 0)
      lap_row_clock_sync(&out, 1,
                         &(lap_clock_sync){.device = 1,
                                           .from_ns = gpu_ns,
                                           .to_ns = gpu_ns + 2000 * LAP_MS_NS,
                                           .offset_ns = GPU_OFFSET_NS,
                                           .uncertainty_ns = around(100000)},
                         0);
    if (number == frame_count - 1)
      lap_row_capture_end(&out, &(lap_end_facts){(uint64_t)frame_count, .reason = "frames"});
    keep(!out.failed);
    fwrite(out.data, 1, out.size, stdout);
    lap_text_clear(&out);
  }
  return fclose(stdout) ? (perror("bench_capture"), 1) : 0;
}
