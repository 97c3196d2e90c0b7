// The fleet example in Spark's local mode.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { askFleetWithDuckDb, HOSTILE, makeFleet, useFiles } from '../commands/support.js';
import { run } from '../web/support/gpulap.js';
import { root } from '../web/support/site.js';

const files = useFiles();

test('Spark finds the same build as DuckDB', { timeout: 600_000 }, async () => {
  const folder = await makeFleet(files);
  const spark = join(root, '.deps/spark');
  const { status, stdout, stderr } = await run(
    join(spark, 'bin/python'),
    [join(root, 'examples/fleet/with_spark.py'), folder],
    {
      cwd: files.path(''),
      env: {
        PATH: `${join(spark, 'bin')}:${process.env.PATH}`,
        JAVA_HOME: join(spark, 'lib/jvm'),
        SPARK_LOCAL_IP: '127.0.0.1',
      },
    },
  );
  expect(status, stderr).toBe(0);
  expect(JSON.parse(stdout)).toMatchObject([{ name: HOSTILE, build: 105 }]);
  expect(JSON.parse(stdout)).toEqual(await askFleetWithDuckDb(folder));
});
