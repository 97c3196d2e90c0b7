// Reads the spans that a tree needs, a batch at a time. With a filter those are the chosen spans,
// all that they call, and their callers. The others are passed over, so they take none of the
// tree's room for paths.
#ifndef LAP_VIEWER_ANSWERS_TREE_ROWS_H
#define LAP_VIEWER_ANSWERS_TREE_ROWS_H

#include "viewer/answers/tree_building.h"

enum { LAP_TREE_BATCH_ROWS = 1024 };

typedef struct {
  uint32_t chunk, row;
} lap_row_place;

// What the tree's source asks for. Readers on several threads share it.
typedef struct {
  const lap_tree_building *building;
  bool *is_site_chosen;
  bool has_filter[LAP_FIELD_COUNT];
  bool chooses_some; // and not all of the spans that are in the range and on the lanes
} lap_tree_choice;

// Returns false if memory runs out. Free it whatever the result.
bool lap_tree_choice_init(lap_tree_choice *choice, const lap_tree_building *building);
void lap_tree_choice_free(lap_tree_choice *choice);

typedef struct {
  uint32_t count;
  // Lanes and arguments are not set. A row with a negative self time or an unknown site is to be
  // skipped.
  int64_t fields[LAP_FIELD_COUNT][LAP_TREE_BATCH_ROWS];
  bool is_only_caller[LAP_TREE_BATCH_ROWS]; // it has a place in paths, but its time is not taken
} lap_tree_batch;

// To start, zero it and set the first three. The rows must be of one track, and no span may be open
// at `next`. Release `waiting` at the end.
typedef struct {
  const lap_tree_choice *choice;
  lap_row_place next, end;
  LAP_ARRAY(lap_row_place) waiting; // the latest chosen span, then its callers from the inside out
  struct {
    int64_t end_ns, id;
    bool is_open;
  } chosen;
  bool failed; // memory ran out
} lap_tree_rows;

// Returns false when no rows are left.
bool lap_tree_rows_read(lap_tree_rows *rows, lap_tree_batch *batch);

#endif
