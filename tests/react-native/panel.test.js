// The built component under React Native's own Jest preset, over a fake GPU.
/* global test, expect, afterEach, jest */
import { GpuDebugPanel, localProfile } from 'gpulap/react-native';
import { animate } from 'gpulap/recording';
import { createElement } from 'react';
import { act, create } from 'react-test-renderer';
import { createFakeScene, installFakeWebGpu } from '../web/support/fake_webgpu.js';

// As on a worker runtime.
delete globalThis.requestAnimationFrame;
installFakeWebGpu(globalThis);
const scene = localProfile({ frames: 'animate' });
let tree, stopScene;

const textOf = (node) =>
  typeof node === 'string' ? node : (node?.children ?? []).map(textOf).filter(Boolean).join('|');
const shown = () => textOf(tree.toJSON());
const press = (label) =>
  act(async () =>
    tree.root
      .findAll((node) => node.props['aria-label'] === label && node.props.onPress)[0]
      .props.onPress(),
  );

async function until(condition) {
  for (let tries = 0; !condition(); tries++) {
    if (tries === 600) throw new Error(`the panel still shows ${shown()}`);
    await act(() => new Promise((resolve) => setTimeout(resolve, 30)));
  }
}

// The device comes first, as it does when a panel is opened over a running scene.
async function mount(props, features = ['timestamp-query']) {
  stopScene = animate(await createFakeScene(globalThis, features));
  await act(async () => (tree = create(createElement(GpuDebugPanel, { scene, ...props }))));
  await until(() => shown().includes('stepGame'));
}

afterEach(async () => {
  stopScene();
  await act(async () => tree.unmount());
});

test('graphs, legends and the detail button', async () => {
  await mount();
  await until(() => shown().includes('gpu 4.00ms at vsync|clear rows|3.00|fällen|1.00'));
  await press('Per dispatch');
  await press('Per draw');
  await until(() => shown().includes('at vsync|step|4.00|cpu'));
  await press('Per pass');
  await press('Per group');
  expect(shown()).not.toContain('Trace');
});

test('Capture, Measure and Log show their text under the graph', async () => {
  await mount();
  await press('Capture');
  await until(() => shown().includes('#1 compute clear rows 3.00ms'));
  await press('Measure');
  await until(() => shown().includes('gpu 4.00ms (4.00 to 4.00)'));
  await press('Log');
  expect(shown()).toMatch(/\d+ fps · gpu 4.00ms over/);
});

test('onLog and onTrace receive theirs instead', async () => {
  const [onLog, onTrace] = [jest.fn(), jest.fn()];
  await mount({ onLog, onTrace });
  await until(() => shown().includes('clear rows'));
  await press('Log');
  await press('Trace');
  expect(onLog.mock.calls).toEqual([[expect.stringContaining('gpu 3.00ms clear rows')]]);
  expect(shown()).not.toContain('[gpu debug]');
  expect(JSON.parse(onTrace.mock.calls[0][0]).traceEvents).toContainEqual(
    expect.objectContaining({ name: 'clear rows', dur: 3000 }),
  );
});

test('it collapses, and drops its title when narrow', async () => {
  await mount();
  expect(shown()).toContain('gpulap');
  await act(async () =>
    tree.root
      .findByProps({ testID: 'gpulap-panel' })
      .props.onLayout({ nativeEvent: { layout: { width: 320 } } }),
  );
  await press('Collapse');
  expect(shown()).toBe('▸|Per dispatch|Measure|Capture|Log');
});

test('it records only while it is mounted', async () => {
  await mount();
  await act(async () => tree.update(createElement(GpuDebugPanel, { scene: null })));
  await expect(scene.ask({ ask: 'capture' })).rejects.toThrow('stopped');
});

test('without timestamp-query there are CPU times only', async () => {
  const { requestDevice } = globalThis.GPUAdapter.prototype;
  const spy = jest
    .spyOn(globalThis.GPUAdapter.prototype, 'requestDevice')
    .mockImplementation(function (descriptor) {
      this.features.clear();
      return requestDevice.call(this, descriptor);
    });
  await mount({}, []);
  spy.mockRestore();
  expect(shown()).toMatch(/gpu: no timestamp-query on this device\|cpu \d/);
});
