import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { listen } from '../../emulator/loopback.ts';

/** Stored webhooks name this port. It is below the range that systems hand out, so a test can count on getting it. */
const PORT = 18474;

/** Receives what the fixtures' stacks send out. `answerFor` gives the status and body of the reply for a path. */
export async function startFixtureReceiver(answerFor = () => [204]) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ path: request.url, headers: request.headers, body: await text(request) });
    const [status, body] = answerFor(request.url);
    response.writeHead(status).end(body);
  });
  const { url } = await listen(server, PORT);
  return { url, requests, close: () => server.close().closeAllConnections() };
}
