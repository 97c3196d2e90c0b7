// What the recorder knows of WebGL: its formats, and what to call its programs and passes. The
// rules of recorder.h apply.
#ifndef LAP_PROBE_RECORDER_WEBGL_H
#define LAP_PROBE_RECORDER_WEBGL_H

#include "probe/recorder/recorder.h"

// ---- Formats (webgl_formats.c) ----

// `format` is a sized internal format, or an unsized one that `type` completes.
typedef struct {
  uint32_t width, height;
  uint32_t format, type;
} lap_gl_shape;

// Such as "640×480 rgba8unorm". Formats get their names in WebGPU, so that a pass has the same name
// under both.
void lap_gl_put_shape(lap_text *out, lap_gl_shape shape);
// 0 for an unknown format.
double lap_gl_texel_bytes(uint32_t format, uint32_t type);

// ---- Names (webgl_names.c) ----

// The values of a shader's defines SHADER_NAME and SHADER_TYPE give its name, less what engines add
// to them. It is empty if they say nothing, and else part of one of the two.
lap_str lap_gl_shader_name(lap_str name, lap_str type);

// What a run of work into one framebuffer turned out to be.
typedef struct {
  lap_string_id framebuffer_label, attachment_label; // 0 for none
  lap_string_id shape;                               // as for lap_pass_target
  unsigned target_facts;
  lap_string_id program; // from lap_recorder_pipeline_name: that of its last draw
  uint32_t draws;
  double triangles;
  bool is_part; // the run has more work, before or after a pause in its timing
} lap_gl_pass;

// Names the open pass, and ends it.
void lap_gl_pass_end(lap_recorder *recorder, lap_encoder_id encoder, const lap_gl_pass *pass);

#endif
