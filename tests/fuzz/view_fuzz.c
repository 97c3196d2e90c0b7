// The viewer's requests, one a line; then a NUL and a trace; then a NUL and damage to its image.
// They are asked of the trace, of its shortened report, and of the image, whose checksums are
// skipped as a large file's are at first. Every reply must be strict JSON.
#include "base/base64.h"
#include "engine/store/lap_file.h"
#include "fuzz/fuzzing.h"
#include "viewer/bundle/pack.h"
#include "viewer/server/viewed_trace.h"

enum { MOST_REQUESTS = 24 };

// Takes what is before the first `end`, and that too, off the text.
static lap_str take_until(lap_str *text, char end) {
  const char *found = text->size ? memchr(text->data, end, text->size) : NULL;
  const lap_str taken = {text->data, found ? (size_t)(found - text->data) : text->size};
  const size_t size = taken.size + (found != NULL);
  *text = (lap_str){text->data + size, text->size - size};
  return taken;
}

static void ask_all(const lap_trace *trace, lap_str notes, lap_str requests) {
  lap_view *view = trace ? lap_view_create(trace, &(lap_view_options){.notes = notes}) : NULL;
  lap_text reply = {0};
  for (int i = 0; view && requests.size && i < MOST_REQUESTS; i++) {
    lap_view_answer(view, take_until(&requests, '\n'), &reply);
    uint32_t size;
    memcpy(&size, reply.data, sizeof size);
    if (reply.size % 4 || size > reply.size - 4) abort();
    fuzz_check_json((lap_str){reply.data + 4, size});
  }
  lap_text_free(&reply);
  lap_view_destroy(view);
}

static bool ask_image(lap_text *image, lap_str notes, lap_str requests) {
  lap_trace *trace = lap_image_open(image->data, image->size, "image",
                                    &(lap_trace_options){.skip_checksums = true}, &(lap_error){0});
  ask_all(trace, notes, requests);
  lap_trace_close(trace);
  lap_text_free(image);
  return trace;
}

static lap_text data_of(const lap_text *html, const char *id) {
  const char *start = strchr(strstr(html->data, id), '>') + 1;
  lap_text bytes = {0};
  if (!lap_base64_decode(&bytes, (lap_str){start, strcspn(start, "<")})) abort();
  return bytes;
}

static void ask_report(const lap_viewed_trace *viewed, uint64_t most_bytes, lap_str requests) {
  lap_text html = {0}, notice = {0};
  if (lap_put_report_file(&html, LAP_STR(""), LAP_STR(""), viewed->trace,
                          lap_text_view(&viewed->notes), most_bytes, NULL, &notice)) {
    lap_text image = data_of(&html, "id=\"image\""), notes = data_of(&html, "id=\"notes\"");
    if (!ask_image(&image, lap_text_view(&notes), requests) && !viewed->trace->image) abort();
    lap_text_free(&notes);
  }
  lap_text_free(&html);
  lap_text_free(&notice);
}

// Three bytes of damage are a place, from the end, and the bits to flip there.
static void ask_damaged(const lap_viewed_trace *viewed, lap_str damage, lap_str requests) {
  lap_text image = {0};
  if (!lap_image_write_indexed(viewed->trace, 0, &(lap_sink){lap_collect_bytes, &image})) abort();
  const uint8_t *bytes = (const uint8_t *)damage.data;
  for (size_t at = 0; at + 3 <= damage.size; at += 3)
    ((uint8_t *)
         image.data)[image.size - 1 - (size_t)(bytes[at] << 8 | bytes[at + 1]) % image.size] ^=
        bytes[at + 2];
  ask_image(&image, lap_text_view(&viewed->notes), requests);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  lap_str rest = {(const char *)data, size};
  const lap_str requests = take_until(&rest, '\0'), content = take_until(&rest, '\0');
  const lap_view_source source = {
      .path = "input", .content = content, .trace.memory_limit_bytes = 1 << 28};
  lap_viewed_trace viewed = {0};
  if (content.size && lap_viewed_trace_open(&viewed, &source, &(lap_error){0})) {
    ask_all(viewed.trace, lap_text_view(&viewed.notes), requests);
    ask_report(&viewed, 1 + size % 4000, requests);
    if (rest.size) ask_damaged(&viewed, rest, requests);
  }
  lap_viewed_trace_close(&viewed);
  return 0;
}
