import { readFileSync } from 'node:fs';
import type { Server } from 'node:http';
import type { Socket } from 'node:net';
import { createSecureContext, TLSSocket } from 'node:tls';
import { keepFresh } from '../../../core/system/files/fresh.ts';
import { keyFileIn } from './certificate.ts';

/** The first byte of a TLS connection, with which no HTTP request begins. */
const HANDSHAKE = 0x16;
const GREETING_MS = 30_000;

/** Makes the server answer TLS, which hosts speak, on the port where our own hooks and commands speak plain HTTP. */
export function acceptTls(server: Server, tlsDir: () => string | undefined, fault: (error: unknown) => void): void {
  const keyFile = (): string => keyFileIn(tlsDir() ?? '');
  const secureContext = keepFresh(
    () => [keyFile()],
    () => createSecureContext({ key: readFileSync(keyFile()), cert: readFileSync(keyFile()) }),
  );
  const [serveHttp] = server.listeners('connection');
  server.removeAllListeners('connection').on('connection', (socket: Socket) => {
    const drop = (): void => void socket.destroy();
    const late = setTimeout(drop, GREETING_MS).unref();
    const serve = (stream: Socket): void => {
      clearTimeout(late);
      socket.off('end', drop);
      serveHttp?.call(server, stream);
    };
    socket.on('error', drop).once('end', drop);
    socket.once('data', (first: Buffer) => {
      socket.pause().unshift(first);
      if (first[0] !== HANDSHAKE) return serve(socket.resume());
      try {
        const secure = new TLSSocket(socket, { isServer: true, secureContext: secureContext() });
        secure.on('error', drop).once('secure', () => serve(secure));
      } catch (error) {
        fault(error);
        drop();
      }
    });
  });
}
