#include "cli/table.h"

#include "base/units.h"
#include "base/utf8.h"
#include "cli/terminal.h"

enum { MOST_COLUMNS = 16, GAP = 2, BAR_COLUMNS = 12, LEAST_LABEL_COLUMNS = 20 };

void lap_put_count(lap_text *out, uint64_t count) {
  if (count >= 1000) lap_put_count(out, count / 1000);
  lap_text_printf(out, count >= 1000 ? ",%03u" : "%u", (unsigned)(count % 1000));
}

void lap_put_time(lap_text *out, int64_t time_ns, int digits) {
  static const char *const UNITS[] = {"ns", "µs", "ms", "s "};
  if (time_ns == LAP_UNKNOWN_NS) {
    lap_text_put(out, "overflow");
    return;
  }
  double size = (double)(time_ns < 0 ? -time_ns : time_ns);
  int unit = 0;
  for (; unit < 3 && size >= 999.5; unit++) size /= 1000;
  const int decimals = digits - 1 - (size >= 9.995) - (size >= 99.95);
  lap_text_printf(out, "%s%.*f %s", time_ns < 0 ? "-" : "", LAP_MIN(decimals, unit * 3), size,
                  UNITS[unit]);
}

size_t lap_put_bar(lap_text *out, double fraction, size_t columns) {
  static const char *const EIGHTHS[] = {"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"};
  if (!(fraction > 0)) return 0;
  const size_t eighths = LAP_MAX((size_t)(LAP_MIN(fraction, 1) * (double)columns * 8), 1);
  lap_text_repeat(out, "█", eighths / 8);
  lap_text_put(out, EIGHTHS[eighths % 8]);
  return (eighths + 7) / 8;
}

void lap_table_text(lap_table *table, lap_str text) {
  lap_text_append(&table->text, text);
  table->text.failed |= !LAP_APPEND(table->cell_ends, table->text.size);
}

void lap_table_count(lap_table *table, uint64_t count) {
  lap_put_count(&table->text, count);
  lap_table_text(table, LAP_STR(""));
}

void lap_table_time(lap_table *table, int64_t time_ns) {
  lap_put_time(&table->text, time_ns, 3);
  lap_table_text(table, LAP_STR(""));
}

void lap_table_end_row(lap_table *table, double bar) {
  table->text.failed |= !LAP_APPEND(table->bars, bar);
}

static lap_str cell(const lap_table *table, size_t index) {
  const size_t start = index ? table->cell_ends.items[index - 1] : 0;
  return (lap_str){lap_text_c_string(&table->text) + start, table->cell_ends.items[index] - start};
}

static void draw(const lap_table *table, lap_text *out) {
  const size_t column_count = table->cell_ends.count / table->bars.count;
  const bool has_colour = lap_output_has_colour();
  size_t widths[MOST_COLUMNS] = {0}, used = GAP + BAR_COLUMNS;
  double longest_bar = 0;
  for (size_t i = 0; i < table->cell_ends.count; i++)
    widths[i % column_count] = LAP_MAX(widths[i % column_count], lap_utf8_columns(cell(table, i)));
  LAP_EACH (const double, bar, table->bars) longest_bar = LAP_MAX(longest_bar, *bar);
  for (size_t column = 1; column < column_count; column++) used += GAP + widths[column];
  widths[0] = LAP_MIN(widths[0], LAP_MAX(lap_output_columns(), used + LEAST_LABEL_COLUMNS) - used);
  for (size_t row = 0; row < table->bars.count; row++) {
    if (has_colour && !row) lap_text_put(out, "\x1B[1m");
    lap_text_repeat(out, " ",
                    widths[0] -
                        lap_utf8_append_shown(out, cell(table, row * column_count), widths[0]));
    for (size_t column = 1; column < column_count; column++) {
      const lap_str text = cell(table, row * column_count + column);
      lap_text_repeat(out, " ", GAP + widths[column] - lap_utf8_columns(text));
      lap_text_append(out, text);
    }
    if (table->bars.items[row] > 0) {
      lap_text_put(out, has_colour ? "  \x1B[36m" : "  ");
      lap_put_bar(out, table->bars.items[row] / longest_bar, BAR_COLUMNS);
    }
    lap_text_put(out, has_colour ? "\x1B[0m\n" : "\n");
  }
}

void lap_table_finish(lap_table *table, lap_text *out) {
  out->failed |= table->text.failed;
  if (!out->failed && table->bars.count) draw(table, out);
  lap_text_free(&table->text);
  LAP_RELEASE(table->cell_ends);
  LAP_RELEASE(table->bars);
}
