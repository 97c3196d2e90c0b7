// Devices whose timers give a pass's length and no start, as WebGL's do. The rules of recorder.h
// apply. Such a device runs one pass at a time, and its host submits work that has already begun:
// it gives lap_submit_begin the time of the first call.
#ifndef LAP_PROBE_RECORDER_LENGTHS_H
#define LAP_PROBE_RECORDER_LENGTHS_H

#include "probe/recorder/recorder.h"

// A slot stands for one timer. In place of its two timestamps, the host reads back one of these and
// then the length in nanoseconds.
enum { LAP_LENGTH_IS_VALID = 1, LAP_LENGTH_IS_DISJOINT };

// 0 if memory runs out.
lap_device_id lap_device_add_for_lengths(lap_recorder *recorder, bool has_timers);

#endif
