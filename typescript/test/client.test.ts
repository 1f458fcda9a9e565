// tests/acceptance/test_typescript.py compiles this outside the checkout, against the packed client, and runs it on a
// real service. Faults are made by a `fetch` that stands between the two.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { test } from "node:test";

import {
  Client,
  type ClientOptions,
  NotConnectedError,
  ProblemError,
  type Result,
  WaitTimeoutError,
} from "recallq-client";

const service = { url: process.env.RECALLQ_URL!, token: process.env.RECALLQ_TOKEN! };
const ana = { user_id: "ana" };

async function newBrain(): Promise<Client> {
  const client = new Client({ ...service, brain: `ts-${randomUUID()}` });
  await client.createBrain();
  return client;
}

const through = ({ brain }: Client, options: Partial<ClientOptions>) => new Client({ ...service, brain, ...options });
const cited = (result: Result) => result.context.items.map((item) => item.source.id);

async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}

/** The service carries the first request out, but its reply is lost. */
function losingOneReply(): typeof fetch {
  let lost = false;
  return async (url, request) => {
    const response = await fetch(url, request);
    if (lost) return response;
    lost = true;
    await response.text();
    throw new TypeError("fetch failed");
  };
}

test("every method takes a scope in either spelling, and a message can be edited", async () => {
  const client = await newBrain();
  await client.add("Ben lives in Faro.", { id: "ben", scope: { user_id: "ben" } });
  await client.append("chat", [{ id: "a/1", role: "user", content: "I live in Lisbon." }], ana);
  await client.editMessage("chat", "a/1", "I live in Porto.", { scope: ana });
  const texts = (await client.recall("Where do I live?", ana)).context.items.map((item) => item.text);
  assert.deepEqual(texts, ["I live in Porto."]);
  assert.equal((await all(client.sources({ scope: ana }))).length, 1);
  await assert.rejects(client.recall("Faro", { user_id: "ben", scope: ana }), /two values/);
  await assert.rejects(client.eraseSource("ben", { scope: { user_id: undefined } }), TypeError);
});

test("a turn stores what is new once, and goes on when its recall fails", async () => {
  const client = await newBrain();
  await client.append("earlier", [{ role: "user", content: "I am allergic to peanuts." }], ana);
  const asked = `${"The caterer writes about the tables and chairs. ".repeat(1500)}\n\nWhat am I allergic to?`;
  const warnings: string[] = [];
  const onWarning = (warning: string) => void warnings.push(warning);
  const given = [
    { role: "system", content: "Be brief." },
    { role: "user", content: [{ type: "text", text: asked }] },
  ];
  const turn = await through(client, { fetch: losingOneReply(), onWarning }).turn("chat", given, ana);
  assert.deepEqual(cited(turn.result!), ["earlier"]);
  assert.equal(turn.messages[0], given[0]);
  assert.match(JSON.stringify(turn.messages[1]), /<memory>.*peanuts.*<.memory>.*caterer/);

  const noRecalls: typeof fetch = (url, request) =>
    String(url).includes("/recalls") ? Promise.reject(new TypeError("fetch failed")) : fetch(url, request);
  const longer = [...turn.messages, { role: "assistant", content: "Peanuts." }, { role: "user", content: "" }];
  const failed = await through(client, { fetch: noRecalls, retries: 0, onWarning }).turn("chat", longer, ana);
  assert.ok(failed.error instanceof NotConnectedError);
  assert.deepEqual(failed.messages.slice(0, 2), given);
  assert.match(warnings.join(), /32 KiB.*without memory/);
  const stored = (await client.source("chat")).messages!.map((message) => message.text);
  assert.deepEqual(stored, [asked, "Peanuts.", ""]);
  await assert.rejects(client.turn("chat", longer, { ...ana, limit: 0 }), ProblemError);

  let refused = 0;
  const busy: typeof fetch = async (url, request) => {
    if (!String(url).includes("/recalls")) return fetch(url, request);
    refused++;
    return new Response("", { status: 503, headers: { "Retry-After": "12" } });
  };
  const late = await through(client, { fetch: busy, retries: 1, onWarning }).turn("chat", longer, ana);
  assert.deepEqual([(late.error as ProblemError).status, refused], [503, 1]);
});

