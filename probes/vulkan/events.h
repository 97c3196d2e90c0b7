// What the program's threads tell the layer's own thread, which replays it to the recorder.
//
// A stream is an array of 16-byte units. Each event is one unit, followed by `extra` units of
// payload. A command buffer keeps the events of its commands, and each submit copies them.
#ifndef LAP_VULKAN_EVENTS_H
#define LAP_VULKAN_EVENTS_H

#include "base/array.h"
#include "base/text.h"

// `detail`, `count`, `object` and the payload of each type.
typedef enum {
  // Commands.
  LAP_VK_PASS,     // lap_vk_pass_kind; LAP_VK_PASS_ bits; the target or the pipeline
  LAP_VK_PASS_END, //
  LAP_VK_DRAWS, // a topology or LAP_VK_INDIRECT; how many; the pipeline; triangles, and at detail
                // `draw` vertices
  LAP_VK_DISPATCH, // 0 or LAP_VK_INDIRECT; a hash of its workgroup counts; the pipeline
  LAP_VK_TRANSFER, // LAP_VK_FROM_IMAGE and LAP_VK_TO_IMAGE; -; the target; source and amount
  LAP_VK_LABEL,    // -; the size of the text; -; the text
  LAP_VK_LABEL_END,

  // Calls. Each has a struct of layer.h as its payload, which `count` bytes of data follow.
  LAP_VK_SUBMIT,      // lap_vk_submit. The events of its commands come after it
  LAP_VK_QUEUE_LABEL, // lap_vk_queue_label, and the text
  LAP_VK_CALIBRATION, // lap_vk_calibration
  LAP_VK_BOUNDARY,    // lap_vk_boundary
  LAP_VK_SEGMENT,     // lap_vk_boundary
  LAP_VK_WAIT,        // lap_vk_wait
  LAP_VK_CREATE,      // lap_vk_object_facts, and what its kind lists
  LAP_VK_NAME,        // lap_vk_object_facts with only a key, and the name
  LAP_VK_DESTROY,     // the same with no name
} lap_vk_event_type;

typedef enum {
  LAP_VK_RENDER, // into an image view, or an attachment of a framebuffer
  LAP_VK_COMPUTE,
  LAP_VK_TRACE_RAYS,
  LAP_VK_BUILD_STRUCTURES,
  LAP_VK_COPY_STRUCTURE,
  LAP_VK_SECONDARY, // several passes of a secondary command buffer, timed as one
  LAP_VK_COPY,      // this and the rest are runs of transfers to one buffer or image
  LAP_VK_BLIT,
  LAP_VK_RESOLVE,
  LAP_VK_CLEAR,
} lap_vk_pass_kind;

enum {
  // Bits of a pass. Those below are the recorder's LAP_TARGET_ bits.
  LAP_VK_PASS_TO_IMAGE = 1 << 4,
  LAP_VK_PASS_TO_FRAMEBUFFER = 1 << 5,
  LAP_VK_PASS_HAS_PIECES = 1 << 6, // a timestamp parts each dispatch or draw from the last
  LAP_VK_PASS_ATTACHMENT_SHIFT = 8,

  LAP_VK_INDIRECT = 0xFF,
  LAP_VK_NO_TOPOLOGY = 0xFE, // none was set by a command

  LAP_VK_FROM_IMAGE = 1,
  LAP_VK_TO_IMAGE = 2,

  LAP_VK_MOST_DATA_BYTES = 2048, // of a label or name; the rest is cut off
};

typedef union {
  struct {
    uint8_t type; // a lap_vk_event_type
    uint8_t detail;
    bool has_timestamp; // results come in the order of their events
    uint8_t extra;
    uint32_t count;
    uint64_t object;
  };
  // The pipeline's topology is looked up later, so both counts are kept.
  struct {
    double list_triangles, strip_triangles;
  };
  struct {
    uint32_t vertices, instances, place;
    bool stays_whole; // no frame will have a timestamp before this draw
  };
  struct {
    uint64_t source;
    double amount; // texels if an image takes part, else bytes
  };
} lap_vk_event;

typedef LAP_ARRAY(lap_vk_event) lap_vk_events;

static inline uint8_t lap_vk_units_for(size_t bytes) {
  return (uint8_t)((bytes + sizeof(lap_vk_event) - 1) / sizeof(lap_vk_event));
}

static inline const lap_vk_event *lap_vk_next_event(const lap_vk_event *event) {
  return event + 1 + event->extra;
}

// Takes NULL.
static inline lap_str lap_vk_text(const char *text) {
  return text ? (lap_str){text, strnlen(text, LAP_VK_MOST_DATA_BYTES)} : LAP_STR("");
}

#endif
