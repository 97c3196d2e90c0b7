// Copies and uploads: counts them, times the large ones, and tells a frame capture what they read
// and write. They are named as on the web.
#include "os/clock.h"
#include "webgpu/probe.h"

lap_string_id lap_probe_resource_name(const lap_probed_resource *resource) {
  return lap_resource_name(lap_probe.recorder, lap_text_view(&resource->label),
                           resource->kind != LAP_RESOURCE_BUFFER);
}

// Needs the lock. `encoder` is 0 for an upload.
static void note_uses(lap_encoder_id encoder, const char *name, wg_handle source,
                      wg_handle target) {
  if (!lap_graph_is_listening(lap_probe.recorder)) return;
  lap_graph_transfer(lap_probe.recorder, encoder, lap_probe_name(lap_str_of(name)));
  lap_use_resource(encoder, lap_object_find(source, LAP_OBJECT_RESOURCE), LAP_ACCESS_READ);
  lap_use_resource(encoder, lap_object_find(target, LAP_OBJECT_RESOURCE), LAP_ACCESS_WRITE);
}

// Needs the lock. With a `size` the transfer is of a part of `texture`, and else of `bytes`.
static double bytes_of(wg_handle texture, const wg_extent *size, uint64_t bytes) {
  if (!size) return (double)bytes;
  const lap_probed_resource *known = lap_object_find(texture, LAP_OBJECT_RESOURCE);
  return known ? known->texel_bytes * size->width * size->height * size->depth : 0;
}

// ---- Copies ----

static void write_timestamp(wg_handle encoder, wg_timestamp_writes writes) {
  if (!writes.set) return;
  wg_handle pass = wgpu.CommandEncoderBeginComputePass(
      encoder, &(wg_compute_pass_descriptor){.writes = &writes});
  wgpu.ComputePassEncoderEnd(pass);
  wgpu.ComputePassEncoderRelease(pass);
}

void lap_copies_end(wg_handle handle) {
  if (!atomic_load_explicit(&lap_webgpu.has_timed_copies, memory_order_relaxed)) return;
  lap_probe_lock();
  lap_probed_encoder *encoder = lap_object_find(handle, LAP_OBJECT_ENCODER);
  const wg_timestamp_writes end = encoder ? encoder->copy_end : (wg_timestamp_writes){0};
  if (encoder) encoder->copy_end.set = NULL;
  lap_probe_unlock();
  write_timestamp(handle, end);
}

typedef struct {
  const char *name;
  wg_handle source, target;
  wg_handle texture; // with `size`, in place of `bytes`
  const wg_extent *size;
  uint64_t bytes;
} copy;

static void begin_copy(wg_handle handle, copy what) {
  if (!lap_probe_is_encoding()) return;
  wg_timestamp_writes end = {0}, begin = {0};
  lap_probe_lock();
  lap_probed_encoder *encoder = lap_object_find(handle, LAP_OBJECT_ENCODER);
  const lap_probed_resource *target = lap_object_find(what.target, LAP_OBJECT_RESOURCE);
  if (encoder && encoder->id) note_uses(encoder->id, what.name, what.source, what.target);
  // A size may be "the whole buffer".
  const double bytes =
      target ? LAP_MIN(bytes_of(what.texture, what.size, what.bytes), target->bytes) : 0;
  if (encoder && target && bytes >= LAP_LEAST_TIMED_BYTES)
    begin = lap_writes_of_slot(
        lap_copy_begin(lap_probe.recorder, encoder->id, lap_probe_resource_name(target), bytes));
  if (encoder && begin.set) {
    end = encoder->copy_end;
    encoder->copy_end = (wg_timestamp_writes){begin.set, WG_NO_QUERY, begin.end_index};
    begin.end_index = WG_NO_QUERY;
    atomic_store_explicit(&lap_webgpu.has_timed_copies, true, memory_order_relaxed);
  }
  lap_probe_unlock();
  write_timestamp(handle, end);
  write_timestamp(handle, begin);
}

