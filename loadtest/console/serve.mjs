// Stands in for the server on loopback: the console's files, a session, a status, and a feed over a WebSocket.

import { createHash } from "node:crypto";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname } from "node:path";
import { FRAME_MS } from "./feed.mjs";

const WEB = new URL("../../src/console/web/", import.meta.url);
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".svg": "image/svg+xml" };
const FIXED = {
  "/empty.html": "<!doctype html><title>Empty</title>",
  "/api/v1/session": JSON.stringify({ name: "Benchmark", role: "commander" }),
};

/** Each connection gets its own feed from `newFeed`. */
export async function serve(newFeed) {
  const fixed = { ...FIXED, "/api/v1/status": JSON.stringify(newFeed().next(0).status) };
  const server = createServer(async (request, response) => {
    const path = new URL(request.url, "http://localhost").pathname.replace(/^\/$/, "/index.html");
    const body = fixed[path] ?? (await readFile(new URL(`.${path}`, WEB)).catch(() => null));
    response.writeHead(body === null ? 404 : 200, {
      "content-type": `${TYPES[extname(path)] ?? "application/json"}; charset=utf-8`,
      "content-security-policy": "default-src 'self'",
    });
    response.end(body ?? "{}");
  });
  server.on("upgrade", (request, socket) => stream(request, socket, newFeed()));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  return { url: `http://127.0.0.1:${server.address().port}`, close: () => server.close() };
}

function stream({ headers }, socket, feed) {
  const key = `${headers["sec-websocket-key"]}258EAFA5-E914-47DA-95CA-C5AB0DC85B11`;
  const protocol = headers["sec-websocket-protocol"]?.split(",")[0];
  const reply = [
    "HTTP/1.1 101 Switching Protocols",
    "Upgrade: websocket",
    "Connection: Upgrade",
    `Sec-WebSocket-Accept: ${createHash("sha1").update(key).digest("base64")}`,
    ...(protocol ? [`Sec-WebSocket-Protocol: ${protocol}`] : []),
  ];
  socket.write(`${reply.join("\r\n")}\r\n\r\n`);
  let held = 0;
  const timer = setInterval(() => {
    const frame = feed.next(held);
    held += frame.trails.segments.length;
    socket.write(textMessage(JSON.stringify(frame)));
  }, FRAME_MS);
  for (const event of ["end", "error"]) socket.on(event, () => socket.destroy());
  socket.on("close", () => clearInterval(timer)).resume();
}

/** For text of 126 bytes or more, which every frame is. */
function textMessage(text) {
  const payload = Buffer.from(text);
  const long = payload.length > 0xffff;
  const head = Buffer.alloc(long ? 10 : 4);
  head.set([0x81, long ? 127 : 126]);
  head.writeUIntBE(payload.length, long ? 4 : 2, long ? 6 : 2);
  return Buffer.concat([head, payload]);
}
