// The panel under the timeline: its tabs, their tools, and the selection beside them.
import { html } from '../panel/dom.js';
import { Analysis } from './analysis.js';
import { createCaptured } from './captured.js';
import { createDetails } from './details.js';
import { createBottomUp, createFlame, createThreadChoice } from './flame.js';
import { scopeBar, startScopeBar } from './scope.js';
import { state, trace, update, watch } from './state.js';
import { button, drag } from './widgets.js';

export const TABS = ['analysis', 'flame', 'bottom-up', 'captured'];
const TITLES = ['Analysis', 'Flame graph', 'Bottom-up', 'Captured frame'];

function createSplitter(panel: HTMLElement): HTMLElement {
  const splitter = html('div', { class: 'splitter', role: 'separator', title: 'Drag to resize' });
  splitter.onpointerdown = (down) => {
    const height = panel.offsetHeight;
    down.preventDefault();
    drag(
      down,
      (event) => (panel.style.height = `${Math.max(36, height + down.clientY - event.clientY)}px`),
    );
  };
  return splitter;
}

export function createPanel(): HTMLElement {
  startScopeBar();
  const analysis = new Analysis();
  const threads = createThreadChoice();
  const panes = [analysis.element, createFlame(), createBottomUp(), createCaptured()];
  const tabs = TABS.map((tab, i) =>
    Object.assign(
      button(TITLES[i] ?? '', `${TITLES[i]} (${i + 1})`, () => update({ tab })),
      { role: 'tab' },
    ),
  );
  const bar = html(
    'div',
    { class: 'bar' },
    html('div', { role: 'tablist' }, ...tabs),
    scopeBar.element,
    analysis.tools,
    threads,
  );
  watch(['tab', 'outline'], () => {
    if (!TABS.includes(state.tab)) return update({ tab: 'analysis' });
    TABS.forEach((tab, i) => {
      tabs[i]?.setAttribute('aria-selected', String(tab === state.tab));
      panes[i]?.toggleAttribute('hidden', tab !== state.tab);
    });
    tabs[3]?.toggleAttribute('hidden', !trace.is_capture && state.tab !== 'captured');
    scopeBar.element.hidden = scopeBar.chips.hidden = state.tab === 'captured';
    analysis.tools.hidden = state.tab !== 'analysis';
    threads.hidden = state.tab !== 'flame' && state.tab !== 'bottom-up';
  });
  const panel = html(
    'section',
    { class: 'panel' },
    html('div', { class: 'tabs' }, bar, scopeBar.chips, ...panes),
    createDetails(),
  );
  panel.append(createSplitter(panel));
  return panel;
}