test("a turn takes Gemini's messages", async () => {
  const client = await newBrain();
  await client.append("earlier", [{ role: "user", parts: [{ text: "I am allergic to peanuts." }] }], ana);
  const asked = { role: "user", parts: [{ text: "What am I allergic to?" }] };
  const called = { role: "model", parts: [{ functionCall: { name: "clock", args: {} } }] };
  const returned = { role: "user", parts: [{ functionResponse: { name: "clock", response: {} } }] };
  const turn = await client.turn("chat", [asked, called, returned], { ...ana, profile: false });
  const memory = { text: `<memory>\n${turn.result!.text}</memory>\n\n` };
  assert.deepEqual(cited(turn.result!), ["earlier"]);
  assert.deepEqual(turn.messages, [{ role: "user", parts: [memory, ...asked.parts] }, called, returned]);

  const answered = await client.turn("chat", [...turn.messages, { role: "model", parts: [{ text: "Peanuts." }] }], ana);
  assert.equal(answered.result, null);
  assert.equal((await client.source("chat")).messages!.length, 4);
});

test("a document is stored, recalled, opened, retired and erased under an awkward ID", async () => {
  const [client, id] = [await newBrain(), "a/../b?c#d é%2F"];
  await client.add("Vault is old.", { id });
  const written = await client.add("Imogen signs off on Vault.", {
    id,
    occurred_at: new Date("2026-03-02"),
    metadata: { sev: 3 },
  });
  assert.deepEqual(written, { id, version: 2, outcome: "updated" });
  const result = await client.recall("Who signs off on Vault?", {
    where: { sev: { $gte: 3 } },
    occurred_from: new Date(0),
  });
  assert.deepEqual(cited(result), [id]);
  assert.equal((await client.evidence(result.context.items[0]!)).text, "Imogen signs off on Vault.");
  assert.equal((await client.source(id, { version: 1 })).text, "Vault is old.");
  assert.equal((await all(client.versions(id))).length, 2);
  await client.retire(id);
  assert.equal((await client.recall("Vault", { cache: false })).status, "no_match");
  await client.eraseSource(id);
  await assert.rejects(client.source(id), { name: "ProblemError", status: 404, code: "source_not_found" });
});

test("conversations stay with their users, and a pinned token with its scope", async () => {
  const client = await newBrain();
  await client.append("ana-1", [{ id: "m1", role: "user", content: [{ type: "text", text: "I drink tea." }] }], {
    scope: ana,
  });
  await client.wait(
    await client.submitAppend("ben-1", [{ speaker: "Ben", text: "I drink coffee." }], { scope: { user_id: "ben" } }),
  );
  assert.deepEqual(cited(await client.recall("What do I drink?", { scope: ana })), ["ana-1"]);
  const history = [{ role: "user", content: "Do you know what I drink?" }];
  assert.match((await client.recall("What is it?", { scope: ana, history, format: "text" })).text ?? "", /I drink tea/);
  const { id, token } = await client.createToken("ana", { [client.brain]: "reader" }, { scope: ana });
  assert.deepEqual(cited(await through(client, { token }).recall(null)), ["ana-1"]);
  await client.revokeToken(id);
  await assert.rejects(through(client, { token }).status(), { status: 401 });
  assert.ok((await client.usage().next()).value.bytes_stored > 0);
  await client.eraseMessage("ana-1", "m1", ana);
  await client.eraseUser("ben");
  assert.deepEqual(cited(await client.recall("drink")), []);
  await client.eraseBrain();
  await assert.rejects(client.status(), { status: 404 });
});

test("files, follow-ups, the explorer and claims work", async () => {
  const client = await newBrain();
  await client.upload(
    { "notes/é.md": new Blob(["# Billing\n\nBilling is owned by the Kestrel Team."]) },
    { collection: "ops" },
  );
  await client.add("The Kestrel Team is led by Imogen Achebe.", { id: "kestrel", title: "Kestrel Team" });
  const first = await client.recall("Who owns billing?", { limit: 1, iterative: {} });
  assert.deepEqual([cited(first), cited(await client.followup(first, "Kestrel Team"))], [["notes/é.md"], ["kestrel"]]);
  assert.ok((await client.explore({ start: ["kestrel"] })).edges.length);
  assert.ok((await client.paths("notes/é.md", "kestrel")).paths?.length);
  const { id, revision } = await client.propose("Kestrel Team", "led by", "Imogen Achebe", ["kestrel"]);
  await client.review(id, "accepted", { revision });
  assert.deepEqual(await all(client.claims({ review: "accepted" })), [await client.claim(id)]);
  await client.eraseClaim(id);
  assert.deepEqual(await all(client.claims()), []);
});

