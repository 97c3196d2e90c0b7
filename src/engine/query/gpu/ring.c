#include "engine/query/gpu/device.h"

static void drop(lap_gpu *gpu, lap_mapping *slot) {
  if (slot->buffer && !slot->status && !gpu->is_lost) lap_gpu_wait(gpu); // for its callback
  LAP_GPU_RELEASE(gpu, Buffer, slot->buffer);
}

void *lap_ring_take(lap_gpu *gpu, uint64_t size_bytes) {
  lap_mapping *slot = &gpu->ring.slots[gpu->ring.next];
  if (!slot->buffer || slot->size_bytes < size_bytes) {
    drop(gpu, slot);
    uint64_t room_bytes = 1 << 16;
    while (room_bytes < size_bytes) room_bytes *= 16;
    *slot = (lap_mapping){lap_gpu_create_buffer(gpu, "gpulap upload",
                                                WG_BUFFER_MAP_WRITE | WG_BUFFER_COPY_SOURCE,
                                                room_bytes),
                          room_bytes, WG_MAP_WRITE, 0, 0};
    if (!slot->buffer) return NULL;
    lap_gpu_map_begin(gpu, slot);
  }
  void *memory = lap_gpu_map_end(gpu, slot);
  if (!memory) drop(gpu, slot);
  return memory;
}

bool lap_ring_send(lap_gpu *gpu, wg_handle buffer, uint64_t offset_bytes, uint64_t size_bytes) {
  lap_mapping *slot = &gpu->ring.slots[gpu->ring.next];
  gpu->ring.next = (gpu->ring.next + 1) % LAP_RING_SLOTS;
  wg_handle encoder = lap_gpu_encoder(gpu);
  gpu->wgpu.BufferUnmap(slot->buffer);
  gpu->wgpu.CommandEncoderCopyBufferToBuffer(encoder, slot->buffer, 0, buffer, offset_bytes,
                                             size_bytes);
  if (lap_gpu_submit(gpu, encoder, &slot->submit_index))
    lap_gpu_map_begin(gpu, slot);
  else
    drop(gpu, slot);
  return !gpu->failure_flags;
}

bool lap_ring_write(lap_gpu *gpu, wg_handle buffer, uint64_t offset_bytes, const void *bytes,
                    uint64_t size_bytes) {
  for (uint64_t done = 0; done < size_bytes; done += LAP_RING_SLOT_BYTES) {
    const uint64_t size = LAP_MIN(size_bytes - done, LAP_RING_SLOT_BYTES);
    void *memory = lap_ring_take(gpu, size);
    if (!memory) return false;
    memcpy(memory, (const char *)bytes + done, size);
    if (!lap_ring_send(gpu, buffer, offset_bytes + done, size)) return false;
  }
  return true;
}

void lap_ring_free(lap_gpu *gpu) {
  for (int i = 0; i < LAP_RING_SLOTS; i++) drop(gpu, &gpu->ring.slots[i]);
}
