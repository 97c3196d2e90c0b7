#include "viewer/answers/queries.h"

static lap_query_status run_on_cpu(const lap_query *query, const lap_workers *workers) {
  const lap_bucket_range range = {query->from_ns, query->to_ns, query->count};
  if (query->operation == LAP_GROUPS)
    return lap_query_groups(query->selection, query->keys, query->groups, query->count, workers);
  if (query->operation == LAP_HISTOGRAM)
    return lap_query_histogram(query->selection, query->edges_ns, query->counts, query->count,
                               workers);
  return lap_query_buckets(query->selection, &range, query->counts, query->durations_ns, workers);
}

lap_view_outcome lap_run_asked_query(lap_asking *ask, const lap_time_scope *scope,
                                     lap_query query) {
  const lap_view_options *options = &ask->view->options;
  const lap_view_backend *where = &options->backend;
  query.generation = ask->view->masks_hash; // a brush's masks are uploaded once
  // Derived rows and the values of an argument are made for one request, so they are not worth an
  // upload.
  bool has_arguments = query.keys && query.keys->field == LAP_FIELD_ARGUMENTS;
  for (uint32_t i = 0; i < query.selection->filter_count; i++)
    has_arguments |= query.selection->filters[i].keys.field == LAP_FIELD_ARGUMENTS;
  static const lap_view_backend CPU;
  if (has_arguments || scope->derived.chunks) where = &CPU;
  if (where->backend)
    where->run(where->backend, &query, 1, options->workers);
  else
    query.status = run_on_cpu(&query, options->workers);
  if (query.status.flags & LAP_STATUS_FAILED) {
    const char *problem = where->backend ? where->problem(where->backend) : NULL;
    ask->error = problem                                         ? problem
                 : query.status.flags & LAP_STATUS_OUT_OF_MEMORY ? LAP_VIEW_NO_MEMORY
                                                                 : "The query failed.";
  }
  return (lap_view_outcome){where->backend ? where->name(where->backend) : "cpu",
                            query.status.bad_rows + query.status.ignored_rows};
}

void lap_put_outcome(lap_asking *ask, lap_view_outcome outcome) {
  const lap_view_backend *where = &ask->view->options.backend;
  lap_json_put_string(&ask->json, "backend", outcome.backend);
  lap_json_put_int(&ask->json, "left_out", (int64_t)outcome.bad_rows);
  if (where->backend && where->problem(where->backend))
    lap_json_put_string(&ask->json, "gpu_problem", where->problem(where->backend));
}
