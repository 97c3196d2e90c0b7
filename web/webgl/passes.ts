// Divides a context's work into passes: runs of draws and clears into one framebuffer. WebGL has no
// encoders, so all that one context does in one task is a batch, which is submitted when the
// program's code returns. Timers cannot nest, so one pass at a time is open among all contexts.
import { CauseKind, CauseSite, CommandKind, CountKind } from '../core/exports.js';
import type { Activity } from '../probe/encoders.js';
import type { Contexts, GlContext } from './contexts.js';
import { geometryOf, identityOf } from './geometry.js';
import { GL, labelOf, sizeOf, type Gl } from './gl.js';
import { Inspection } from './inspection.js';
import type { Programs } from './programs.js';
import type { QueuedWork } from './queued_work.js';
import { factsOf, mainAttachmentOf, shapeTextOf, type Target, type Targets } from './targets.js';

const SETTLED = Promise.resolve();
const NO_SLOT = -1;
/** Chromium sends commands on by itself once 3.3 ms have passed since it last did. */
const SEND_INTERVAL_MS = 1;

interface Batch {
  context: GlContext;
  encoder: number;
  beganMs: number;
}

/** A `useProgram` may have failed, and asking about such a program would raise an error. */
const isInUse = (context: GlContext, program: WebGLProgram): boolean =>
  context.parameter(GL.CURRENT_PROGRAM) === program;

export class Passes {
  /** The context whose next draw is more of the same, so that it only has to be counted. */
  ready: Gl | undefined = undefined;
  /** Of the open pass. The patched draws add to these. */
  draws = 0;
  triangles = 0;
  private switches = 0;
  private batch: Batch | undefined = undefined;
  /** Of the open pass. */
  private target: Target | undefined = undefined;
  private isPaused = false;
  private sentMs = 0;
  /** The open pass goes on after a pause, so the recorder has it as several. */
  private isInParts = false;
  private mayHaveNewTarget = false;
  /** The recorder wants each draw of the open pass. */
  private followsDraws = false;
  /** While the recorder captures a frame. */
  private inspection: Inspection | undefined = undefined;
  private program: WebGLProgram | null = null;
  private drawnProgram: WebGLProgram | null = null;
  private followedProgram: WebGLProgram | null = null;

  constructor(
    private readonly activity: Activity,
    private readonly contexts: Contexts,
    private readonly targets: Targets,
    private readonly programs: Programs,
    private readonly queuedWork: QueuedWork,
  ) {}

  get isRecording(): boolean {
    return this.activity.isRecording;
  }

  /** A binding or an attachment has changed. */
  doubtTarget(): void {
    this.ready = undefined;
    this.mayHaveNewTarget = true;
  }

  useProgram(gl: Gl, program: WebGLProgram | null): void {
    if (program === this.program || gl !== this.batch?.context.gl) return;
    this.program = program;
    this.ready = undefined;
  }

  /** Before a draw on a context that is not `ready`. The numbers are as the program gave them. */
  beforeDraw(
    gl: Gl,
    start: unknown,
    vertices: unknown,
    instances: unknown,
    triangles: number,
  ): void {
    try {
      const batch = this.enterPass(gl);
      if (!batch) return;
      if (this.program && this.program !== this.drawnProgram) this.switchTo(batch, this.program);
      if (this.followsDraws)
        this.followDraw(batch, sizeOf(start), sizeOf(vertices), sizeOf(instances), triangles);
      else this.ready = gl;
    } catch {
      // The draw goes unrecorded, and WebGL rejects what is no context itself.
    }
  }

  beforeClear(gl: Gl): void {
    this.enterPass(gl);
  }

  /** `nameOf` gives the destination. */
  beforeCopy(gl: Gl, bytes: number, nameOf: (context: GlContext) => string): void {
    const batch = this.enterBatch(gl);
    if (!batch) return;
    const { context, encoder } = batch;
    const { c, names } = context.session;
    // A run of copies keeps its timer.
    if (this.target) this.endPass();
    c.encoderCopies(encoder);
    if (context.timers.areTaken()) return;
    const slot = c.copyBegin(encoder, names.ofText(nameOf(context)), bytes);
    if (slot !== NO_SLOT) context.timers.begin(slot);
  }

  afterBlit(): void {
    if (this.batch) this.inspection?.blit(this.batch.context, this.batch.encoder);
  }

  /**
   * Stops any timer, for one of the program's own or for a call during which the GPU would only
   * wait. If the same target gets more work, that counts as the same pass.
   */
  pause(): void {
    this.stopTimer();
    this.isPaused = this.mayHaveNewTarget = true;
    if (!this.batch || !this.target || this.draws || this.isInParts) return;
    // It has only cleared, which says nothing about its name.
    this.batch.context.session.c.passCancel(this.batch.encoder);
    this.target = undefined;
  }

  /** For work that is a pass by itself. Call `endPass` after it. */
  beginLabelledPass(gl: Gl, label: string): void {
    const batch = this.enterBatch(gl);
    if (batch) this.beginPass(batch, { framebuffer: null, attachments: new Map() }, label);
  }

