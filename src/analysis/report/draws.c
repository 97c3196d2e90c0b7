// The dearest single draws, as text and as JSON.
#include "analysis/report/report.h"

#include "base/utf8.h"

enum { SHOWN_DRAWS = 5, NAME_COLUMN = 21 };
// Of the GPU's time, for a draw to be shown in the text.
#define LEAST_SHARE 0.02

static double share_of(const lap_dear_draw *draw) {
  return lap_ratio((double)draw->mean_ns, (uint64_t)draw->busy_ns);
}

// A program that takes turns with its buffers has the same draw under several identities.
static bool is_repeat(const lap_dear_draw *a, const lap_dear_draw *b) {
  return a->part == b->part && a->number == b->number && a->vertices == b->vertices &&
         a->label == b->label;
}

static bool ranks_before(const lap_table_draw *a, const lap_table_draw *b) {
  return a->draw.mean_ns != b->draw.mean_ns ? a->draw.mean_ns > b->draw.mean_ns : a < b;
}

// The dearest of those that rank below `last`; or NULL.
static const lap_table_draw *next_draw(const lap_summary *summary, const lap_table_draw *last) {
  const lap_table_draw *next = NULL;
  LAP_EACH (const lap_table_draw, each, summary->table->dearest_draws)
    if (lap_summary_has_segment(summary, each->segment) &&
        (!last || (ranks_before(last, each) && !is_repeat(&each->draw, &last->draw))) &&
        (!next || ranks_before(each, next)))
      next = each;
  return next;
}

static void put_draw(lap_text *out, const lap_frame_table *table, const lap_dear_draw *draw,
                     size_t columns) {
  lap_text_printf(out, "  %8.3f ms %5.1f%%  ", lap_ns_to_ms(draw->mean_ns), 100 * share_of(draw));
  lap_utf8_append_shown(out, lap_frame_table_name(table, draw->part), columns - NAME_COLUMN - 1);
  lap_text_put_char(out, '\n');
  lap_text words = {0};
  lap_text_printf(&words, "draw %u of %u", draw->number, draw->pass_draws);
  if (draw->label)
    lap_text_printf(&words, ", \"%s\"", lap_frame_table_name(table, draw->label).data);
  if (draw->instances) lap_text_printf(&words, ", %u vertices", draw->vertices);
  if (draw->instances > 1) lap_text_printf(&words, " × %u instances", draw->instances);
  if (draw->triangles > 0)
    lap_text_printf(&words, ", %.0f triangle%s", draw->triangles, draw->triangles == 1 ? "" : "s");
  lap_text_repeat(out, " ", NAME_COLUMN + 1);
  lap_utf8_append_shown(out, lap_text_view(&words), columns - NAME_COLUMN - 1);
  lap_text_put_char(out, '\n');
  out->failed |= words.failed;
  lap_text_free(&words);
}

void lap_report_draws(lap_text *out, const lap_summary *summary, const lap_report_style *style) {
  const size_t most = style->most_parts > LAP_DEFAULT_REPORT_PARTS
                          ? style->most_parts
                          : LAP_MIN(style->most_parts, SHOWN_DRAWS);
  size_t count = 0;
  for (const lap_table_draw *each = NULL; count < most && (each = next_draw(summary, each));) {
    if (!(share_of(&each->draw) >= LEAST_SHARE)) continue;
    if (count++ == 0)
      lap_text_printf(out, "%sDearest draws%s, estimated, in the frames that have them\n",
                      LAP_BOLD(style), LAP_PLAIN(style));
    put_draw(out, summary->table, &each->draw, style->columns);
  }
  if (count) lap_text_put_char(out, '\n');
}

void lap_report_draws_json(lap_json_writer *json, const lap_summary *summary) {
  enum { MOST_DRAWS = 100 };
  const lap_frame_table *table = summary->table;
  if (!table->dearest_draws.count) return;
  lap_json_open_array(json, "draws");
  const lap_table_draw *each = NULL;
  for (int left = MOST_DRAWS; left && (each = next_draw(summary, each)); left--) {
    const lap_dear_draw *draw = &each->draw;
    lap_json_open_object(json, NULL);
    lap_json_put_str(json, "name", lap_frame_table_name(table, draw->part));
    lap_json_put_str(json, "label", lap_frame_table_name(table, draw->label));
    lap_json_put_ms(json, "ms", draw->mean_ns);
    lap_json_put_double(json, "percent", 100 * share_of(draw), 3);
    lap_json_put_int(json, "number", draw->number);
    lap_json_put_int(json, "pass_draws", draw->pass_draws);
    lap_json_put_int(json, "vertices", draw->instances ? draw->vertices : LAP_UNKNOWN_NS);
    lap_json_put_int(json, "instances", draw->instances ? draw->instances : LAP_UNKNOWN_NS);
    lap_json_put_double(json, "triangles", draw->triangles, 0);
    lap_json_close_object(json);
  }
  lap_json_close_array(json);
}
