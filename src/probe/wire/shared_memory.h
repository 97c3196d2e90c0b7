// The shared memory between `gpulap record -- COMMAND` and the programs that it runs.
//
// The command makes a private folder and names it in the environment. It holds a file of settings,
// which programs map for reading. Each recorder in each process adds a ring: a file with one writer
// and one reader. What is in a ring outlives its writer, so a crash loses nothing that was sent.
// Each side holds a lock on its own file, which tells the other whether it still lives.
//
// The SDK is built into programs that later commands record. So members are only ever added at the
// end of the settings, and any other change needs a new version.
#ifndef LAP_PROBE_WIRE_SHARED_MEMORY_H
#define LAP_PROBE_WIRE_SHARED_MEMORY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define LAP_CHANNEL_VARIABLE "GPULAP_CHANNEL"
#define LAP_CHANNEL_SETTINGS_FILE "settings"
#define LAP_RING_PREFIX "ring-"
#define LAP_LAYER_NAME "VK_LAYER_GPULAP_profiler" // as in probes/vulkan/gpulap_layer.json

enum { LAP_CHANNEL_VERSION = 1, LAP_RING_BYTES = 1 << 21 };

// Which probe records the GPU's work. By default the Vulkan layer takes what no WebGPU probe sees.
typedef enum { LAP_PROBE_AUTO, LAP_PROBE_WEBGPU, LAP_PROBE_VULKAN } lap_probe_choice;

typedef struct {
  uint32_t version;
  _Atomic uint32_t switch_count; // of openings and closings so far; odd while a segment is open
  int64_t budget_ns;             // 0 leaves it to the program
  uint32_t detail;               // a lap_detail
  uint32_t keeps_starts;
  int64_t measure_ns;         // how long to measure for, or 0
  uint32_t probe;             // a lap_probe_choice
  _Atomic int32_t script_pid; // of Node or Deno, whose WebGPU the web probe records; or 0
  uint32_t keeps_shaders;
} lap_channel_settings;

// The id of the open segment, or 0.
static inline uint32_t lap_segment_of_switch(uint32_t switch_count) {
  return switch_count % 2 ? switch_count / 2 + 1 : 0;
}

typedef enum { LAP_RING_SDK, LAP_RING_WEBGPU, LAP_RING_VULKAN, LAP_RING_KIND_COUNT } lap_ring_kind;

// The counts only rise; a byte's place is its count modulo LAP_RING_BYTES.
typedef struct {
  uint32_t version;
  uint32_t kind; // a lap_ring_kind
  int32_t pid;
  _Atomic uint32_t has_ended; // in a normal exit, with everything sent
  char program[48];           // its short name, NUL-terminated
  _Alignas(64) _Atomic uint64_t written_bytes;
  _Alignas(64) _Atomic uint64_t taken_bytes;
  _Alignas(64) char bytes[LAP_RING_BYTES];
} lap_ring;

// The kinds of record in a GPU probe's ring, which recording/receive/receiver.h reads.
typedef enum { LAP_PROBE_CHUNK = 1, LAP_PROBE_MESSAGE } lap_probe_record_kind;

#endif