  /** Also ends a run of copies, so that no timer runs afterwards. */
  endPass(): void {
    const { batch, target } = this;
    this.target = undefined;
    this.stopTimer();
    if (!batch || !target) return;
    const { context, encoder } = batch;
    const { c, names } = context.session;
    c.encoderCount(encoder, CountKind.Draws, this.draws);
    c.encoderCount(encoder, CountKind.Triangles, this.triangles);
    c.encoderCount(encoder, CountKind.PipelineSwitches, this.switches);
    c.glPassEnd(
      encoder,
      names.ofText(labelOf(target.framebuffer)),
      names.ofText(labelOf(mainAttachmentOf(target)?.resource)),
      names.ofText(shapeTextOf(context, target)),
      factsOf(target),
      this.drawnProgram ? this.programs.idOf(context, this.drawnProgram) : 0,
      this.draws,
      this.triangles,
      +this.isInParts,
    );
  }

  readonly submit = (): void => {
    const { batch } = this;
    if (!batch) return;
    const { session, device } = batch.context;
    try {
      this.endPass();
    } catch {
      // The recorder ends the pass.
    }
    this.batch = undefined;
    this.program = this.drawnProgram = this.followedProgram = null;
    session.c.submitBegin(device, batch.beganMs);
    session.c.submitEncoder(batch.encoder);
    if (session.c.submitEnd()) session.service();
  };

  private stopTimer(): void {
    this.ready = undefined;
    this.batch?.context.timers.end();
  }

  private enterBatch(gl: Gl): Batch | undefined {
    if (this.batch?.context.gl === gl) return this.batch;
    this.submit();
    const context = this.activity.isRecording ? this.contexts.of(gl) : undefined;
    if (!context || context.native.isContextLost.call(gl)) return undefined;
    const { c, nowMs } = context.session;
    const encoder = c.encoderBegin(context.device);
    this.program = context.parameter(GL.CURRENT_PROGRAM) as WebGLProgram | null;
    this.inspection = c.graphIsListening()
      ? (this.inspection ?? new Inspection(this.targets))
      : undefined;
    void SETTLED.then(this.submit);
    return (this.batch = { context, encoder, beganMs: nowMs() });
  }

  private enterPass(gl: Gl): Batch | undefined {
    const batch = this.enterBatch(gl);
    if (!batch || (this.target && !this.mayHaveNewTarget)) return batch;
    const target = this.targets.boundTo(batch.context, GL.FRAMEBUFFER);
    this.mayHaveNewTarget = false;
    if (target !== this.target || this.isPaused) this.beginPass(batch, target, '');
    return batch;
  }

  private beginPass({ context, encoder }: Batch, target: Target, label: string): void {
    const { timers, session } = context;
    const { c, names } = session;
    const goesOn = target === this.target;
    const followsPass = !!this.target;
    this.isInParts ||= goesOn;
    this.endPass();
    this.target = target;
    this.isInParts = goesOn;
    this.isPaused = false;
    if (goesOn) c.encoderCount(encoder, CountKind.Passes, -1);
    else this.drawnProgram = null;
    this.followedProgram = null;
    this.draws = this.triangles = this.switches = 0;
    if (timers.areTaken()) {
      c.passBeginBorrowing(encoder, CommandKind.Render, names.ofText(label), 0, -1, -1);
    } else {
      const slot = c.passBegin(encoder, CommandKind.Render, names.ofText(label));
      if (slot !== NO_SLOT && followsPass) this.sendCommands(context);
      if (slot !== NO_SLOT) timers.begin(slot);
    }
    // The recorder knows a pass by this until it has a name.
    c.passTarget(encoder, 0, names.ofText(shapeTextOf(context, target)), factsOf(target));
    this.followsDraws = !!c.passFollowsDraws(encoder);
    this.inspection?.beginPass(context, encoder, target);
  }

  /** If the browser did this in the middle of a pass, its timer would run on until the rest came. */
  private sendCommands({ gl, native, session }: GlContext): void {
    const nowMs = session.nowMs();
    if (nowMs - this.sentMs < SEND_INTERVAL_MS) return;
    this.sentMs = nowMs;
    native.flush.call(gl);
  }

  private followDraw(
    { context, encoder }: Batch,
    start: number,
    vertices: number,
    instances: number,
    triangles: number,
  ): void {
    const { c, names } = context.session;
    const { program } = this;
    if (program && program !== this.followedProgram) {
      c.passPipeline(encoder, this.programs.idOf(context, program));
      if (this.inspection && isInUse(context, program))
        this.inspection.draw(context, encoder, program);
    }
    this.followedProgram = program;
    const geometry = geometryOf(context);
    const label = names.ofText(labelOf(geometry));
    const slot = c.passDraw(
      encoder,
      0,
      label,
      identityOf(geometry, start),
      1,
      vertices,
      instances,
      triangles,
      0,
    );
    if (slot !== NO_SLOT) context.timers.begin(slot);
  }

  private switchTo({ context, beganMs }: Batch, program: WebGLProgram): void {
    const { programs } = this;
    const { c, names, nowMs } = context.session;
    this.switches++;
    this.drawnProgram = program;
    const facts = programs.find(program);
    // It was linked before the probe came.
    if (!facts && isInUse(context, program)) programs.learn(context, program, false);
    if (!facts?.isUnused) return;
    // Drivers finish a compile only when they know the state that the program draws with.
    facts.isUnused = false;
    const title = programs.titleOf(program);
    // The note belongs to the submit, whose time is that of the batch's first call.
    c.noteCause(CauseKind.Compile, CauseSite.Pass, names.ofText(title), 0, 0, beganMs, beganMs);
    this.queuedWork.add(context, program, CauseKind.Compile, title, facts.codeBytes, nowMs());
  }
}