void lap_hook_CommandEncoderClearBuffer(wg_handle encoder, wg_handle buffer, uint64_t offset,
                                        uint64_t size) {
  begin_copy(encoder, (copy){"clearBuffer", .target = buffer, .bytes = size});
  wgpu.CommandEncoderClearBuffer(encoder, buffer, offset, size);
}

void lap_hook_CommandEncoderCopyBufferToBuffer(wg_handle encoder, wg_handle source,
                                               uint64_t source_offset, wg_handle target,
                                               uint64_t target_offset, uint64_t size) {
  begin_copy(encoder, (copy){"copyBufferToBuffer", source, target, .bytes = size});
  wgpu.CommandEncoderCopyBufferToBuffer(encoder, source, source_offset, target, target_offset,
                                        size);
}

void lap_hook_CommandEncoderCopyBufferToTexture(wg_handle encoder, const wg_buffer_copy *source,
                                                const wg_texture_copy *target, const void *size) {
  begin_copy(encoder, (copy){"copyBufferToTexture", source->buffer, target->texture,
                             target->texture, size, 0});
  wgpu.CommandEncoderCopyBufferToTexture(encoder, source, target, size);
}

void lap_hook_CommandEncoderCopyTextureToBuffer(wg_handle encoder, const wg_texture_copy *source,
                                                const wg_buffer_copy *target, const void *size) {
  begin_copy(encoder, (copy){"copyTextureToBuffer", source->texture, target->buffer,
                             source->texture, size, 0});
  wgpu.CommandEncoderCopyTextureToBuffer(encoder, source, target, size);
}

void lap_hook_CommandEncoderCopyTextureToTexture(wg_handle encoder, const wg_texture_copy *source,
                                                 const wg_texture_copy *target, const void *size) {
  begin_copy(encoder, (copy){"copyTextureToTexture", source->texture, target->texture,
                             target->texture, size, 0});
  wgpu.CommandEncoderCopyTextureToTexture(encoder, source, target, size);
}

void lap_hook_CommandEncoderResolveQuerySet(wg_handle encoder, wg_handle set, uint32_t first,
                                            uint32_t count, wg_handle target, uint64_t offset) {
  begin_copy(encoder, (copy){"resolveQuerySet", .target = target});
  wgpu.CommandEncoderResolveQuerySet(encoder, set, first, count, target, offset);
}

// ---- Uploads ----

static void note_upload(const char *name, wg_handle handle, const wg_extent *size,
                        uint64_t buffer_bytes, int64_t start_ns) {
  lap_probe_lock();
  const lap_probed_resource *target = lap_object_find(handle, LAP_OBJECT_RESOURCE);
  if (lap_probe.segment) {
    const double bytes = bytes_of(handle, size, buffer_bytes);
    note_uses(0, name, NULL, handle);
    lap_count(lap_probe.recorder, LAP_COUNT_UPLOAD_BYTES, bytes);
    if (target && bytes >= LAP_LEAST_TIMED_BYTES)
      lap_probe_note_call(LAP_CAUSE_UPLOAD, lap_probe_resource_name(target), bytes, start_ns,
                          lap_monotonic_ns());
  }
  lap_probe_unlock();
}

void lap_hook_QueueWriteBuffer(wg_handle queue, wg_handle buffer, uint64_t offset, const void *data,
                               size_t size) {
  const int64_t start_ns = size < LAP_LEAST_TIMED_BYTES ? 0 : lap_monotonic_ns();
  wgpu.QueueWriteBuffer(queue, buffer, offset, data, size);
  note_upload("writeBuffer", buffer, NULL, size, start_ns);
}

void lap_hook_QueueWriteTexture(wg_handle queue, const wg_texture_copy *target, const void *data,
                                size_t data_bytes, const void *layout, const void *size) {
  const int64_t start_ns = lap_monotonic_ns();
  wgpu.QueueWriteTexture(queue, target, data, data_bytes, layout, size);
  note_upload("writeTexture", target->texture, size, 0, start_ns);
}
