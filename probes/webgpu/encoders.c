// Encoders, the command buffers that they become, and submits.
#include "os/clock.h"
#include "webgpu/probe.h"

static lap_probed_encoder *add_encoder(wg_handle handle) {
  lap_probed_encoder *encoder = LAP_OBJECT_NEW(lap_probed_encoder, handle, LAP_OBJECT_ENCODER);
  if (encoder) lap_probe_count(&lap_webgpu.encoding_count, 1);
  return encoder;
}

void lap_encoder_forget(lap_probed_encoder *encoder) {
  lap_encoder_discard(lap_probe.recorder, encoder->id);
  LAP_EACH (lap_probed_query_set *const, set, encoder->borrowed) {
    wgpu.QuerySetRelease((*set)->object.handle);
    lap_object_let_go(*set);
  }
  LAP_RELEASE(encoder->borrowed);
  lap_probe_count(&lap_webgpu.encoding_count, -1);
}

wg_handle lap_hook_DeviceCreateCommandEncoder(wg_handle device_handle, const wg_head *descriptor) {
  wg_handle handle = wgpu.DeviceCreateCommandEncoder(device_handle, descriptor);
  lap_probe_lock();
  lap_probed_device *device = lap_object_find(device_handle, LAP_OBJECT_DEVICE);
  // Where a program has no boundaries, this is the best place to open or close a segment.
  if (device && device->id && !lap_pacing_has_boundaries(&lap_probe.pacing)) {
    const int64_t now_ns = lap_monotonic_ns();
    lap_probe_follow_command(now_ns);
    lap_program_prepares(lap_probe.recorder, now_ns);
  }
  lap_probed_encoder *encoder = device && lap_probe.segment ? add_encoder(handle) : NULL;
  if (encoder) {
    encoder->device = device;
    encoder->id = lap_encoder_begin(lap_probe.recorder, device->id);
  }
  lap_probe_unlock();
  return handle;
}

wg_handle lap_hook_CommandEncoderFinish(wg_handle encoder_handle, const wg_head *descriptor) {
  lap_copies_end(encoder_handle);
  wg_handle handle = wgpu.CommandEncoderFinish(encoder_handle, descriptor);
  if (!lap_probe_is_encoding()) return handle;
  lap_probe_lock();
  lap_probed_encoder *encoder = lap_object_find(encoder_handle, LAP_OBJECT_ENCODER);
  lap_probed_encoder *commands = encoder ? add_encoder(handle) : NULL;
  if (commands) {
    *commands = (lap_probed_encoder){
        commands->object, encoder->device, encoder->id, encoder->borrowed, {0}};
    *encoder = (lap_probed_encoder){.object = encoder->object};
  }
  lap_probe_unlock();
  return handle;
}

void lap_hook_CommandEncoderPushDebugGroup(wg_handle handle, wg_text label) {
  wgpu.CommandEncoderPushDebugGroup(handle, label);
  if (!lap_probe_is_encoding()) return;
  lap_probe_lock();
  const lap_probed_encoder *encoder = lap_object_find(handle, LAP_OBJECT_ENCODER);
  if (encoder)
    lap_group_push(lap_probe.recorder, encoder->id, lap_probe_name(lap_str_of_wg(label)));
  lap_probe_unlock();
}

void lap_hook_CommandEncoderPopDebugGroup(wg_handle handle) {
  wgpu.CommandEncoderPopDebugGroup(handle);
  if (!lap_probe_is_encoding()) return;
  lap_probe_lock();
  const lap_probed_encoder *encoder = lap_object_find(handle, LAP_OBJECT_ENCODER);
  if (encoder) lap_group_pop(lap_probe.recorder, encoder->id);
  lap_probe_unlock();
}

// ---- Submits ----

typedef struct {
  lap_probed_device *device; // NULL if the submit is of no interest
  int64_t began_ns;
  LAP_ARRAY(lap_probed_encoder *) buffers; // held, since a callback may release them meanwhile
} submit;

// A burst's frame starts here, before the library's work.
static submit begin_submit(wg_handle queue_handle, size_t count, const wg_handle *handles) {
  submit begun = {0};
  lap_probe_lock();
  const lap_probed_queue *queue = lap_object_find(queue_handle, LAP_OBJECT_QUEUE);
  if (queue && queue->device && queue->device->id && lap_recorder_is_busy(lap_probe.recorder)) {
    begun.device = queue->device;
    begun.device->used_ns = begun.began_ns = lap_monotonic_ns();
    for (size_t i = 0; i < count && LAP_RESERVE(begun.buffers, count); i++)
      begun.buffers.items[begun.buffers.count++] =
          lap_object_hold(lap_object_find(handles[i], LAP_OBJECT_ENCODER));
    lap_submit_begin(lap_probe.recorder, begun.device->id, begun.began_ns);
    lap_probe_follow_frames(begun.began_ns);
  }
  lap_probe_unlock();
  return begun;
}

// Only now may its queries be resolved.
static void end_submit(submit *begun) {
  if (!begun->device) return;
  lap_probe_lock();
  lap_recorder *recorder = lap_probe.recorder;
  lap_submit_resume(recorder, begun->device->id);
  LAP_EACH (lap_probed_encoder *const, entry, begun->buffers) {
    lap_probed_encoder *buffer = *entry;
    // Between segments, what was encoded before the close is left out.
    if (lap_probe.segment) lap_submit_encoder(recorder, buffer ? buffer->id : 0);
    if (!buffer) continue;
    if (lap_probe.segment) buffer->id = 0;
    while (buffer->borrowed.count &&
           LAP_APPEND(lap_webgpu.borrowed, buffer->borrowed.items[buffer->borrowed.count - 1]))
      buffer->borrowed.count--;
    lap_object_let_go(buffer);
  }
  lap_timeline_submit(&lap_probe.timeline, recorder, begun->device->id, begun->began_ns);
  const bool needs_service = lap_submit_end(recorder);
  lap_probe_service(begun->device, lap_monotonic_ns(), needs_service);
  lap_probe_unlock();
  LAP_RELEASE(begun->buffers);
}

void lap_hook_QueueSubmit(wg_handle queue, size_t count, const wg_handle *buffers) {
  submit begun = begin_submit(queue, count, buffers);
  wgpu.QueueSubmit(queue, count, buffers);
  end_submit(&begun);
}

uint64_t lap_hook_QueueSubmitForIndex(wg_handle queue, size_t count, const wg_handle *buffers) {
  submit begun = begin_submit(queue, count, buffers);
  const uint64_t index = wgpu.QueueSubmitForIndex(queue, count, buffers);
  end_submit(&begun);
  return index;
}
