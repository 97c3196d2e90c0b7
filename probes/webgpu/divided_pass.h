// What a split render pass needs beyond split_pass.h, so that it draws the same pixels and raises
// the same errors. Only the first piece clears, and only the last resolves and discards.
#ifndef LAP_WEBGPU_DIVIDED_PASS_H
#define LAP_WEBGPU_DIVIDED_PASS_H

#include "webgpu/split_pass.h"

enum {
  LAP_MOST_COLOURS = 8,
  LAP_MOST_VERTEX_BUFFERS = 16,
  LAP_INDEX_SLOT = LAP_MOST_VERTEX_BUFFERS
};

typedef struct {
  wg_handle handle;
  uint32_t index_format;
  uint64_t offset, size;
} lap_bound_buffer;

// All of a pass is one usage scope. This is a use that may conflict with another one in it.
typedef struct {
  wg_handle group; // or NULL for a buffer
  size_t offset_count;
  lap_bound_buffer buffer;
} lap_shared_use;

typedef struct lap_divided_state {
  size_t colour_count;
  wg_colour_attachment colours[LAP_MOST_COLOURS];
  wg_depth_attachment depth; // if it has a view
  wg_handle occlusion_set;
  const lap_probed_resource *resolve_targets[LAP_MOST_COLOURS]; // only to compare with

  lap_bound_buffer buffers[LAP_MOST_VERTEX_BUFFERS + 1];
  bool has_viewport, has_scissor, has_blend_constant, has_stencil_reference;
  float viewport[6];
  uint32_t scissor[4], stencil_reference;
  double blend_constant[4];

  uint32_t piece; // from 1
  bool is_in_query;
  // A query begins only with its first draw, so that a piece can begin before both.
  bool has_waiting_query;
  uint32_t waiting_query;
  LAP_ARRAY(uint32_t) query_pieces; // by query: the piece that used it, or 0

  uint64_t serial;
  LAP_ARRAY(lap_shared_use) shared_uses;
  bool is_unsafe; // it has a use that may conflict, and that the last piece cannot repeat
} lap_divided_state;

// Room for the descriptor of a piece.
typedef struct {
  wg_render_pass_descriptor descriptor;
  wg_colour_attachment colours[LAP_MOST_COLOURS];
  wg_depth_attachment depth;
} lap_piece_descriptor;

// Needs the lock. Returns NULL, and sets `reason` unless memory ran out, if the pass must stay
// whole.
lap_split_state *lap_divided_create(wg_handle encoder, const wg_render_pass_descriptor *given,
                                    lap_pass_note_kind *reason);
const wg_render_pass_descriptor *lap_divided_describe(const lap_split_state *split, bool is_first,
                                                      bool is_last,
                                                      const wg_timestamp_writes *writes,
                                                      lap_piece_descriptor *room);

// These three need the lock. Each notes a use by the pass.
void lap_divided_use_group(lap_divided_state *divided, wg_handle group, size_t offset_count);
// `slot` is a vertex buffer's, or LAP_INDEX_SLOT.
void lap_divided_use_buffer(lap_split_state *split, uint32_t slot, lap_bound_buffer buffer);
// By an indirect draw, or in a bundle.
void lap_divided_use_apart(lap_divided_state *divided, lap_probed_resource *resource,
                           lap_access access);

void lap_divided_begin_query(lap_split_state *split, uint32_t index);
// Begins the query that waits, if one does.
void lap_divided_flush_query(lap_split_state *split);
// Begins a piece in the same state.
void lap_divided_cut(lap_split_state *split, const wg_timestamp_writes *writes);
// Adds an empty piece if it has a place for its timestamps, and begins the last piece. That one
// binds all that may conflict, so that it is invalid if the whole pass would have been.
void lap_divided_close(lap_split_state *split, const wg_timestamp_writes *empty,
                       const wg_timestamp_writes *last);

void lap_divided_clear_buffers(lap_divided_state *divided);
void lap_divided_release(lap_divided_state *divided);

#endif
