-- Finds the build from which each GPU pass has been slower. It reads a view `runs` over Parquet
-- files that have a numeric tag `build`, and runs unchanged in DuckDB and in Spark.
WITH timed_frames AS (
  SELECT run, CAST(tags['build'] AS BIGINT) AS build, count(*) AS frame_count
  FROM runs
  WHERE kind = 'frame' AND measured AND gpu_busy_ns IS NOT NULL
  GROUP BY 1, 2
),
pass_times AS (
  SELECT run, CAST(tags['build'] AS BIGINT) AS build, name, sum(duration_ns) AS sum_ns
  FROM runs
  WHERE kind = 'part' AND side = 'gpu' AND measured
  GROUP BY 1, 2, 3
),
pass_means AS (
  SELECT run, build, name, sum_ns / frame_count / 1e6 AS ms
  FROM pass_times JOIN timed_frames USING (run, build)
  WHERE sum_ns > 0
),
-- Machines differ in speed. What all passes of a run share is taken for its machine's.
against_usual AS (
  SELECT *, ln(ms) - avg(ln(ms)) OVER (PARTITION BY name) AS excess FROM pass_means
),
machines AS (
  SELECT run, build, median(excess) AS slowness FROM against_usual GROUP BY run, build
),
builds AS (
  SELECT name, build, median(ln(ms) - slowness) AS level
  FROM against_usual JOIN machines USING (run, build)
  GROUP BY name, build
),
-- Each build divides a pass's history in two. The step is where the halves differ most surely.
steps AS (
  SELECT
    name,
    build,
    avg(level) OVER earlier AS level_before,
    avg(level) OVER later AS level_after,
    count(*) OVER earlier * count(*) OVER later AS balance
  FROM builds
  WINDOW
    earlier AS (PARTITION BY name ORDER BY build ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING),
    later AS (PARTITION BY name ORDER BY build ROWS BETWEEN CURRENT ROW AND UNBOUNDED FOLLOWING)
),
ranked AS (
  SELECT
    *,
    row_number() OVER (
      PARTITION BY name ORDER BY (level_after - level_before) * sqrt(balance) DESC, build
    ) AS place
  FROM steps
  WHERE balance > 0
)
SELECT
  name,
  build,
  round(exp(level_before), 3) AS before_ms,
  round(exp(level_after), 3) AS after_ms
FROM ranked
WHERE place = 1 AND level_after - level_before > ln(1.1)
ORDER BY exp(level_after) - exp(level_before) DESC
