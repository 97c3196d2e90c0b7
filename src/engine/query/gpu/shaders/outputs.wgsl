// Copies settled records to the caller's series. The table has three words for each series: its
// word in a record, its first word in the output, and its format.

@compute @workgroup_size(THREADS)
fn write_series(@builtin(global_invocation_id) id: vec3u) {
  if (id.x >= given.count) { return; }
  let series = given.table + id.y * 3u;
  let value = load_wide(record_of(id.x) + tables[series]);
  let first = tables[series + 1u];
  let format = tables[series + 2u];
  if (format == FORMAT_UINT64) {
    write_wide(first + id.x * 2u, value);
  } else if (format == FORMAT_FLOAT32) {
    written[first + id.x] = float_bits(value);
  } else {
    written[first + id.x] = select(NONE, value.x, value.y == 0u);
    if (value.y != 0u) { atomicOr(&totals[FLAGS], STATUS_CLIPPED); }
  }
}

fn write_wide(at: u32, value: Wide) {
  written[at] = value.x;
  written[at + 1u] = value.y;
}

// As lap_query_status.
@compute @workgroup_size(1)
fn write_status() {
  let first = tables[given.table + 1u];
  let rows = load_wide(RESULT_ROWS);
  let bad = load_wide(BAD_ROWS);
  let ignored = minus(minus(load_wide(SELECTED_ROWS), bad), rows);
  let flags = atomicLoad(&totals[FLAGS]) | select(STATUS_IGNORED_KEYS, 0u, is_zero(ignored)) | select(STATUS_BAD_ROWS, 0u, is_zero(bad));
  write_wide(first, wide(flags));
  write_wide(first + 2u, rows);
  write_wide(first + 4u, ignored);
  write_wide(first + 6u, bad);
}
