// Copies of pass descriptors, with timestamp writes added. The program's own is never changed, and
// members are read by name, since a spread would lose inherited ones.

type Members = Record<string, unknown>;

export function timedComputePass(
  source: GPUComputePassDescriptor,
  timestampWrites: GPUComputePassTimestampWrites,
): GPUComputePassDescriptor {
  const copy = { label: source.label, timestampWrites };
  for (const key in source) {
    if (key !== 'label' && key !== 'timestampWrites')
      (copy as Members)[key] = (source as Members)[key];
  }
  return copy;
}

export function timedRenderPass(
  source: GPURenderPassDescriptor,
  timestampWrites: GPURenderPassTimestampWrites,
): GPURenderPassDescriptor {
  const { label, colorAttachments, depthStencilAttachment, occlusionQuerySet, maxDrawCount } =
    source;
  const copy = {
    label,
    colorAttachments,
    depthStencilAttachment,
    occlusionQuerySet,
    maxDrawCount,
    timestampWrites,
  };
  for (const key in source) {
    if (key !== 'label' && key !== 'colorAttachments' && !(key in copy))
      (copy as Members)[key] = (source as unknown as Members)[key];
  }
  return copy;
}
