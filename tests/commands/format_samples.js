// Small files of each format, written from the formats' definitions.
import { deflateSync } from 'node:zlib';

/** @type {(value: number) => number[]} */
const varint = (value) =>
  value < 128 ? [value] : [(value % 128) + 128, ...varint(Math.floor(value / 128))];

/**
 * A protobuf message from pairs of a field's number and its value.
 * @param {...(number | string | Buffer)} pairs
 */
export function message(...pairs) {
  return Buffer.concat(
    pairs.flatMap((value, i) => {
      if (i % 2 === 0) return [];
      const tag = Number(pairs[i - 1]) * 8;
      if (typeof value === 'number') return [Buffer.from([...varint(tag), ...varint(value)])];
      return [
        Buffer.from([...varint(tag + 2), ...varint(Buffer.byteLength(value))]),
        Buffer.from(value),
      ];
    }),
  );
}
const m = message;
/** @type {(...fields: (number | string | Buffer)[]) => Buffer} */
const packet = (...fields) => m(1, m(10, 1, ...fields));

// Clock 64 counts microseconds from one packet to the next, and starts at 1 ms of the boot clock.
export const perfetto = Buffer.concat([
  packet(
    13,
    1,
    59,
    m(58, 64, 11, m(11, 2)),
    6,
    m(1, m(1, 6, 2, 1e6), 1, m(1, 64, 2, 5, 3, 1, 4, 1000)),
  ),
  packet(
    12,
    m(
      1,
      m(1, 1, 2, 'draw'),
      2,
      m(1, 1, 2, 'outer'),
      24,
      m(1, 1, 2, 'queue'),
      24,
      m(1, 2, 2, 'binning'),
    ),
  ),
  packet(60, m(1, 3, 5, 2, 2, 'bytes', 8, m(4, 10, 5, 1))),
  packet(8, 0, 13, 2, 11, m(9, 1, 3, 1, 10, 1, 36, 9, 4, m(10, 'at', 11, m(10, 'x', 4, 7)))),
  m(
    1,
    m(
      50,
      deflateSync(
        Buffer.concat([packet(8, 10, 11, m(9, 1, 23, 'inner', 42, 9)), packet(8, 20, 11, m(9, 2))]),
      ),
    ),
  ),
  packet(8, 70, 11, m(9, 2, 31, 3, 12, 4)),
  packet(8, 1, 11, m(9, 4, 11, 3, 30, 1)),
  packet(8, 1_050_000, 58, 6, 11, m(9, 1, 23, 'late')),
  packet(8, 1_055_000, 58, 6, 11, m(9, 2)),
  packet(8, 9, 11, m(23, 'old', 6, m(2, 88, 3, 3))),
  packet(8, 0, 11, m(9, 1, 11, 4, 23, 'load')),
  packet(8, 8, 11, m(9, 2, 11, 4)),
  packet(8, 1_000_000, 58, 6, 53, m(1, 1, 2, 400, 13, 1, 14, 2)),
  packet(60, m(1, 2, 4, m(1, 7, 2, 8, 5, 'main'))),
  packet(1, m(1, 0)),
  packet(42, 1, 13, 2, 8, 1, 11, m(9, 3, 10, 1)),
]);

// Location 1 is `leaf` inlined into `middle`.
export const pprof = m(
  ...[1, m(1, 1, 2, 2), 1, m(1, 3, 2, 4)],
  ...[2, m(1, Buffer.from([1, 2]), 2, 3, 2, 30, 3, m(1, 8, 2, 9)), 2, m(1, 2, 2, 1, 2, 10)],
  ...[4, m(1, 1, 4, m(1, 1), 4, m(1, 2)), 4, m(1, 2, 4, m(1, 3))],
  ...[1, 2, 3].flatMap((id) => [5, m(1, id, 2, id + 4)]),
  ...',samples,count,cpu,milliseconds,leaf,middle,main,job,sort'
    .split(',')
    .flatMap((text) => [6, text]),
);

export const firefox = JSON.stringify({
  libs: [],
  meta: { interval: 2, categories: [{ name: 'JS' }] },
  shared: {
    stringArray: ['main', 'leaf', 'Paint'],
    stackTable: { prefixOffset: [0, 1], frame: [0, 1] },
    frameTable: { func: [0, 1], category: [0, null] },
    funcTable: { name: [0, 1] },
  },
  threads: [
    {
      name: 'Main',
      pid: '1',
      tid: 2,
      samples: { stack: [0, 1, null], timeDeltas: [5, 20, 2], weight: [1, 3, 1] },
      markers: {
        name: [2, 2, 2],
        phase: [1, 2, 3],
        startTime: [1, 5, null],
        endTime: [2, null, 9],
      },
    },
  ],
});

export const gecko = JSON.stringify({
  libs: [],
  meta: { interval: 1 },
  threads: [
    {
      stringTable: ['run (https://a.test/a.js:3:4)', 'poll (in libc.so)'],
      frameTable: { schema: { location: 0 }, data: [[0], [1]] },
      stackTable: {
        schema: { frame: 1, prefix: 0 },
        data: [
          [null, 0],
          [0, 1],
        ],
      },
      samples: {
        schema: { stack: 0, time: 1 },
        data: [
          [1, 0],
          [1, 1],
          [0, 7],
        ],
      },
    },
  ],
});

export const speedscope = JSON.stringify({
  profiles: [
    { type: 'sampled', unit: 'bytes', samples: [[0, 1], [0]], weights: [5, 2] },
    {
      type: 'evented',
      unit: 'bytes',
      events: [
        { type: 'O', frame: 1, at: 0 },
        { type: 'C', frame: 1, at: 4 },
      ],
    },
  ],
  shared: { frames: [{ name: 'a' }, { name: 'b' }] },
});

export const folded = '[unknown];main;a b 3\r\n<module>;main 2\r\n';

export const perfScript = `# captured on: today
Web Content 7/8 [001] 10.000100:     250000 cpu-clock:u: 
\t    12ab std::f(int)+0x1c (/lib/a.so (deleted))
\t    34cd main (/bin/a)

              sh     9    10.5:     250000 cpu-clock:u:      7f1b poll+0xa (/lib/libc.so)
sh 9 10.6: 1 page-faults:
\t    34cd main (/bin/a)
`;
