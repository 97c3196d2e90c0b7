// What engines leave in their shaders and programs, as names for the recorder.
import { hashOf } from '../probe/names.js';
import type { GlContext } from './contexts.js';
import { labelOf } from './gl.js';

/** The recorder knows that this says nothing. */
const NO_NAME = 'shader';
const DEFINES = [
  /^[ \t]*#define SHADER_NAME[ \t]+(\S.*)/m,
  /^[ \t]*#define SHADER_TYPE[ \t]+(\S.*)/m,
];

export interface ProgramFacts {
  /** From its shaders; empty if they have none. */
  name: string;
  codeHash: number;
  codeBytes: number;
  /** It was linked in this recording, and has drawn nothing. */
  isUnused: boolean;
  nameId: number;
  nameEpoch: number;
}

function nameInCode({ session: { c, core } }: GlContext, code: string): string {
  const values = DEFINES.map((pattern) => pattern.exec(code)?.[1]?.trim() ?? '');
  c.glShaderName(core.putText(values.join('\n')));
  return core.takeText();
}

/** The fragment shader comes first. Asking for a shader's type would wait for its compile. */
export function shadersOf(
  { gl, native }: GlContext,
  program: WebGLProgram,
): { shader: WebGLShader; code: string }[] {
  const isVertex = ({ code }: { code: string }): number => +code.includes('gl_Position');
  return (native.getAttachedShaders.call(gl, program) ?? [])
    .map((shader) => ({ shader, code: native.getShaderSource.call(gl, shader) ?? '' }))
    .sort((a, b) => isVertex(a) - isVertex(b));
}

export class Programs {
  private readonly known = new WeakMap<WebGLProgram, ProgramFacts>();

  /** Call it at the link, as a program may then lose its shaders. */
  learn(context: GlContext, program: WebGLProgram, isRecording: boolean): ProgramFacts {
    const shaders = shadersOf(context, program);
    const names = shaders.map(({ shader, code }) => nameInCode(context, code) || labelOf(shader));
    const facts = {
      name: names.find(Boolean) ?? '',
      codeHash: hashOf(shaders),
      codeBytes: shaders.reduce((sum, { code }) => sum + code.length, 1),
      isUnused: isRecording,
      nameId: 0,
      nameEpoch: -1,
    };
    this.known.set(program, facts);
    return facts;
  }

  find(program: unknown): ProgramFacts | undefined {
    return this.known.get(program as WebGLProgram);
  }

  /** What a cause calls a program. */
  titleOf(program: WebGLProgram): string {
    return labelOf(program) || this.find(program)?.name || NO_NAME;
  }

  shaderTitleOf(context: GlContext, shader: WebGLShader): string {
    const code = context.native.getShaderSource.call(context.gl, shader) ?? '';
    return nameInCode(context, code) || labelOf(shader) || NO_NAME;
  }

  /** Its name as a pipeline of the recorder. */
  idOf(context: GlContext, program: WebGLProgram): number {
    const { c, names } = context.session;
    const facts = this.find(program);
    if (!facts) return 0;
    if (facts.nameEpoch !== c.nameEpoch()) {
      const label = names.ofText(this.titleOf(program));
      facts.nameId = c.pipelineName(label, 0, 0, 0, facts.codeHash, 0, 0);
      facts.nameEpoch = c.nameEpoch();
    }
    return facts.nameId;
  }
}
