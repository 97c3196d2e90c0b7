// Frame capture: one frame's passes, copies and uploads, with what each reads and writes, and so
// with the command that each one waits for. The rules of recorder.h apply.
//
// While lap_graph_is_listening, the host also reports transfers and uses. The recorder picks the
// first frame that it saw whole, and splits it as the detail allows.
#ifndef LAP_PROBE_RECORDER_GRAPH_H
#define LAP_PROBE_RECORDER_GRAPH_H

#include "probe/recorder/recorder.h"

typedef enum { LAP_ACCESS_READ = 1, LAP_ACCESS_WRITE, LAP_ACCESS_READ_WRITE } lap_access;
typedef enum {
  LAP_RESOURCE_BUFFER,
  LAP_RESOURCE_TEXTURE,
  LAP_RESOURCE_CANVAS,
  LAP_RESOURCE_EXTERNAL
} lap_resource_kind;

// Frames without commands are passed over: for ever, or if `may_be_empty`, for a few frames.
// A request does nothing while another is under way.
void lap_graph_request(lap_recorder *recorder, bool may_be_empty);
void lap_graph_cancel(lap_recorder *recorder);
bool lap_graph_is_listening(const lap_recorder *recorder);

// A copy on an encoder, or with encoder 0 an upload on a queue. `name` is the method's.
void lap_graph_transfer(lap_recorder *recorder, lap_encoder_id encoder, lap_string_id name);
// A use by the latest transfer, pass or dispatch. Report a dispatch's after lap_pass_dispatch.
// `resource` is the host's id for the buffer or texture: small, and counted from 1 for each
// request.
void lap_graph_use(lap_recorder *recorder, lap_encoder_id encoder, uint32_t resource,
                   lap_resource_kind kind, lap_string_id label, lap_access access);

// After lap_recorder_next_frame has given NULL: once for each request, the JSON text of
// {"capture": a FrameCapture as in docs/panel.md, "text": a line for each command}. Else empty.
// It is valid until the next request.
lap_str lap_graph_take(lap_recorder *recorder);

#endif
