// The WebGL host of the web probe.
import type { Host, HostServices } from '../probe/hosts.js';
import { Patches } from '../probe/patches.js';
import { Contexts } from './contexts.js';
import { patchDraws, patchExtensionDraws, patchOtherWork } from './draws.js';
import { Extensions } from './extensions.js';
import { patchGuest } from './guest.js';
import { Passes } from './passes.js';
import { Programs } from './programs.js';
import { QueuedWork } from './queued_work.js';
import { Stalls } from './stalls.js';
import { Targets } from './targets.js';
import { Transfers } from './transfers.js';

export function createWebGlHost(services: HostServices): Host {
  const { activity } = services;
  const idlePatches = new Patches();
  const activePatches = new Patches();
  const extensions = new Extensions(idlePatches);
  const contexts = new Contexts(services, extensions);
  const targets = new Targets();
  const programs = new Programs();
  const queuedWork = new QueuedWork(() => {
    passes.submit();
  });
  const passes: Passes = new Passes(activity, contexts, targets, programs, queuedWork);
  const transfers = new Transfers(activity, contexts, passes, queuedWork);
  const stalls = new Stalls(services, contexts, passes, programs, queuedWork);

  extensions.patch((gl) => contexts.nativeOf(gl));
  patchGuest(idlePatches, contexts, extensions, passes);
  patchExtensionDraws(idlePatches, passes, extensions);
  targets.patch(idlePatches, contexts, () => {
    passes.doubtTarget();
  });
  transfers.patchAllocations(idlePatches);
  stalls.patchLinks(idlePatches);
  idlePatches.apply();

  patchDraws(activePatches, passes);
  stalls.patchUseProgram(activePatches);
  patchOtherWork(activePatches, passes, targets);
  transfers.patchUploads(activePatches);
  stalls.patchCompiles(activePatches);
  stalls.patchWaits(activePatches, targets);

  return {
    setActive(isActive) {
      if (isActive) activePatches.apply();
      else activePatches.remove();
    },
    destroy() {
      passes.submit();
      contexts.destroy();
      activePatches.remove();
      idlePatches.remove();
    },
  };
}
