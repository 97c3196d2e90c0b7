// Uploads through a ring of mapped buffers: the CPU fills one while the GPU copies the others.
#ifndef LAP_ENGINE_QUERY_GPU_RING_H
#define LAP_ENGINE_QUERY_GPU_RING_H

#include "gpulap/gpu.h"
#include "wgpu/abi.h"

enum { LAP_RING_SLOTS = 4, LAP_RING_SLOT_BYTES = 16 << 20 };

typedef struct {
  wg_handle buffer;
  uint64_t size_bytes, mode;
  uint64_t submit_index; // of the buffer's last use; 0 for none
  uint32_t status;       // 0 until the callback comes
} lap_mapping;

// Zeroed is ready. Buffers are made at their first use.
typedef struct {
  lap_mapping slots[LAP_RING_SLOTS];
  uint32_t next;
} lap_ring;

// Memory for up to LAP_RING_SLOT_BYTES, or NULL after a failure. Write it and never read it.
void *lap_ring_take(lap_gpu *gpu, uint64_t size_bytes);
// Copies what was written there into a buffer. The size is a multiple of 4.
bool lap_ring_send(lap_gpu *gpu, wg_handle buffer, uint64_t offset_bytes, uint64_t size_bytes);
// Both, for bytes of any size that lie ready.
bool lap_ring_write(lap_gpu *gpu, wg_handle buffer, uint64_t offset_bytes, const void *bytes,
                    uint64_t size_bytes);
void lap_ring_free(lap_gpu *gpu);

#endif
