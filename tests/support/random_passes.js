// Seeded random render passes that mix all the state which a divided pass must carry over, as a
// script of WebGPU calls. A call is [target, method, arguments, name of the result], and "$name" in
// the arguments is an earlier result. Pages and Python programs play the same script.

const SIZE = 32;
const QUERIES = 16;
const PIXEL_BYTES = 256 * SIZE;
const [COPY_SRC, COPY_DST, INDEX, VERTEX, UNIFORM, STORAGE, INDIRECT, RESOLVE] = [
  4, 8, 16, 32, 64, 128, 256, 512,
];
const DEPTH = 'depth24plus-stencil8';

/** Each makes a pass invalid, mostly by two calls that are many draws apart. */
export const FAULTS = {
  writtenAndDrawn: {
    early: ['setBindGroup', [2, '$writing']],
    late: ['setVertexBuffer', [3, '$shared']],
  },
  drawnAndWritten: {
    early: ['setVertexBuffer', [3, '$shared']],
    late: ['setBindGroup', [2, '$writing']],
  },
  samplesItsResolveTarget: { early: ['setBindGroup', [2, '$sampling']] },
  queryTwice: { early: 'query', late: 'query' },
  openQuery: { late: ['beginOcclusionQuery', [QUERIES - 1]] },
  openGroup: { early: ['pushDebugGroup', ['open']] },
  extraPop: { early: ['popDebugGroup', []] },
  stateAfterBundle: { late: 'unbound' },
  badScissor: { early: ['setScissorRect', [0, 0, SIZE + 1, 1]] },
  wrongResolveTarget: { resolveTarget: '$wrongView' },
};

function randomOf(seed) {
  let state = seed * 7919 + 1;
  const next = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;
  const below = (count) => Math.floor(next() * count);
  return { next, below, pick: (items) => items[below(items.length)] };
}

const shader = (immediates) => `
  struct Push { scale: vec4f }
  var<${immediates}> push: Push;
  @group(0) @binding(0) var<uniform> tint: vec4f;
  @group(1) @binding(0) var<storage> extra: array<vec4f, 4>;
  struct Varying { @builtin(position) position: vec4f, @location(0) colour: vec4f }
  @vertex fn corner(@location(0) place: vec4f, @location(1) shift: vec4f) -> Varying {
    return Varying(vec4f((place.xy - 0.5) * 3 + shift.xy * 0.2, place.z, 1), place.wzyx);
  }
  @fragment fn shade(given: Varying) -> @location(0) vec4f {
    return fract(given.colour * tint + extra[1] * push.scale);
  }`;

