// The begin and end of passes, and what names a render pass.
#include "os/clock.h"
#include "webgpu/divided_pass.h"

wg_timestamp_writes lap_writes_of_slot(lap_slot slot) {
  if (slot == LAP_NO_SLOT) return (wg_timestamp_writes){0};
  const uint32_t first = 2 * (uint32_t)(slot % LAP_SET_SLOTS);
  return (wg_timestamp_writes){
      lap_webgpu.sets.items[slot / LAP_SET_SLOTS]->pieces[first / LAP_PIECE_QUERIES],
      first % LAP_PIECE_QUERIES, first % LAP_PIECE_QUERIES + 1};
}

// Keeps the program's set until it has been read, and returns its id; 0 if it cannot be read.
static uint32_t borrow(lap_probed_encoder *encoder, const wg_timestamp_writes *writes) {
  lap_probed_query_set *set = lap_object_find(writes->set, LAP_OBJECT_QUERY_SET);
  if (!set || set->device != encoder->device ||
      LAP_MAX(writes->begin_index, writes->end_index) >= set->timestamp_count)
    return 0;
  LAP_EACH (lap_probed_query_set *const, known, encoder->borrowed) {
    if (*known == set) return set->serial;
  }
  if (!LAP_APPEND(encoder->borrowed, set)) return 0;
  lap_object_hold(set);
  wgpu.QuerySetAddRef(writes->set);
  return set->serial;
}

typedef struct {
  lap_encoder_id encoder;
  wg_timestamp_writes writes; // to add to the descriptor, if it has a set
  bool follows_draws;
  lap_split_state *split; // of a render pass that is to be divided
} begun_pass;

// Needs the lock.
static void note_target(lap_encoder_id encoder, const wg_render_pass_descriptor *descriptor) {
  wg_handle handle = descriptor->depth ? descriptor->depth->view : NULL;
  unsigned facts = descriptor->depth ? LAP_TARGET_HAS_DEPTH : 0;
  if (descriptor->colour_count && descriptor->colours->view) {
    handle = descriptor->colours->resolve_view ? descriptor->colours->resolve_view
                                               : descriptor->colours->view;
    if (descriptor->colours->load == WG_LOAD) facts |= LAP_TARGET_IS_LOADED;
  }
  const lap_probed_view *view = lap_object_find(handle, LAP_OBJECT_VIEW);
  const lap_probed_resource *texture = view ? view->texture : NULL;
  if (texture && texture->kind == LAP_RESOURCE_CANVAS) facts |= LAP_TARGET_IS_CANVAS;
  lap_pass_target(lap_probe.recorder, encoder,
                  texture ? lap_probe_name(lap_text_view(&texture->label)) : 0, 0, facts);
}

// Needs the lock.
static void plan_render_pass(begun_pass *begun, wg_handle encoder,
                             const wg_render_pass_descriptor *descriptor) {
  lap_recorder *recorder = lap_probe.recorder;
  if (lap_pass_needs_target(recorder, begun->encoder)) note_target(begun->encoder, descriptor);
  begun->follows_draws = lap_pass_follows_draws(recorder, begun->encoder);
  if (!begun->follows_draws || !lap_pass_may_split(recorder, begun->encoder)) return;
  lap_pass_note_kind reason;
  begun->split = lap_divided_create(encoder, descriptor, &reason);
  if (!begun->split) lap_pass_leave_whole(recorder, begun->encoder, reason);
}

// `render` is NULL for a compute pass.
static begun_pass begin_pass(wg_handle encoder_handle, const wg_render_pass_descriptor *render,
                             wg_text label, const wg_timestamp_writes *own) {
  const lap_command_kind kind = render ? LAP_COMMAND_RENDER : LAP_COMMAND_COMPUTE;
  begun_pass begun = {0};
  lap_copies_end(encoder_handle);
  lap_probe_lock();
  lap_probed_encoder *encoder = lap_object_find(encoder_handle, LAP_OBJECT_ENCODER);
  if (encoder && encoder->id) {
    const lap_string_id name = lap_probe_name(lap_str_of_wg(label));
    begun.encoder = encoder->id;
    if (own)
      lap_pass_begin_borrowing(lap_probe.recorder, encoder->id, kind, name, borrow(encoder, own),
                               (int32_t)own->begin_index, (int32_t)own->end_index);
    else
      begun.writes =
          lap_writes_of_slot(lap_pass_begin(lap_probe.recorder, encoder->id, kind, name));
    if (render) plan_render_pass(&begun, encoder_handle, render);
  }
  lap_probe_unlock();
  return begun;
}

// Needs the lock.
static lap_probed_pass *add_pass(wg_handle handle, lap_encoder_id encoder, bool is_watched) {
  if (!handle) lap_pass_cancel(lap_probe.recorder, encoder);
  lap_probed_pass *pass = LAP_OBJECT_NEW(lap_probed_pass, handle, LAP_OBJECT_PASS);
  if (!pass) return NULL;
  pass->encoder = encoder;
  pass->is_watched = is_watched || lap_graph_is_listening(lap_probe.recorder);
  lap_probe_count(&lap_webgpu.encoding_count, 1);
  lap_probe_count(&lap_webgpu.watched_count, pass->is_watched);
  return pass;
}

