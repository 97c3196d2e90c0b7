// Receives the messages of the agents, the scripts that gpulap injects (web/agent/agent.ts). A
// "realm" is one page, frame or worker that has made a device, or that is recorded without one
// (cpu_only.h). Each realm is one segment of the
// capture.
#ifndef LAP_RECORDING_RECEIVE_AGENT_MESSAGES_H
#define LAP_RECORDING_RECEIVE_AGENT_MESSAGES_H

#include "probe/panel/panel_data.h"
#include "recording/cdp/built_scripts.h"
#include "recording/cdp/connection.h"
#include "recording/receive/frame_samples.h"
#include "recording/receive/receiver.h"
#include "recording/receive/recorded_range.h"

// JavaScript for the object whose methods the command calls.
#define LAP_AGENT_CONTROL "globalThis[Symbol.for('gpulap.agent')]"

typedef struct {
  lap_text session;
  int64_t context_id;
  lap_receiver receiver;
  lap_frame_samples samples;
  uint32_t live_devices;
  int64_t next_frame_ns; // the end of its last frame, if a callback started that; else 0
  uint32_t next_frame;
  bool lacks_device;
  bool is_stopping; // it has answered the order to stop
  bool is_finished; // it has sent its last frame, or is gone
} lap_realm;

// A context of an attached process in which an agent runs, whether or not it has a device.
typedef struct {
  lap_text session;
  int64_t context_id;
} lap_guest;

// A context that runs frame callbacks and has no device. It holds its frames until it is told.
typedef struct {
  lap_text session;
  int64_t context_id;
  lap_text message; // with its place
} lap_candidate;

// To start, zero it and set `writer`.
typedef struct {
  lap_capture_writer *writer;
  LAP_ARRAY(lap_realm) realms;
  lap_recorded_range range;
  lap_cdp *cdp; // needed only for a page
  // The latest uncaught exception, which the runtime revokes if a rejection is handled late.
  int64_t exception_id;
  uint32_t exception_entry; // in the writer's program errors
  // What the page has tried, to explain a lack of frames.
  bool is_insecure;
  bool awaits_device; // it has asked for an adapter, and has not been refused or made a device
  bool got_adapter;
  bool got_no_adapter;
  bool has_early_device; // one that was made before the probe came
  bool has_lost_device;
  bool had_device;
  LAP_ARRAY(lap_candidate) candidates;
  int64_t most_cpu_only_ns; // frames without a device beyond this length are left out; 0 for none
  uint64_t read_chunk_count;
  uint32_t busiest; // the index of the realm whose GPU work came last
  lap_live *live;   // if set, it is given every frame
  lap_cdp *traced;  // if set, each new realm is told to leave its mark in the Chrome trace
  LAP_ARRAY(lap_guest) guests;
  int64_t profiled_context_id; // whose sampled profile comes next
  bool is_measuring;
  lap_text measurement; // as JSON
  lap_text measuring_fault;
  const char *early_device_advice; // a sentence
  lap_built_scripts scripts;
  lap_text payload;
  lap_text chunk;
} lap_realms;

void lap_realms_free(lap_realms *realms);
// For the params of Runtime.bindingCalled. Returns the message if it is JSON, for others to look
// at until the next call.
lap_json_value lap_realms_receive(lap_realms *realms, const char *session, lap_json_value params);
// Starts a segment at the place that the message gives. Returns NULL if memory runs out.
lap_realm *lap_realms_add(lap_realms *realms, const char *session, int64_t context_id,
                          lap_json_value message);
// Looks at every event of a page, and records the WebGL errors that the browser logs. The probe
// cannot ask for them, as that would take them from the program.
void lap_realms_take_log_entry(lap_realms *realms, const char *session,
                               const lap_cdp_message *event);
// Looks at every event of the connection, and records the uncaught exceptions.
void lap_realms_take_exception(lap_realms *realms, const lap_cdp_message *event);
// Looks at every event of a session, and takes the agent's sampled profiles.
void lap_realms_take_profile(lap_realms *realms, const char *session, const lap_cdp_message *event);
// Starts a range that awaits its start.
void lap_realms_start(lap_realms *realms, int64_t at_ns);
// A time that an agent gave in milliseconds since 1970, on the capture's clock.
int64_t lap_realms_time_ns(const lap_realms *realms, lap_json_value wall_ms);
// The first line of the exception in a protocol's `exceptionDetails`.
void lap_describe_exception(lap_json_value details, lap_text *text);
// Gives each page that never answered the order to stop a last frame, which lasts until now.
void lap_realms_write_freezes(lap_realms *realms);
// Writes the captured frames that still wait.
void lap_realms_write_graphs(lap_realms *realms);
// A negative `context_id` stands for all of the session's.
void lap_realms_mark_gone(lap_realms *realms, const char *session, int64_t context_id);
// Calls a method of the agent in one context. Its argument is a string.
void lap_agent_call(lap_cdp *cdp, const char *session, int64_t context_id, const char *method,
                    lap_str argument);
// The same in each unfinished realm.
void lap_realms_command(const lap_realms *realms, lap_cdp *cdp, const char *method,
                        const char *argument);
// The unfinished realm that did GPU work last, else any unfinished one, else NULL.
const lap_realm *lap_realms_busiest(const lap_realms *realms);
bool lap_realms_are_finished(const lap_realms *realms);
bool lap_realms_have_device(const lap_realms *realms);

// The newest segment of a session, or 0.
uint32_t lap_realms_segment_of(const lap_realms *realms, const char *session);

#endif