function setUp(immediates) {
  const random = randomOf(0);
  const floats = (count) => ({ Float32Array: Array.from({ length: count }, random.next) });
  const calls = [];
  const make = (name, method, descriptor) => calls.push(['device', method, [descriptor], name]);
  function buffer(name, usage, data) {
    make(name, 'createBuffer', {
      label: name,
      size: Object.values(data)[0].length * 4,
      usage: usage | COPY_DST,
    });
    calls.push(['queue', 'writeBuffer', [`$${name}`, 0, data]]);
  }
  function target(name, format, sampleCount, usage, size = SIZE) {
    make(name, 'createTexture', { label: name, size: [size, size, 1], format, sampleCount, usage });
    calls.push([name, 'createView', [], `${name}View`]);
  }
  function group(name, layout, resource) {
    make(`${name}Layout`, 'createBindGroupLayout', {
      entries: [{ binding: 0, visibility: 2, ...layout }],
    });
    make(name, 'createBindGroup', {
      label: name,
      layout: `$${name}Layout`,
      entries: [{ binding: 0, resource }],
    });
  }

  for (const name of ['cornersA', 'cornersB', 'shifts']) buffer(name, VERTEX, floats(4 * 64));
  buffer('shared', VERTEX | STORAGE, floats(4 * 64));
  buffer('tints', UNIFORM, floats(64 * 4));
  for (const name of ['extraA', 'extraB']) buffer(`${name}Data`, STORAGE, floats(16));
  buffer('indices', INDEX, { Uint32Array: Array.from({ length: 64 }, () => random.below(24)) });
  buffer('arguments', INDIRECT | STORAGE, { Uint32Array: [6, 2, 3, 0, 0, 0, 0, 0] });
  make('answers', 'createBuffer', { size: 8 * QUERIES, usage: RESOLVE | COPY_SRC });
  make('queries', 'createQuerySet', { type: 'occlusion', count: QUERIES });
  target('colour1', 'rgba8unorm', 1, 0x10 | 4 | 1);
  target('colour4', 'rgba8unorm', 4, 0x10);
  target('wrong', 'rgba8unorm', 1, 0x10, SIZE / 2);
  group(
    'tint',
    { buffer: { type: 'uniform', hasDynamicOffset: true } },
    { buffer: '$tints', offset: 0, size: 16 },
  );
  for (const name of ['extraA', 'extraB'])
    group(
      name,
      { buffer: { type: 'read-only-storage' } },
      { buffer: `$${name}Data`, offset: 0, size: 64 },
    );
  group('writing', { buffer: { type: 'storage' } }, { buffer: '$shared', offset: 0, size: 64 });
  group('sampling', { texture: { sampleType: 'float' } }, '$colour1View');
  make('layout', 'createPipelineLayout', {
    bindGroupLayouts: ['$tintLayout', '$extraALayout'],
    immediateSize: 16,
  });
  make('module', 'createShaderModule', { code: shader(immediates) });

  const blend = (srcFactor, dstFactor) => ({
    color: { srcFactor, dstFactor, operation: 'add' },
    alpha: { srcFactor, dstFactor, operation: 'add' },
  });
  const face = (compare, passOp) => ({ compare, passOp, failOp: 'keep', depthFailOp: 'keep' });
  const kinds = {
    solid: [blend('one', 'zero'), true, face('always', 'replace')],
    glass: [blend('constant', 'one-minus-constant'), false, face('always', 'increment-wrap')],
    decal: [blend('src-alpha', 'one-minus-src-alpha'), false, face('less-equal', 'keep')],
  };
  const stream = (shaderLocation, stepMode) => ({
    arrayStride: 16,
    stepMode,
    attributes: [{ shaderLocation, offset: 0, format: 'float32x4' }],
  });
  for (const count of [1, 4]) {
    target(`depth${count}`, DEPTH, count, 0x10);
    for (const [label, [blending, depthWriteEnabled, stencil]] of Object.entries(kinds))
      make(label + count, 'createRenderPipeline', {
        label,
        layout: '$layout',
        vertex: {
          module: '$module',
          entryPoint: 'corner',
          buffers: [stream(0, 'vertex'), stream(1, 'instance')],
        },
        fragment: {
          module: '$module',
          entryPoint: 'shade',
          targets: [{ format: 'rgba8unorm', blend: blending }],
        },
        depthStencil: {
          format: DEPTH,
          depthWriteEnabled,
          depthCompare: 'less',
          stencilFront: stencil,
          stencilBack: stencil,
        },
        multisample: { count },
      });
    make('bundler', 'createRenderBundleEncoder', {
      colorFormats: ['rgba8unorm'],
      depthStencilFormat: DEPTH,
      sampleCount: count,
    });
    for (const [method, args] of [...bindAll(random, count), ['draw', [6]]])
      calls.push(['bundler', method, args]);
    calls.push(['bundler', 'finish', [{ label: 'props' }], `bundle${count}`]);
  }
  return calls;
}

const immediatesOf = (random, first, count) => [
  'setImmediates',
  [4 * first, { Float32Array: Array.from({ length: count }, random.next) }],
];

/** A bundle clears all of these. Immediates come last, since a new pipeline may clear them too. */
const bindAll = (random, samples) => [
  ['setBindGroup', [0, '$tint', [256 * random.below(4)]]],
  ['setBindGroup', [1, random.pick(['$extraA', '$extraB'])]],
  ['setVertexBuffer', [0, random.pick(['$cornersA', '$cornersB']), 16 * random.below(16)]],
  ['setVertexBuffer', [1, '$shifts', 16 * random.below(16)]],
  ['setIndexBuffer', ['$indices', random.pick(['uint16', 'uint32']), 4 * random.below(16)]],
  ['setPipeline', [`$${random.pick(['solid', 'glass', 'decal'])}${samples}`]],
  immediatesOf(random, 0, 4),
];

