// Times every pass of a page as a programmer would by hand, with nothing of gpulap's: one pair of
// timestamps a pass, all read at the end. It posts the times of each frame's passes to /times.
{
  const [WARM_UP, FRAME_COUNT, SET_SIZE] = [60, 200, 4096];
  /** @type {GPUDevice} */
  let device;
  /** @type {GPUQuerySet[]} */
  const sets = [];
  /** @type {number[]} */
  const framesOfPasses = [];
  let frame = -WARM_UP;

  const { requestDevice } = GPUAdapter.prototype;
  GPUAdapter.prototype.requestDevice = async function (
    /** @type {GPUDeviceDescriptor=} */ descriptor,
  ) {
    const requiredFeatures = new Set(descriptor?.requiredFeatures).add('timestamp-query');
    return (device = await requestDevice.call(this, { ...descriptor, requiredFeatures }));
  };

  /** @returns {{timestampWrites?: GPUComputePassTimestampWrites}} */
  const nextTimestamps = () => {
    if (frame < 0 || frame >= FRAME_COUNT) return {};
    const index = (2 * (framesOfPasses.push(frame) - 1)) % SET_SIZE;
    if (!index) sets.push(device.createQuerySet({ type: 'timestamp', count: SET_SIZE }));
    const querySet = /** @type {GPUQuerySet} */ (sets.at(-1));
    return {
      timestampWrites: {
        querySet,
        beginningOfPassWriteIndex: index,
        endOfPassWriteIndex: index + 1,
      },
    };
  };
  const { beginRenderPass, beginComputePass } = GPUCommandEncoder.prototype;
  GPUCommandEncoder.prototype.beginRenderPass = function (
    /** @type {GPURenderPassDescriptor} */ descriptor,
  ) {
    return beginRenderPass.call(this, { ...descriptor, ...nextTimestamps() });
  };
  GPUCommandEncoder.prototype.beginComputePass = function (
    /** @type {GPUComputePassDescriptor=} */ descriptor,
  ) {
    return beginComputePass.call(this, { ...descriptor, ...nextTimestamps() });
  };

  const postTimes = async () => {
    const size = sets.length * SET_SIZE * 8;
    const { QUERY_RESOLVE, COPY_SRC, COPY_DST, MAP_READ } = GPUBufferUsage;
    const resolved = device.createBuffer({ size, usage: QUERY_RESOLVE | COPY_SRC });
    const readable = device.createBuffer({ size, usage: COPY_DST | MAP_READ });
    const encoder = device.createCommandEncoder();
    sets.forEach((set, i) => encoder.resolveQuerySet(set, 0, SET_SIZE, resolved, i * SET_SIZE * 8));
    encoder.copyBufferToBuffer(resolved, 0, readable, 0, size);
    device.queue.submit([encoder.finish()]);
    await readable.mapAsync(GPUMapMode.READ);
    const stamps = new BigInt64Array(readable.getMappedRange());
    /** @type {number[][]} */
    const frames = Array.from({ length: FRAME_COUNT }, () => []);
    // An engine may begin its passes in another order than it submits them.
    const passes = framesOfPasses.map((index, i) => ({
      index,
      begin: stamps[2 * i] ?? 0n,
      end: stamps[2 * i + 1] ?? 0n,
    }));
    for (const { index, begin, end } of passes.sort((a, b) => Number(a.begin - b.begin)))
      frames[index]?.push(Number(end - begin));
    await fetch('/times', { method: 'POST', body: JSON.stringify(frames) });
  };

  requestAnimationFrame(function count() {
    if (device && ++frame > FRAME_COUNT) void postTimes();
    else requestAnimationFrame(count);
  });
}
