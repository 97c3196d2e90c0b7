// Tells the user what a Perfetto trace has that was not read, and what its recorder lost.
#include "engine/import/perfetto/state.h"

// Fields of a packet that describe the recording, and hold no events.
static const uint8_t SILENT_FIELDS[] = {3,  5,  33, 34, 36, 45, 46, 47, 48,  51,  67,  69,  70,
                                        72, 78, 79, 82, 87, 89, 90, 98, 109, 113, 124, 126, 128};

static const struct {
  uint8_t field;
  const char *code, *what;
} KINDS[] = {
    {1, "unread_ftrace", "ftrace events, such as scheduling and atrace"},
    {7, "unread_system_stats", "system statistics"},
    {9, "unread_process_stats", "process statistics"},
    {37, "unread_heap_profiles", "heap profiles"},
    {38, "unread_battery", "battery counters"},
    {39, "unread_logs", "Android logs"},
    {40, "unread_power_rails", "power rails"},
    {52, "unread_gpu_counters", "GPU counters"},
    {54, "unread_stack_samples", "native stack samples"},
    {56, "unread_heap_graphs", "Java heap graphs"},
    {57, "unread_graphics_frames", "graphics frame events"},
    {62, "unread_vulkan_memory", "Vulkan memory events"},
    {63, "unread_gpu_logs", "GPU logs"},
    {65, "unread_vulkan_calls", "Vulkan calls"},
    {66, "unread_stack_samples", "native stack samples"},
    {71, "unread_gpu_memory", "GPU memory totals"},
    {73, "unread_memory_dumps", "memory dumps"},
    {76, "unread_frame_timeline", "Android's frame timeline"},
    {95, "unread_etw", "ETW events"},
    {135, "unread_stack_samples", "native stack samples"},
};

void pf_note_stats(pf_parser *parser, lap_str stats) {
  enum { BUFFER = 1, CHUNKS_OVERWRITTEN = 3, CHUNKS_DISCARDED = 18, PACKETS_LOST = 19 };
  LAP_EACH_FIELD(buffer, stats)
  if (buffer.number == BUFFER && !lap_has_warning(&parser->builder->trace->warnings, "data_loss") &&
      (lap_proto_get(buffer.bytes, CHUNKS_OVERWRITTEN).value ||
       lap_proto_get(buffer.bytes, CHUNKS_DISCARDED).value ||
       lap_proto_get(buffer.bytes, PACKETS_LOST).value))
    lap_importer_note_data_loss(&parser->chrome);
}

void pf_warn(pf_parser *parser) {
  static const char *const SKIPS[PF_SKIP_COUNT][2] = {
      {"no_timestamp",
       "An event with no time, or on a clock that the trace does not define, was skipped."},
      {"lost_state", "A packet depends on earlier ones that the recorder lost, and was skipped."},
      {"unsupported_phase", "An event of a type that holds no timing was skipped."},
      {"unread_typed_arguments", "An event has arguments in its program's own protobuf messages. "
                                 "The event was read without those."},
      {"unread_thread_times",
       "A reading of a thread's CPU time or instruction count was not read."},
      {"unknown_name", "An event refers to a name that the trace does not define, so it has none."},
      {"negative_duration", "An event with an impossible duration was skipped."},
      {"unmatched_async_end", "An async end event had no begin, and was skipped."}};
  lap_warnings *warnings = &parser->builder->trace->warnings;
  for (size_t i = 0; i < LAP_COUNT_OF(KINDS); i++) {
    lap_warn(warnings, KINDS[i].code, parser->unread[KINDS[i].field],
             "A packet of %s was not read.", KINDS[i].what);
    parser->unread[KINDS[i].field] = 0;
  }
  for (size_t i = 0; i < LAP_COUNT_OF(SILENT_FIELDS); i++) parser->unread[SILENT_FIELDS[i]] = 0;
  for (unsigned field = PF_COUNTED_FIELDS; field-- > 0;)
    lap_warn(warnings, "unread_packets", parser->unread[field],
             "A packet of a kind that gpulap does not know was not read.");
  for (int reason = 0; reason < PF_SKIP_COUNT; reason++)
    lap_warn(warnings, SKIPS[reason][0], parser->skipped[reason], "%s", SKIPS[reason][1]);
  lap_warn(warnings, "unlinked_clock", parser->clocks.unlinked_times,
           "An event is on a clock that no snapshot links to the trace's, so it may be misplaced "
           "against other events.");
  lap_report_damage(&parser->damage, parser->packet_count, warnings, parser->reading->name,
                    parser->reading->error);
}
