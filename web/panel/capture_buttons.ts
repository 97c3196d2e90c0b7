// The buttons for a run's capture. `gpulap record` writes its own, so its panel has neither.
import { messageOf } from '../api/remote_profile.js';
import { button, download, html } from './dom.js';
import type { PanelModel } from './model.js';

const FILE_NAME = 'gpulap-capture.jsonl';

async function openViewer(model: PanelModel): Promise<void> {
  // A browser allows a new tab only during the click itself.
  const tab = open();
  try {
    if (!tab) throw new Error('The browser did not allow a new tab.');
    const [answer, page] = await Promise.all([
      model.ask({ ask: 'save' }),
      import('./viewer_page.js'),
    ]);
    if (!answer?.text) return tab.close();
    const file = html('link', {
      id: 'file',
      title: FILE_NAME,
      href: URL.createObjectURL(new Blob([answer.text])),
    });
    tab.location = URL.createObjectURL(
      new Blob([page.default, file.outerHTML], { type: 'text/html' }),
    );
  } catch (error) {
    tab?.close();
    model.show(`The viewer cannot be opened. ${messageOf(error)}`);
  }
}

export function createCaptureButtons(model: PanelModel): HTMLElement[] {
  return [
    button('Save run', 'Download a capture of the whole run, for gpulap report', async () => {
      const { text } = (await model.ask({ ask: 'save' })) ?? {};
      if (text) download(text, FILE_NAME);
    }),
    button('Open viewer', 'Show the whole run in the viewer', () => openViewer(model)),
  ];
}
