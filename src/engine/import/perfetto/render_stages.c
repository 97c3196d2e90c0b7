// GPU render stages, as Android's and Mesa's drivers write them. Each queue of a GPU is a thread.
#include "engine/import/perfetto/state.h"

enum {
  DURATION = 2,
  QUEUE_INDEX,
  STAGE_INDEX,
  EXTRA = 6,
  SPECIFICATIONS,
  SUBMISSION = 10,
  GPU,
  QUEUE_ID = 13,
  STAGE_ID,
  NAME = 17,
  NAME_ID = 20
};
enum { QUEUES, STAGES };

// Older traces list their queues and stages once, and then refer to them by index.
static void read_specifications(pf_parser *parser, lap_str specifications) {
  enum { FIRST_LIST = 2, DESCRIPTION_NAME = 1 };
  parser->gpu_names[QUEUES].count = parser->gpu_names[STAGES].count = 0;
  LAP_EACH_FIELD(field, specifications) {
    if (field.number - FIRST_LIST > STAGES) continue;
    const uint32_t name =
        lap_builder_string(parser->builder, lap_proto_get(field.bytes, DESCRIPTION_NAME).bytes);
    (void)LAP_BUILDER_KEEP(parser->builder, parser->gpu_names[field.number - FIRST_LIST], name);
  }
}

static uint32_t name_of(pf_parser *parser, lap_str stage, int list) {
  const lap_proto id = lap_proto_get(stage, list == QUEUES ? QUEUE_ID : STAGE_ID);
  const uint64_t index =
      id.number ? id.value : lap_proto_get(stage, list == QUEUES ? QUEUE_INDEX : STAGE_INDEX).value;
  const uint32_t name = id.number ? pf_interned_text(parser, PF_INTERNED_GPU_NAME, index)
                        : index < parser->gpu_names[list].count
                            ? parser->gpu_names[list].items[index]
                            : 0;
  if (name) return name;
  lap_text_truncate(&parser->scratch, 0);
  lap_text_printf(&parser->scratch, list == QUEUES ? "queue %llu" : "render stage(%llu)",
                  (unsigned long long)index);
  return lap_builder_string(parser->builder, lap_text_view(&parser->scratch));
}

static uint32_t arguments_of(pf_parser *parser, lap_str stage) {
  enum { EXTRA_NAME = 1, EXTRA_VALUE };
  lap_json_writer json = {.out = &parser->json};
  lap_text_truncate(json.out, 0);
  lap_json_open_object(&json, NULL);
  LAP_EACH_FIELD(field, stage) {
    if (field.number == SUBMISSION) lap_json_put_int(&json, "submission_id", (int64_t)field.value);
    if (field.number != EXTRA) continue;
    lap_json_put_key(&json, lap_proto_get(field.bytes, EXTRA_NAME).bytes);
    lap_json_put_str(&json, NULL, lap_proto_get(field.bytes, EXTRA_VALUE).bytes);
  }
  const bool has_any = json.needs_comma;
  lap_json_close_object(&json);
  return has_any ? lap_builder_arguments(parser->builder, lap_text_view(json.out)) : 0;
}

void pf_add_render_stage(pf_parser *parser, lap_str stage, int64_t time_ns) {
  lap_builder *builder = parser->builder;
  const lap_proto specifications = lap_proto_get(stage, SPECIFICATIONS);
  if (specifications.number) read_specifications(parser, specifications.bytes);
  if (!lap_proto_get(stage, STAGE_ID).number && !lap_proto_get(stage, STAGE_INDEX).number &&
      !lap_proto_get(stage, DURATION).number)
    return;
  const uint64_t duration_ns = lap_proto_get(stage, DURATION).value;
  if (time_ns == LAP_UNKNOWN_NS || duration_ns > (uint64_t)(INT64_MAX - time_ns)) {
    parser->skipped[time_ns == LAP_UNKNOWN_NS ? PF_SKIP_NO_TIME : PF_SKIP_NEGATIVE]++;
    return;
  }
  const uint32_t kind = name_of(parser, stage, STAGES), queue = name_of(parser, stage, QUEUES);
  uint32_t name = lap_builder_string(builder, lap_proto_get(stage, NAME).bytes);
  if (!name) name = pf_interned_text(parser, PF_INTERNED_NAME, lap_proto_get(stage, NAME_ID).value);
  const uint32_t site =
      lap_builder_site(builder, (lap_site){{name ? name : kind, lap_builder_word(builder, "gpu"),
                                            kind, parser->classes[LAP_CLASS_COMPLETE]}});
  lap_text_truncate(&parser->scratch, 0);
  lap_text_printf(&parser->scratch, "gpu %d", (int)lap_proto_get(stage, GPU).value);
  const uint32_t thread = lap_builder_thread(
      builder, lap_builder_string(builder, lap_text_view(&parser->scratch)), queue);
  lap_builder_add(builder, LAP_KIND_SYNC, thread,
                  (lap_row){time_ns, (int64_t)duration_ns, 0, site, arguments_of(parser, stage)});
}
