#include "recording/cdp/tracing.h"

#include "base/array.h"
#include "base/json_writer.h"
#include "os/files.h"

#include <errno.h>

#define OPENING "{\"traceEvents\":[\n"
enum { BUFFER_KIB = 1 << 20 };

static void put_categories(lap_json_writer *json, const char *key, const char *categories,
                           bool are_left_out) {
  lap_json_open_array(json, key);
  for (const char *at = categories; *at; at += *at == ',') {
    at += strspn(at, " ");
    const size_t size = strcspn(at, ",");
    if (size && (*at == '-') == are_left_out)
      lap_json_put_str(json, NULL, (lap_str){at + are_left_out, size - are_left_out});
    at += size;
  }
  lap_json_close_array(json);
}

static const char *session_of(const lap_tracing *tracing) {
  return tracing->session.size ? tracing->session.data : NULL;
}

void lap_tracing_start(lap_tracing *tracing, lap_cdp *cdp, const char *session,
                       const char *categories) {
  *tracing = (lap_tracing){.cdp = cdp,
                           .phase = LAP_TRACING_STARTING,
                           .drops_network = strcmp(categories, LAP_DEFAULT_TRACE_CATEGORIES) == 0};
  if (session) lap_text_put(&tracing->session, session);
  lap_json_writer json = {.out = &tracing->scratch};
  lap_json_open_object(&json, NULL);
  lap_json_put_string(&json, "transferMode", "ReportEvents");
  lap_json_open_object(&json, "traceConfig");
  lap_json_put_string(&json, "recordMode", "recordUntilFull");
  lap_json_put_int(&json, "traceBufferSizeInKb", BUFFER_KIB);
  put_categories(&json, "includedCategories", categories, false);
  // Without this, Chrome adds all of its default categories.
  lap_text all_but = {0};
  lap_text_printf(&all_but, "%s,-*", categories);
  put_categories(&json, "excludedCategories", lap_text_c_string(&all_but), true);
  lap_text_free(&all_but);
  lap_json_close_object(&json);
  lap_json_close_object(&json);
  tracing->awaited_id =
      lap_cdp_send(cdp, session, "Tracing.start", lap_text_c_string(&tracing->scratch));
}

static void fail(lap_tracing *tracing, lap_str cause) {
  lap_error_set(&tracing->error, "%.*s", LAP_STR_ARGS(cause));
  tracing->phase = LAP_TRACING_ENDED;
}

// Each piece is flushed, so a file that is cut short still holds all that had arrived.
static void write_text(lap_tracing *tracing, lap_str text, bool is_last) {
  char packed[1 << 16];
  lap_codec_step step;
  do {
    step = lap_gzip_write(tracing->gzip, text, is_last, packed, sizeof packed);
    if (step.damage ||
        lap_write_all(tracing->fd, (lap_str){packed, step.made_bytes}) < step.made_bytes) {
      fail(tracing, lap_str_of(step.damage ? step.damage : strerror(errno)));
      return;
    }
    tracing->size_bytes += step.made_bytes;
    text = (lap_str){text.data + step.taken_bytes, text.size - step.taken_bytes};
  } while (text.size || step.made_bytes == sizeof packed);
}

void lap_tracing_end(lap_tracing *tracing, int fd) {
  tracing->gzip = lap_gzip_writer_create();
  if (!tracing->gzip) {
    fail(tracing, LAP_STR("out of memory"));
    return;
  }
  tracing->fd = fd;
  tracing->phase = LAP_TRACING_FLUSHING;
  tracing->awaited_id = lap_cdp_send(tracing->cdp, session_of(tracing), "Tracing.end", NULL);
}

static bool is_about_network(lap_json_value event) {
  static const char *const NAME_STARTS[] = {"\"Resource", "\"WebSocket", "\"XHR", "\"Preload",
                                            "\"WebTransport"};
  const lap_str name = lap_json_get(event, "name").source;
  for (size_t i = 0; i < LAP_COUNT_OF(NAME_STARTS); i++)
    if (lap_str_starts_with(name, NAME_STARTS[i])) return true;
  return false;
}

static void write_events(lap_tracing *tracing, lap_json_value events) {
  lap_text *text = &tracing->scratch;
  lap_text_clear(text);
  lap_json_iterator items = lap_json_items(events);
  for (lap_json_value event; lap_json_next_item(&items, &event);) {
    if (tracing->drops_network && is_about_network(event)) continue;
    lap_text_put(text, tracing->has_events ? ",\n" : OPENING);
    lap_put_with_source_names(text, tracing->scripts, event.source);
    tracing->has_events = true;
  }
  if (text->failed)
    fail(tracing, LAP_STR("out of memory"));
  else if (text->size)
    write_text(tracing, lap_text_view(text), false);
}

void lap_tracing_handle(lap_tracing *tracing, const lap_cdp_message *message) {
  const bool is_flushing = tracing->phase == LAP_TRACING_FLUSHING;
  if (is_flushing && lap_json_is(message->method, "Tracing.dataCollected")) {
    write_events(tracing, lap_json_get(message->params, "value"));
  } else if (is_flushing && lap_json_is(message->method, "Tracing.tracingComplete")) {
    tracing->lost_data = lap_json_is_true(lap_json_get(message->params, "dataLossOccurred"));
    write_text(tracing, lap_str_of(tracing->has_events ? "]}\n" : OPENING "]}\n"), true);
    tracing->phase = LAP_TRACING_ENDED;
  } else if (message->id && message->id == tracing->awaited_id) {
    if (message->error.type)
      fail(tracing, lap_json_str(lap_json_get(message->error, "message"), &tracing->scratch));
    else if (tracing->phase == LAP_TRACING_STARTING)
      tracing->phase = LAP_TRACING_ON;
  }
}

void lap_tracing_free(lap_tracing *tracing) {
  lap_text_free(&tracing->session);
  lap_text_free(&tracing->scratch);
  lap_gzip_writer_destroy(tracing->gzip);
}