function passCalls(random, samples, queries, fault = {}) {
  const calls = [['setBlendConstant', [[0.5, 0.5, 0.5, 0.5]]], ...bindAll(random, samples)];
  const box = () => [random.below(8), random.below(8), 16 + random.below(8), 16 + random.below(8)];
  const draw = () =>
    random.pick([
      ['draw', [3 + 3 * random.below(3), 1 + random.below(2), random.below(20)]],
      ['drawIndexed', [3 + 3 * random.below(3), 1, random.below(20)]],
      ['drawIndirect', ['$arguments', 0]],
      ['drawIndexedIndirect', ['$arguments', 0]],
    ]);
  const query = (index) => [
    ['beginOcclusionQuery', [index]],
    draw(),
    draw(),
    ['endOcclusionQuery', []],
  ];
  const changes = [
    () => [bindAll(random, samples)[random.below(5)]],
    () => bindAll(random, samples).slice(-2),
    () => bindAll(random, samples).slice(-2),
    () => [immediatesOf(random, random.below(3), 2)],
    () => [['setViewport', [...box(), random.next() / 4, 1]]],
    () => [['setScissorRect', box()]],
    () => [['setBlendConstant', [[random.next(), random.next(), random.next(), random.next()]]]],
    () => [['setStencilReference', [random.below(4)]]],
    () => [
      ['pushDebugGroup', ['props']],
      draw(),
      ...bindAll(random, samples).slice(-2),
      draw(),
      ['popDebugGroup', []],
    ],
    () => [['insertDebugMarker', ['here']]],
    () => [
      ['executeBundles', [Array(1 + random.below(2)).fill(`$bundle${samples}`)]],
      ...bindAll(random, samples),
    ],
    () => (queries.count < QUERIES - 1 ? query(queries.count++) : []),
  ];
  const planted = (what) =>
    what === 'query'
      ? query(QUERIES - 1)
      : what === 'unbound'
        ? [['executeBundles', [[`$bundle${samples}`]]], draw()]
        : what
          ? [what]
          : [];
  calls.push(...planted(fault.early));
  for (let step = 0; step < 10; step++)
    calls.push(...random.pick(changes)(), ...random.pick(changes)(), draw());
  return [...calls, ...planted(fault.late), ['end', []]];
}

/** Two passes. The second shows what the first has left in its attachments. */
function caseCalls(name, random, fault) {
  const samples = fault ? 4 : random.pick([1, 4]);
  const queries = { count: 0 };
  const calls = [];
  for (const isFirst of [true, false]) {
    const [loadOp, store] = [
      isFirst ? 'clear' : 'load',
      () => random.pick(['store', 'store', 'discard']),
    ];
    const colour = {
      view: `$colour${samples}View`,
      loadOp,
      storeOp: samples > 1 ? store() : 'store',
      clearValue: [random.next(), 0, 1, 1],
    };
    if (samples > 1) colour.resolveTarget = fault?.resolveTarget ?? '$colour1View';
    const depthStencilAttachment = {
      view: `$depth${samples}View`,
      depthLoadOp: loadOp,
      depthClearValue: 0.9,
      depthStoreOp: store(),
      stencilLoadOp: loadOp,
      stencilClearValue: random.below(3),
      stencilStoreOp: store(),
    };
    const label = isFirst ? name : `after ${name}`;
    calls.push([
      'encoder',
      'beginRenderPass',
      [
        {
          label,
          colorAttachments: [colour],
          depthStencilAttachment,
          occlusionQuerySet: '$queries',
        },
      ],
      'pass',
    ]);
    for (const [method, args] of passCalls(random, samples, queries, isFirst ? fault : undefined))
      calls.push(['pass', method, args]);
    const offset = isFirst ? 0 : PIXEL_BYTES;
    calls.push([
      'encoder',
      'copyTextureToBuffer',
      [{ texture: '$colour1' }, { buffer: '$results', offset, bytesPerRow: 256 }, [SIZE, SIZE, 1]],
    ]);
  }
  if (queries.count)
    calls.push(
      ['encoder', 'resolveQuerySet', ['$queries', 0, queries.count, '$answers', 0]],
      [
        'encoder',
        'copyBufferToBuffer',
        ['$answers', 0, '$results', 2 * PIXEL_BYTES, 8 * queries.count],
      ],
    );
  return calls;
}

/**
 * A player gives each case a new `encoder`, and a zeroed buffer `results` of `resultBytes`.
 * `immediates` is the address space that the runtime has for them.
 */
export function randomPasses(soundCount, immediates) {
  const cases = {};
  for (let seed = 1; seed <= soundCount; seed++) {
    const name = `seed ${String.fromCharCode(96 + seed)}`;
    cases[name] = caseCalls(name, randomOf(seed));
  }
  for (const [name, fault] of Object.entries(FAULTS))
    cases[name] = caseCalls(name, randomOf(name.length), fault);
  return { setup: setUp(immediates), cases, resultBytes: 2 * PIXEL_BYTES + 8 * QUERIES };
}
