// A device, and the few WebGPU calls that need care: those that can fail, abort or wait.
#ifndef LAP_ENGINE_QUERY_GPU_DEVICE_H
#define LAP_ENGINE_QUERY_GPU_DEVICE_H

#include "base/array.h"
#include "engine/query/gpu/kernels.h"
#include "engine/query/gpu/ring.h"
#include "gpulap/gpu.h"
#include "wgpu/library.h"

// Every binding starts at a multiple of this. WebGPU lets no device require more.
enum { LAP_BINDING_ALIGNMENT = 256 };

// A buffer that is replaced when it is too small. Zeroed has none yet.
typedef struct {
  wg_handle buffer;
  uint64_t size_bytes;
} lap_gpu_store;

struct lap_gpu {
  lap_wgpu wgpu;
  wg_handle instance, device, queue; // no instance for a caller's device
  char adapter_name[256];
  bool is_discrete, is_software;
  bool is_lost;                         // nothing of the device may be used or released
  uint64_t binding_bytes, buffer_bytes; // the most
  uint32_t threads, shared_words;       // of a workgroup
  uint32_t workgroups;                  // that fill the device
  uint32_t team_tiles;                  // the most that a team takes in a dispatch
  uint32_t failure_flags;               // since lap_gpu_begin
  lap_error failure;
  lap_kernels kernels;
  lap_ring ring;
  lap_gpu_store readback;
  lap_mapping readback_mapping;
};

#define LAP_GPU_RELEASE(gpu, type, handle)                                                         \
  ((handle) && !(gpu)->is_lost ? (gpu)->wgpu.type##Release(handle) : (void)0, (handle) = NULL)

static inline uint64_t lap_round_up(uint64_t value, uint64_t step) {
  return (value + step - 1) / step * step;
}

// Forgets the last failure. False if the device is lost.
bool lap_gpu_begin(lap_gpu *gpu);
// Records a failure unless there is one, and returns the flags.
uint32_t lap_gpu_fail(lap_gpu *gpu, uint32_t flag, const char *format, ...) LAP_PRINTF(3, 4);
uint32_t lap_gpu_fail_for_host_memory(lap_gpu *gpu);
void lap_gpu_lose(lap_gpu *gpu);

// An error in a call between these two is recorded as a failure, and never reaches the device's
// owner. The second returns true if there was none.
void lap_gpu_watch(lap_gpu *gpu);
bool lap_gpu_check(lap_gpu *gpu);

// Each is NULL or false after recording a failure.
wg_handle lap_gpu_create_buffer(lap_gpu *gpu, const char *label, uint64_t usage,
                                uint64_t size_bytes);
bool lap_gpu_store_reserve(lap_gpu *gpu, lap_gpu_store *store, const char *label, uint64_t usage,
                           uint64_t size_bytes);
// An encoder whose errors are watched until lap_gpu_submit, which releases it. After a failure that
// submits nothing. `index` is for lap_gpu_map_end.
wg_handle lap_gpu_encoder(lap_gpu *gpu);
bool lap_gpu_submit(lap_gpu *gpu, wg_handle encoder, uint64_t *index);
// `mapping` is a part of `gpu`, since a lost device may answer long after the wait has failed.
void lap_gpu_map_begin(lap_gpu *gpu, lap_mapping *mapping);
// Waits for the mapping's submit, and gives its memory.
void *lap_gpu_map_end(lap_gpu *gpu, lap_mapping *mapping);
// Waits for all that was submitted.
bool lap_gpu_wait(lap_gpu *gpu);

#endif
