// The selected span or frame, as the C code describes it.
import { ask, Latest } from './link.js';
import type { Arrow, ArrowEnd, Frame, Place, Row, Track } from './replies.js';
import { revealLane, selectPlace, trackOfKey, trackOfLane } from './rows.js';
import { markJump, state, trace, update, watch } from './state.js';
import { reveal, zoomTo } from './viewport.js';

export const selection = {
  span: undefined as { row: Row; track: Track; lane: number; value?: number } | undefined,
  arrows: [] as Arrow[],
  frame: undefined as Frame | undefined,
  /** The height of the timeline's tracks on the screen. */
  visiblePx: 0,
  listeners: [] as (() => void)[],
};

const announce = (): void => selection.listeners.forEach((listener) => listener());

export const counterValue = (words: ArrayBuffer): number | undefined =>
  words.byteLength ? new Float64Array(words)[0] : undefined;

function moveTo(place: Place): void {
  selectPlace(place, selection.visiblePx);
  // A counter is there at every time.
  if (trackOfLane(place.lane)?.kind !== 'counters') reveal(place.start, place.duration);
}

export function goTo(place: Place): void {
  markJump();
  moveTo(place);
}

export const goToEnd = ({ lane, time, start = time, rank = 0, duration = 0 }: ArrowEnd): void =>
  goTo({ lane, start, rank, duration });

/** Shows the frame with its GPU passes, which can end long after it, and scrolls to its segment. */
export function selectFrame(frame: Frame, isStep = false): void {
  if (!isStep) markJump();
  const ends = (frame.passes ?? []).map(({ start, duration }) => start + duration);
  const lengthNs = Math.max(frame.duration, ...ends.map((end) => end - frame.start));
  update({ frame: frame.start, frameSegment: frame.segment, span: null });
  zoomTo(frame.start, lengthNs);
  if (frame.lane !== undefined) revealLane(frame.lane, selection.visiblePx, true);
}

/** `request` is a step from the selected frame, or asks for the worst, or for the frame at a time. */
export async function goToFrame(
  request: { step: number } | { worst: true } | { time: number; segment?: number },
): Promise<void> {
  const { frame } = await ask('frame', {
    time: state.frame ?? Math.round(state.view?.[0] ?? 0),
    segment: state.segment,
    ...request,
  });
  if (frame) selectFrame(frame, 'step' in request);
}

/** To a neighbour in the lane, or with `down`, to the first child or the parent. */
export async function stepSelection(across: number, down: number): Promise<void> {
  if (!selection.span) return;
  const { row, track } = selection.span;
  const lane = selection.span.lane + down;
  if (lane < track.lane || lane >= track.lane + track.lanes) return;
  const { row: next } = await ask('pick', {
    lane,
    time: row.start - Math.max(down, 0),
    ...(across && { rank: row.rank }),
    step: across || Math.max(down, 0),
  });
  if (next && (down <= 0 || next.start <= row.start + row.duration)) moveTo(next);
}

export function selectedRange(): { start: number; duration: number } | undefined {
  return selection.span?.row ?? selection.frame;
}

export function startSelection(): void {
  const arrows = new Latest('flows', (reply) => {
    selection.arrows = reply.arrows;
    announce();
  });
  const span = new Latest<'pick', { lane: number; time: number; rank: number; full: true }>(
    'pick',
    ({ row, words }, { lane }) => {
      const track = state.span && trackOfKey(state.span[0]);
      selection.span = row && track ? { row, track, lane, value: counterValue(words) } : undefined;
      selection.arrows = [];
      arrows.reset();
      if (row && trace.rows.flows)
        arrows.want({ lane, rank: row.rank, from: row.start, to: row.start + row.duration });
      announce();
    },
  );
  const frame = new Latest(
    'frame',
    (reply) => {
      selection.frame = reply.frame;
      announce();
    },
    { caches: true },
  );
  watch(['span', 'outline'], () => {
    const track = state.span && trackOfKey(state.span[0]);
    if (state.span && track)
      return span.want({
        lane: track.lane + state.span[1],
        time: state.span[2],
        rank: state.span[3] ?? 0,
        full: true,
      });
    span.reset();
    arrows.reset();
    [selection.span, selection.arrows] = [undefined, []];
    announce();
  });
  watch(['frame', 'frameSegment', 'outline'], () => {
    if (state.frame !== null) return frame.want({ time: state.frame, segment: state.frameSegment });
    frame.reset();
    selection.frame = undefined;
    announce();
  });
}
