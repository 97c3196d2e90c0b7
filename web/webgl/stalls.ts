// Compiles, and the calls that make the page wait for the browser's GPU process
// (src/probe/recorder/evidence.h).
import { CauseKind, CauseSite, CountKind } from '../core/exports.js';
import type { HostServices } from '../probe/hosts.js';
import { forward, type Patches } from '../probe/patches.js';
import type { Contexts, GlContext } from './contexts.js';
import { GL, isWebGl2, patchAround, patchBoth, sizeOf, type Arguments, type Gl } from './gl.js';
import type { Passes } from './passes.js';
import { shadersOf, type Programs } from './programs.js';
import type { QueuedWork } from './queued_work.js';
import { nameOf, type Targets } from './targets.js';
import { bytesOfData } from './transfers.js';

/** These wait for a link. */
const PROGRAM_QUESTIONS = [
  'getProgramParameter',
  'getProgramInfoLog',
  'getActiveAttrib',
  'getActiveUniform',
  'getAttribLocation',
  'getUniformLocation',
  'getUniformBlockIndex',
  'validateProgram',
] as const;
/** These wait in some browsers, or for some of their arguments. */
const POSSIBLE_WAITS = ['getParameter', 'checkFramebufferStatus', 'clientWaitSync'] as const;

export class Stalls {
  /** Programs that were linked in this recording, and that nothing has waited for. */
  private readonly linking = new WeakSet<object>();
  private linkingCount = 0;

  constructor(
    private readonly services: HostServices,
    private readonly contexts: Contexts,
    private readonly passes: Passes,
    private readonly programs: Programs,
    private readonly queuedWork: QueuedWork,
  ) {}

  /** This stays patched while idle, so that a later recording has the programs' names. */
  patchLinks(patches: Patches): void {
    patchAround(patches, 'linkProgram', (gl, args) => {
      const context = this.contexts.of(gl);
      if (!context) return;
      const { c, nowMs } = context.session;
      const program = args[0] as WebGLProgram;
      this.passes.pause();
      const startMs = nowMs();
      return () => {
        const { isRecording } = this.services.activity;
        const { codeBytes } = this.programs.learn(context, program, isRecording);
        if (!isRecording) return;
        const title = this.programs.titleOf(program);
        this.linkingCount += +!this.linking.has(program);
        this.linking.add(program);
        c.countWork(CountKind.PipelinesCreated, 1);
        this.note(context, CauseKind.Compile, title, codeBytes, startMs);
        this.queuedWork.add(context, program, CauseKind.Compile, title, codeBytes, startMs);
      };
    });
  }

  /** Browsers check a program's link before they use it. A frame makes thousands of these calls. */
  patchUseProgram(patches: Patches): void {
    // eslint-disable-next-line @typescript-eslint/no-this-alias -- a wrapper's own `this` is the program's
    const stalls = this;
    const { passes } = this;
    patchBoth(
      patches,
      'useProgram',
      (original) =>
        function (program: WebGLProgram) {
          const context =
            stalls.linkingCount && stalls.linking.has(program) && stalls.contexts.find(this);
          const end = context && stalls.beginLinkWait(context, program);
          forward(original, this, arguments);
          if (end) end();
          passes.useProgram(this, program);
        },
    );
  }

  patchCompiles(patches: Patches): void {
    const { programs } = this;
    for (const key of ['compileShader', 'getShaderParameter', 'getShaderInfoLog'] as const)
      this.time(patches, key, (context, args) => {
        if (args[1] === GL.COMPLETION_STATUS) return undefined;
        this.passes.pause();
        return (startMs) => {
          if (context.session.nowMs() === startMs) return;
          const title = programs.shaderTitleOf(context, args[0] as WebGLShader);
          this.note(context, CauseKind.Compile, title, 0, startMs);
        };
      });
    for (const key of PROGRAM_QUESTIONS)
      this.time(patches, key, (context, args) => {
        const program = args[0] as WebGLProgram;
        const facts = programs.find(program);
        const isStatus = key === 'getProgramParameter' && args[1] === GL.LINK_STATUS;
        if (!facts?.isUnused || args[1] === GL.COMPLETION_STATUS) return undefined;
        const end = this.beginLinkWait(context, program);
        return (_, result) => {
          end();
          if (!isStatus || result !== false) return;
          facts.isUnused = false;
          this.reportFailure(context, program);
        };
      });
  }

