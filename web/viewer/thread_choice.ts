// The list that narrows the call trees to one thread.
import { html } from '../panel/dom.js';
import { processLabel, threadLabel } from './rows.js';
import { chosenKind, toggleFilter } from './scope.js';
import { state, trace, update, watch } from './state.js';
import { select, setOptions } from './widgets.js';

export function createThreadChoice(): HTMLElement {
  const threads = select('Thread', (id) => {
    if (id)
      toggleFilter(
        { by: 'thread', id: Number(id), label: threads.selectedOptions[0]?.text ?? '' },
        false,
      );
    else update({ filters: state.filters.filter(({ by }) => by !== 'thread') });
  });
  watch(['outline', 'filters', 'kind'], () => {
    const kind = chosenKind() === 'samples' ? 'stacks' : chosenKind();
    const options = trace.tracks
      .filter((track) => track.kind === kind)
      .slice(0, 1000)
      .flatMap((track): [string, string][] => {
        const thread = trace.threads[track.thread];
        const process = thread && trace.processes.length > 1 && trace.processes[thread.process];
        return thread
          ? [
              [
                String(thread.key),
                `${threadLabel(thread)}${process ? ` · ${processLabel(process)}` : ''}`,
              ],
            ]
          : [];
      });
    setOptions(
      threads,
      [['', 'All threads'], ...options],
      String(state.filters.find(({ by }) => by === 'thread')?.id ?? ''),
    );
  });
  return html('div', { class: 'tools' }, threads);
}
