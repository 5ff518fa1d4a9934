// The wasm build against loopback servers. `.ci/wasm` builds it and runs this.

import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer } from "node:http";
import { test } from "node:test";

import edge from "./target/node/edge.js";

const ZOE = '{"name":"Zoë","age":36}';

/** Answers with each of `script` in turn, and repeats the last. */
async function serve(context, ...script) {
  const requests = [];
  const server = createServer(async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    requests.push({ headers: request.headers, body });
    script[Math.min(requests.length, script.length) - 1](response);
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  context.after(() => server.close().closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}/v1`, requests, server };
}

const status = (code, headers) => (response) => response.writeHead(code, headers).end("{}");
const reply = (content) => (response) =>
  response
    .writeHead(200, { "content-type": "application/json" })
    .end(JSON.stringify({ choices: [{ message: { content }, finish_reason: "stop" }] }));

test("an extraction backs off, asks again and gives the value", async (context) => {
  const { url, requests } = await serve(context, status(500), reply(ZOE.replace("36", "360")), reply('{"/age":36}'));
  assert.equal(await edge.extract(url), "Zoë 36 after 1 re-asks");
  assert.equal(requests.length, 3);
  assert.equal(requests[0].headers.authorization, "Bearer secret-key");
  assert.equal(JSON.parse(requests[0].body).messages.at(-1).content, "Zoë, 36");
});

test("a stream grows piece by piece", async (context) => {
  const { url } = await serve(context, (response) => {
    response.writeHead(200, { "content-type": "text/event-stream" });
    for (const content of ZOE) response.write(`data: ${JSON.stringify({ choices: [{ delta: { content } }] })}\n\n`);
    response.end("data: [DONE]\n\n");
  });
  assert.deepEqual([...new Set(await edge.stream(url))].filter(Boolean), ["Z", "Zo", "Zoë"]);
});

test("a batch waits out a rate limit given as a date", async (context) => {
  const { url } = await serve(context, status(429, { "retry-after": new Date().toUTCString() }), reply(ZOE));
  assert.equal(await edge.many(url, 50), 50);
});

test("a redirect does not take the key elsewhere", async (context) => {
  const elsewhere = await serve(context, reply(ZOE));
  const { url } = await serve(context, status(307, { location: `${elsewhere.url}/messages` }));
  await assert.rejects(edge.impatient(url, 60_000), /Status: redirects are not followed/);
  assert.equal(elsewhere.requests.length, 0);
});

test("a call that times out is hung up, and a closed port is named", async (context) => {
  let closed;
  const { url, server } = await serve(context, (response) => (closed = once(response, "close")));
  await assert.rejects(edge.impatient(url, 1000), /Timeout: /);
  await closed;
  await new Promise((resolve) => server.close(resolve).closeAllConnections());
  await assert.rejects(edge.impatient(url, 60_000), /Transport: /);
});
