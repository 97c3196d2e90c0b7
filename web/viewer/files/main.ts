// The stand-alone viewer. It opens files from the user's own machine, and its policy allows no request.
import { html, setText } from '../../panel/dom.js';
import { takeData, useTransport } from '../link.js';
import { showOutline, showProgress, splash, startViewer } from '../page.js';
import type { FromWorker, ToWorker } from './worker.js';

/** The bundler supplies the text of worker.ts. */
declare const WORKER_SCRIPT: string;

const picker = html('input', { type: 'file', multiple: '', hidden: '' });
const problem = html('p', { class: 'problem', role: 'alert' });

function openButton(text: string): HTMLButtonElement {
  return Object.assign(html('button', { type: 'button' }, text), { onclick: () => picker.click() });
}

const invitation = html(
  'main',
  { class: 'splash invitation' },
  html('span', { class: 'brand' }, 'gpulap'),
  html('h1', {}, 'Drop a capture, a trace or a profile here'),
  openButton('Choose a file…'),
  problem,
  html('p', {}, 'The file is read in this tab, and nothing is sent anywhere.'),
  html(
    'p',
    {},
    'To see a capture with its Chrome trace or CPU profiles, choose those files together.',
  ),
);

let onFiles: (files: File[]) => void;

function listenForFiles(): void {
  const take = (list?: FileList | null): void => {
    if (list?.length) onFiles([...list]);
  };
  picker.onchange = () => {
    take(picker.files);
    picker.value = '';
  };
  addEventListener('dragover', (event) => {
    event.preventDefault();
    invitation.classList.add('is-target');
  });
  addEventListener('dragleave', () => invitation.classList.remove('is-target'));
  addEventListener('drop', (event) => {
    event.preventDefault();
    invitation.classList.remove('is-target');
    take(event.dataTransfer?.files);
  });
  document.body.append(picker);
}

/** The files that the page was loaded for: by a panel, or by this page before a reload. */
async function givenFiles(): Promise<File[] | undefined> {
  const { files } = (history.state ?? {}) as { files?: File[] };
  const link = document.getElementById('file');
  if (files || !link) return files;
  const content = await (await fetch(link.getAttribute('href') ?? '')).blob();
  return [new File([content], link.title)];
}

async function compileReader(): Promise<WebAssembly.Module> {
  const bytes = new Blob([takeData('reader')])
    .stream()
    .pipeThrough(new DecompressionStream('gzip'));
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

/** Rejects with the reason why the files cannot be opened. */
function read(module: WebAssembly.Module, files: File[]): Promise<void> {
  // A module worker cannot be started from a page that was opened as a file.
  const worker = new Worker(
    URL.createObjectURL(new Blob([WORKER_SCRIPT], { type: 'text/javascript' })),
  );
  const send = (message: ToWorker): void => worker.postMessage(message);
  const asking: ((reply: ArrayBuffer) => void)[] = [];
  useTransport(
    (request) =>
      new Promise((resolve) => {
        asking.push(resolve);
        send({ request });
      }),
  );
  send({ module, files });
  return new Promise((resolve, reject) => {
    const fail = (reason: string): void => {
      worker.terminate();
      reject(new Error(reason));
    };
    worker.onerror = ({ message }) => fail(`The file could not be read: ${message}`);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => {
      if ('reply' in data) asking.shift()?.(data.reply);
      else if ('progress' in data)
        showProgress({ phase: 'loading', has_trace: false, ...data.progress });
      else if (data.problem) fail(data.problem);
      else resolve();
    };
  });
}

/** The page shows one trace, so it is loaded anew for the next. */
function reloadWith(files: File[]): void {
  history.replaceState({ files }, '', location.href.replace(/#.*/, ''));
  location.reload();
}

startViewer(async () => {
  listenForFiles();
  const module = compileReader();
  for (let files = await givenFiles(); ; files = undefined) {
    if (!files) {
      splash.replaceWith(invitation);
      files = await new Promise<File[]>((resolve) => (onFiles = resolve));
      invitation.replaceWith(splash);
    }
    onFiles = reloadWith;
    try {
      await read(await module, files);
      break;
    } catch (error) {
      setText(problem, (error as Error).message);
    }
  }
  await showOutline();
  document.querySelector('header')?.append(openButton('Open…'));
});