  patchWaits(patches: Patches, targets: Targets): void {
    const wait = (context: GlContext, name: string, bytes: number) => (startMs: number) => {
      context.session.c.countWork(CountKind.GpuWaits, 1);
      context.session.c.countWork(CountKind.ReadbackBytes, bytes);
      this.note(context, CauseKind.Readback, name, bytes, startMs);
    };
    /** The program wants the results of its work, which ends a burst. */
    const waitForResults = (context: GlContext, name: string, bytes: number) => {
      this.passes.submit();
      if (context.session.c.programWaits()) context.session.service();
      return wait(context, name, bytes);
    };
    this.time(patches, 'getError', (context) => wait(context, 'getError', 0));
    this.time(patches, 'finish', (context) => waitForResults(context, 'finish', 0));
    this.time(patches, 'readPixels', (context, args) => {
      const [width = 0, height = 0, format = 0, type = 0] = Array.from(args)
        .slice(2, 6)
        .map(sizeOf);
      const bytes = context.memory.bytesOf({ width, height, depth: 1, format, type });
      // With an offset into a buffer it is a copy, and nothing waits.
      if (typeof args[6] === 'number') {
        const buffer = context.boundTo(GL.PIXEL_PACK_BUFFER);
        this.passes.beforeCopy(context.gl, bytes, () => context.memory.nameOf(buffer, false));
        return undefined;
      }
      const binding = isWebGl2(context.gl) ? GL.READ_FRAMEBUFFER : GL.FRAMEBUFFER;
      return waitForResults(context, nameOf(context, targets.boundTo(context, binding)), bytes);
    });
    this.time(
      patches,
      'getBufferSubData',
      (context, { 0: target, 2: data, 3: start, 4: length }) => {
        const name = context.memory.nameOf(context.boundTo(target), false);
        const bytes = bytesOfData(data as ArrayBufferView, start, length);
        // After a fence has been passed it does not wait, so it is no sure wait.
        return (startMs) => {
          context.session.c.countWork(CountKind.ReadbackBytes, bytes);
          this.note(context, CauseKind.Readback, name, bytes, startMs);
        };
      },
    );
    for (const key of POSSIBLE_WAITS)
      patchAround(patches, key, (gl) => {
        const context = this.contexts.find(gl);
        const startMs = context?.session.nowMs() ?? 0;
        return context && (() => this.note(context, CauseKind.Readback, key, 0, startMs));
      });
  }

  /** Returns what to do after the call that waits. */
  private beginLinkWait(context: GlContext, program: WebGLProgram): () => void {
    this.linkingCount -= +this.linking.delete(program);
    this.passes.pause();
    const startMs = context.session.nowMs();
    return () => {
      this.note(context, CauseKind.Compile, this.programs.titleOf(program), 0, startMs);
    };
  }

  private time(
    patches: Patches,
    key: keyof Gl,
    before: (
      context: GlContext,
      args: Arguments,
    ) => ((startMs: number, result: unknown) => void) | undefined,
  ): void {
    patchAround(patches, key, (gl, args) => {
      // A page that only asks a context for its errors has not given it work.
      const context = key === 'getError' ? this.contexts.find(gl) : this.contexts.of(gl);
      const after = context && before(context, args);
      if (!after) return undefined;
      const startMs = context.session.nowMs();
      return (result) => {
        after(startMs, result);
      };
    });
  }

  private note(
    { session: { c, names, nowMs } }: GlContext,
    kind: CauseKind,
    name: string,
    bytes: number,
    startMs: number,
  ): void {
    const endMs = nowMs();
    if (endMs > startMs || bytes)
      c.noteCause(kind, CauseSite.OfCall, names.ofText(name), 0, bytes, startMs, endMs);
  }

  private reportFailure(context: GlContext, program: WebGLProgram): void {
    const { gl, native } = context;
    if (native.isContextLost.call(gl)) return;
    const logs = [
      ...shadersOf(context, program).map(({ shader }) => native.getShaderInfoLog.call(gl, shader)),
      native.getProgramInfoLog.call(gl, program),
    ];
    const title = this.programs.titleOf(program);
    this.services.shaderFailed(`Linking "${title}" failed: ${logs.join(' ').replace(/\0/g, '')}`);
  }
}
