// Frame capture: one frame's passes, copies and uploads, with the resources that each reads and
// writes, and so with the commands that each depends on. The rules of recorder.h apply.
//
// While lap_graph_is_listening is true, the host also reports transfers and uses of resources. The
// recorder captures the first frame that it saw from start to end, and splits its passes as far as
// the detail allows.
#ifndef LAP_PROBE_RECORDER_GRAPH_H
#define LAP_PROBE_RECORDER_GRAPH_H

#include "probe/recorder/recorder.h"

// Bits. The last says that the shader could not be read, so the access is the most that is allowed.
typedef enum {
  LAP_ACCESS_READ = 1,
  LAP_ACCESS_WRITE,
  LAP_ACCESS_READ_WRITE,
  LAP_ACCESS_ASSUMED
} lap_access;
typedef enum {
  LAP_RESOURCE_BUFFER,
  LAP_RESOURCE_TEXTURE,
  LAP_RESOURCE_CANVAS,
  LAP_RESOURCE_EXTERNAL
} lap_resource_kind;

// Asks for a capture. Frames with no commands are skipped; with `may_be_empty`, only a few are. A
// request does nothing while another is under way.
void lap_graph_request(lap_recorder *recorder, bool may_be_empty);
// Whether captures hold the source of shaders. They do not by default, since captures get shared.
void lap_graph_keep_sources(lap_recorder *recorder, bool keeps_sources);
void lap_graph_cancel(lap_recorder *recorder);
bool lap_graph_is_listening(const lap_recorder *recorder);

// A copy on an encoder, or with encoder 0 an upload on a queue. `name` is the method's.
void lap_graph_transfer(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id name);
// A use by the latest transfer, pass or dispatch. Report a dispatch's after lap_pass_dispatch.
// `resource` is the host's id for the buffer or texture: small, and counted from 1 for each
// request.
void lap_graph_use(lap_recorder *recorder, lap_encoder_id encoder, uint32_t resource,
                   lap_resource_kind kind, lap_string_id label, lap_access access);

typedef enum { LAP_TARGET_COLOUR, LAP_TARGET_RESOLVE, LAP_TARGET_DEPTH } lap_target_role;
// An attachment of the latest pass. What is not known is 0.
void lap_graph_target(lap_recorder *recorder, lap_encoder_id encoder, lap_target_role role,
                      lap_string_id label, lap_string_id format, uint32_t width, uint32_t height,
                      uint32_t samples);

typedef enum { LAP_STAGE_VERTEX, LAP_STAGE_FRAGMENT, LAP_STAGE_COMPUTE } lap_shader_stage;
// One stage of a pipeline that is in use. `pipeline` is what lap_pass_pipeline takes. Repeats are
// ignored.
void lap_graph_stage(lap_recorder *recorder, lap_string_id pipeline, lap_shader_stage stage,
                     lap_string_id entry_point, lap_string_id shader_label, lap_str source);

// After lap_recorder_next_frame has given NULL: once for each request, the JSON text of
// {"capture": a FrameCapture as in docs/panel.md, "text": a line for each command}. Else empty.
// It is valid until the next request.
lap_str lap_graph_take(lap_recorder *recorder);

#endif
