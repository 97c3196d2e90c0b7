// Finds what each draw of a page's largest pass costs, with nothing of gpulap's: it leaves the draws
// out one by one, and times whole frames with hand-written queries. It posts to /tell the share of
// the frame that each saves, as a median over rounds.
{
  const [WARM_UP, ROUNDS, SET_SIZE] = [90, 7, 4096];
  /** @type {GPUDevice} */
  let device;
  /** @type {GPUQuerySet[]} */
  const sets = [];
  /** @type {number[]} */
  const framesOfPasses = [];
  let frame = -WARM_UP;
  let [passInFrame, largestPass, drawCount] = [0, 0, 0];
  /** @type {WeakMap<object, {number: number, draws: number}>} An engine may have several open. */
  const passes = new WeakMap();

  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (
    /** @type {GPUDeviceDescriptor=} */ descriptor,
  ) {
    const requiredFeatures = new Set(descriptor?.requiredFeatures).add('timestamp-query');
    return (device = await requestDevice.call(this, { ...descriptor, requiredFeatures }));
  };

  const nextTimestamps = () => {
    if (frame < 0) return undefined;
    const index = (2 * (framesOfPasses.push(frame) - 1)) % SET_SIZE;
    if (!index) sets.push(device.createQuerySet({ type: 'timestamp', count: SET_SIZE }));
    const querySet = /** @type {GPUQuerySet} */ (sets.at(-1));
    return { querySet, beginningOfPassWriteIndex: index, endOfPassWriteIndex: index + 1 };
  };
  const { beginRenderPass } = GPUCommandEncoder.prototype;
  GPUCommandEncoder.prototype.beginRenderPass = function (
    /** @type {GPURenderPassDescriptor} */ descriptor,
  ) {
    const pass = beginRenderPass.call(this, { ...descriptor, timestampWrites: nextTimestamps() });
    passes.set(pass, { number: ++passInFrame, draws: 0 });
    return pass;
  };

  // Even frames are whole, and each odd one lacks the next draw.
  const leftOutIn = (/** @type {number} */ index) =>
    index % 2 ? ((index >> 1) % drawCount) + 1 : 0;
  for (const key of /** @type {const} */ (['draw', 'drawIndexed'])) {
    const draw = GPURenderPassEncoder.prototype[key];
    GPURenderPassEncoder.prototype[key] = function (/** @type {unknown[]} */ ...args) {
      const pass = passes.get(this) ?? { number: 0, draws: 0 };
      if (++pass.draws > drawCount && frame < 0 && frame > -10)
        [largestPass, drawCount] = [pass.number, pass.draws];
      if (frame < 0 || pass.number !== largestPass || pass.draws !== leftOutIn(frame))
        Reflect.apply(draw, this, args);
      return undefined;
    };
  }

  const frameTimesNs = async () => {
    const size = sets.length * SET_SIZE * 8;
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const resolved = device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
    const readable = device.createBuffer({ size, usage: COPY_DST | MAP_READ });
    const encoder = device.createCommandEncoder();
    for (const [i, set] of sets.entries())
      encoder.resolveQuerySet(set, 0, SET_SIZE, resolved, i * SET_SIZE * 8);
    encoder.copyBufferToBuffer(resolved, 0, readable, 0, size);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const stamps = new BigInt64Array(readable.getMappedRange());
    /** @type {number[]} */
    const times = [];
    for (const [i, index] of framesOfPasses.entries())
      times[index] =
        (times[index] ?? 0) + Number((stamps[2 * i + 1] ?? 0n) - (stamps[2 * i] ?? 0n));
    return times;
  };

  const postShares = async () => {
    const times = await frameTimesNs();
    const shares = Array.from({ length: drawCount }, (_, draw) => {
      const saved = Array.from({ length: ROUNDS }, (_, round) => {
        const whole = 2 * (round * drawCount + draw);
        return 1 - (times[whole + 1] ?? NaN) / (times[whole] ?? NaN);
      });
      return saved.sort((a, b) => a - b)[ROUNDS >> 1];
    });
    await fetch('/tell', { method: 'POST', body: JSON.stringify(shares) });
  };

  requestAnimationFrame(function count() {
    if (passInFrame && ++frame > Math.max(1, 2 * ROUNDS * drawCount)) void postShares();
    else requestAnimationFrame(count);
    passInFrame = 0;
  });
}