test("many sources go in batches, and a listing goes through its pages", async () => {
  const requests: string[] = [];
  const counting: typeof fetch = (url, request) => (requests.push(`${request?.method} ${url}`), fetch(url, request));
  const client = through(await newBrain(), { fetch: counting });
  const sources = Array.from({ length: 1001 }, (_, n) => ({ id: `s${n}`, text: "Same.", metadata: { n } }));
  assert.equal((await client.addMany(sources)).length, 1001);
  assert.equal(requests.filter((request) => request.startsWith("POST")).length, 2);
  assert.equal(new Set((await all(client.sources({ where: { n: { $lt: 250 } } }))).map(({ id }) => id)).size, 250);
  assert.equal((await all(client.sources({ source_ids: ["s1", "s2"] }))).length, 2);
  assert.deepEqual(await all(client.sources({ source_ids: [] })), []);
});

test("a write whose reply is lost is sent again and stored once", async () => {
  const client = await newBrain();
  const { id } = await through(client, { fetch: losingOneReply() }).add("It has no ID.");
  await through(client, { fetch: losingOneReply() }).eraseSource(id);
  await through(client, { fetch: losingOneReply() }).upload({ "a.txt": new Blob(["A file."]) });
  const again = () => client.add("Nor has this.", { idempotencyKey: client.brain });
  assert.deepEqual(await again(), await again());
  assert.equal((await all(client.sources())).length, 2);
});

test("a request that is not safe to repeat is sent once", async () => {
  const client = through(await newBrain(), { fetch: losingOneReply() });
  await assert.rejects(client.createToken("once", { [client.brain]: "reader" }), NotConnectedError);
});

test("an overloaded service is tried again, but not past the timeout or the retries", async () => {
  const brain = await newBrain();
  let calls = 0;
  const refusing = (times: number, status: number, retryAfter: string): typeof fetch => {
    calls = 0;
    return async (url, request) =>
      calls++ < times
        ? new Response("<html>", { status, headers: { "Retry-After": retryAfter } })
        : fetch(url, request);
  };
  assert.equal((await through(brain, { fetch: refusing(2, 429, "0") }).status()).name, brain.brain);
  await assert.rejects(through(brain, { fetch: refusing(9, 503, "0"), retries: 1 }).status(), {
    code: "unexpected_reply",
  });
  assert.equal(calls, 2);
  await assert.rejects(through(brain, { fetch: refusing(9, 503, "60"), timeoutMs: 30_000 }).status(), { status: 503 });
  assert.equal(calls, 1);
  await assert.rejects(through(brain, { fetch: refusing(9, 503, "60") }).status({ signal: AbortSignal.timeout(20) }), {
    name: "TimeoutError",
  });
});

test("a job that outlasts the timeout goes on", async () => {
  const client = await newBrain();
  const job = { ...(await client.submitAppend("chat", [{ text: "Hello." }])), status: "queued" as const };
  await assert.rejects(through(client, { timeoutMs: 0 }).wait(job), WaitTimeoutError);
  assert.equal((await client.wait(job)).sources[0]?.id, "chat");
});

test("a mistake is named, by the compiler where it can be", async () => {
  const warnings: string[] = [];
  const client = through(await newBrain(), { onWarning: (warning) => warnings.push(warning) });
  // @ts-expect-error: there is no such option
  await assert.rejects(client.recall("x", { limt: 3 }), { code: "unknown_field", field: "limt" });
  // @ts-expect-error: there is no such channel
  await assert.rejects(client.recall("x", { channels: ["fuzzy"] }), ProblemError);
  // @ts-expect-error: a result has no such field
  assert.equal((await client.recall("x")).items, undefined);
  await client.add("A lone \ud800 surrogate.");
  assert.match(warnings.join(), /U\+FFFD/);
});

test("what would silently reach more than was meant is refused before it is sent", async () => {
  const client = new Client({ ...service, fetch: () => assert.fail("It was sent."), retries: 0 });
  const refused = [
    () => client.recall("x", { scope: { user_id: undefined } }),
    () => client.recall("x", { scope: undefined }),
    () => client.recall("x", { where: { $or: [{ tenant: undefined }] } }),
    () => client.recall("x", { where: { sev: { $ne: NaN } } }),
    () => client.recall("x", { metadata: { tenant: undefined } }),
    () => client.recall("x", { occurred_from: new Date("last week") }),
    () => client.addMany([{ text: "x", scope: { user_id: null as never } }]),
    () => all(client.sources({ user_id: undefined })),
    () => client.eraseSource(".."),
    () => client.eraseUser(""),
  ];
  for (const call of refused) await assert.rejects(call, TypeError, String(call));
  assert.throws(() => new Client({ ...service, url: "localhost:8787" }), /`url`/);
  assert.throws(() => new Client({ ...service, token: "a\nb" }), /`token`/);
});
