// An adapter from anything with postMessage and message events, such as a worker or a port, to the
// channel that a profile talks over.
//
//   On the scene's runtime:  serveProfile(workerChannel(self));
//   On the UI's runtime:     <GpuDebugPanel scene={useMemo(() => remoteProfile(workerChannel(worker)), [worker])} />

/**
 * @param {Pick<Worker, 'postMessage' | 'addEventListener' | 'removeEventListener'>} port
 * @returns {import('../../web/api/types.js').TextChannel}
 */
export function workerChannel(port) {
  return {
    send: (message) => port.postMessage(message),
    listen(receive) {
      /** @param {MessageEvent} event */
      const onMessage = (event) => receive(event.data);
      port.addEventListener('message', onMessage);
      return () => port.removeEventListener('message', onMessage);
    },
  };
}
