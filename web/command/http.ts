// The calls of src/os/node/http.c. Requests wait in line for one engine, which answers one at a time.
import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import type { AddressInfo } from 'node:net';
import { posix } from 'node:path';
import { buffer } from 'node:stream/consumers';
import send from 'send';
import type { Calls } from '../host/instance.js';
import { wake } from './events.js';

interface Exchange {
  server: number;
  request: IncomingMessage;
  response: ServerResponse;
  path: string;
  query?: string;
  bodyBytes: number;
  body: Uint8Array;
}

function setHeaders(response: ServerResponse, lines: string): void {
  for (const [, name = '', value = ''] of lines.matchAll(/(.+?): (.*)\r\n/g))
    response.setHeader(name, value);
}

/** Rejects for an address that cannot be decoded, and for a body that is cut short. */
async function receive(
  request: IncomingMessage,
  mostBodyBytes: number,
): Promise<Omit<Exchange, 'server' | 'request' | 'response'>> {
  const [, encoded = '', query] = /^([^?]*)(?:\?(.*))?/s.exec(request.url ?? '') ?? [];
  const path = posix.normalize(decodeURIComponent(encoded).replaceAll('\\', '/'));
  if (path.includes('\0')) throw new URIError();
  const bodyBytes = Number(request.headers['content-length'] ?? -1);
  const body =
    bodyBytes > 0 && bodyBytes <= mostBodyBytes ? await buffer(request) : new Uint8Array();
  return { path, query, bodyBytes, body };
}

export function createHttp(): { calls: Calls & { requestCount(): number } } {
  const servers = new Map<number, Server>();
  let waiting: Exchange[] = [];
  let current: Exchange | undefined;

  const calls = {
    async listen(id: number, port: number, mostBodyBytes: number): Promise<number> {
      const server = createServer(
        { noDelay: true, requireHostHeader: false },
        (request, response) => {
          receive(request, mostBodyBytes).then(
            (facts) => {
              if (servers.get(id) === server)
                waiting.push({ server: id, request, response, ...facts });
              wake();
            },
            () => response.writeHead(400, { Connection: 'close' }).end(),
          );
        },
      );
      await once(server.listen(port, '127.0.0.1'), 'listening');
      servers.set(id, server);
      return (server.address() as AddressInfo).port;
    },
    stopListening(id: number): void {
      const server = servers.get(id);
      server?.close();
      server?.closeAllConnections();
      servers.delete(id);
      waiting = waiting.filter((each) => each.server !== id);
    },
    requestCount: (): number => waiting.length,
    nextRequest(): object | undefined {
      current = waiting.shift();
      if (!current) return undefined;
      const { server, request, path, query, bodyBytes } = current;
      const { host, origin } = request.headers;
      return { server, method: request.method, path, query, host, origin, bodyBytes };
    },
    body: (): Uint8Array | undefined => current?.body,
    respond(status: number, type: string, headers: string, body: Uint8Array): void {
      if (!current) return;
      setHeaders(current.response, headers);
      if (status !== 200) current.response.setHeader('Connection', 'close');
      current.response
        .writeHead(status, { 'Content-Type': type, 'Content-Length': body.length })
        .end(body);
    },
    sendFile(root: string, headers: string): void {
      if (!current) return;
      const { request, response, path } = current;
      setHeaders(response, headers);
      // The engine has already judged the path, hidden names included.
      const options: send.SendOptions = {
        root,
        dotfiles: 'allow',
        index: ['index.html', 'index.htm'],
      };
      send(request, path.split('/').map(encodeURIComponent).join('/'), options).pipe(response);
    },
  };
  return { calls };
}