wg_handle lap_hook_CommandEncoderBeginComputePass(wg_handle encoder,
                                                  const wg_compute_pass_descriptor *given) {
  if (!lap_probe_is_encoding()) return wgpu.CommandEncoderBeginComputePass(encoder, given);
  wg_compute_pass_descriptor descriptor = given ? *given : (wg_compute_pass_descriptor){0};
  const begun_pass begun = begin_pass(encoder, NULL, descriptor.head.label, descriptor.writes);
  descriptor.writes = &begun.writes;
  wg_handle handle =
      wgpu.CommandEncoderBeginComputePass(encoder, begun.writes.set ? &descriptor : given);
  if (!begun.encoder) return handle;
  lap_probe_lock();
  // An extension of the descriptor could not be repeated.
  const bool may_split =
      !descriptor.head.chain && lap_pass_may_split(lap_probe.recorder, begun.encoder);
  lap_probed_pass *pass = add_pass(handle, begun.encoder, may_split);
  if (pass && may_split)
    pass->split = lap_split_create(encoder, handle, lap_str_of_wg(descriptor.head.label));
  if (!pass || !pass->split) lap_pass_keep_whole(lap_probe.recorder, begun.encoder);
  lap_probe_unlock();
  return handle;
}

wg_handle lap_hook_CommandEncoderBeginRenderPass(wg_handle encoder,
                                                 const wg_render_pass_descriptor *given) {
  if (!lap_probe_is_encoding() || !given) return wgpu.CommandEncoderBeginRenderPass(encoder, given);
  const begun_pass begun = begin_pass(encoder, given, given->head.label, given->writes);
  lap_piece_descriptor room;
  room.descriptor = *given;
  room.descriptor.writes = &begun.writes;
  if (begun.split) lap_divided_describe(begun.split, true, false, &begun.writes, &room);
  wg_handle handle =
      wgpu.CommandEncoderBeginRenderPass(encoder, begun.writes.set ? &room.descriptor : given);
  if (!begun.encoder) return handle;

  lap_probe_lock();
  lap_probed_pass *pass = add_pass(handle, begun.encoder, begun.follows_draws);
  if (begun.split) begun.split->first_pass = begun.split->pass = handle;
  if (pass) {
    pass->follows_draws = begun.follows_draws;
    pass->split = begun.split;
    if (lap_graph_is_listening(lap_probe.recorder)) lap_use_attachments(pass, given);
  }
  lap_probe_unlock();
  if (pass || !begun.split) return handle;
  // With no memory for its record, the first piece is left empty, and the program gets the last.
  lap_divided_close(begun.split, &(wg_timestamp_writes){0}, &(wg_timestamp_writes){0});
  wgpu.RenderPassEncoderRelease(handle);
  handle = begun.split->first_pass = begun.split->pass;
  lap_split_free(begun.split);
  return handle;
}

lap_probed_pass *lap_open_pass_of(wg_handle handle) {
  lap_probed_pass *pass = lap_object_find(handle, LAP_OBJECT_PASS);
  return pass && (pass->encoder || pass->bundle_serial) ? pass : NULL;
}

void lap_pass_close(lap_probed_pass *pass) {
  if (!pass) return;
  for (lap_count_kind kind = 0; kind < LAP_COUNT_OF(pass->counts.of); kind++)
    lap_encoder_count(lap_probe.recorder, pass->encoder, kind, pass->counts.of[kind]);
  lap_pass_end(lap_probe.recorder, pass->encoder);
  pass->encoder = 0;
}

void lap_pass_forget(lap_probed_pass *pass) {
  if (pass->is_watched) {
    lap_object_let_go(pass->pipeline);
    lap_object_let_go(pass->bundle);
    for (uint32_t group = 0; group < LAP_MOST_BIND_GROUPS; group++)
      lap_object_let_go(pass->groups[group]);
    lap_split_free(pass->split);
  }
  if (pass->bundle_serial) return;
  lap_probe_count(&lap_webgpu.encoding_count, -1);
  lap_probe_count(&lap_webgpu.watched_count, -pass->is_watched);
}

void lap_pass_set_pipeline(lap_probed_pass *pass, wg_handle handle) {
  if (!pass) return;
  lap_probed_pipeline *pipeline = lap_object_find(handle, LAP_OBJECT_PIPELINE);
  if (pass->encoder)
    lap_pass_pipeline(lap_probe.recorder, pass->encoder, lap_pipeline_name(pipeline));
  pass->counts.of[LAP_COUNT_PIPELINE_SWITCHES] += handle != pass->counted_pipeline;
  pass->counted_pipeline = handle;
  pass->topology = pipeline ? pipeline->topology : 0;
  if (pipeline && !pipeline->was_used && pass->encoder) {
    const int64_t now_ns = lap_monotonic_ns();
    pipeline->was_used = true;
    lap_note_cause(lap_probe.recorder,
                   (lap_cause){LAP_CAUSE_COMPILE, LAP_IN_PASS, lap_pipeline_title(pipeline),
                               .start_ns = now_ns},
                   now_ns);
  }
  if (!pass->is_watched || pipeline == pass->pipeline) return;
  lap_describe_pipeline(pipeline);
  pass->has_other_pipelines |= pass->pipeline != NULL;
  lap_object_let_go(pass->pipeline);
  pass->pipeline = lap_object_hold(pipeline);
  pass->has_new_bindings = true;
}
