/** Calling the service as the browser's session. Every failure is thrown as a `Problem`. */

import { stageName, words } from "./format.js";

const TIMEOUT_MS = 30_000;
const POLL_SECONDS = 1;
const RETRY_MS = 1000;

/** Fires `unauthorized` when the service no longer knows the session. */
export const sessionEvents = new EventTarget();

export class Problem extends Error {
  /** `uncertain`: a change was sent and its answer was lost, so it may have been made. */
  constructor({ detail, status = 0, code, field, stage, uncertain = false }) {
    super(forPeople(detail, field, stage));
    Object.assign(this, { status, code, field, stage, uncertain });
  }
}

/** The service writes for programs. A person knows `sources[0].text` as “Text”, but typed a filter's keys themselves. */
function forPeople(detail, field, stage) {
  const name =
    field &&
    !/\b(where|metadata)\./.test(field) &&
    words(
      field
        .replace(/\[\d+\]/g, "")
        .split(".")
        .at(-1),
    );
  const label = name && `“${name[0].toUpperCase()}${name.slice(1).replace(/\bid\b/, "ID")}”`.replace("“Id”", "“ID”");
  const text = label ? detail.replace(`\`${field}\``, () => label) : detail;
  return stage ? text.replace(stage, stageName) : text;
}

/** Whether the same call may succeed later: the service is down, slow or busy, and has not refused it. */
export const isTemporary = (error) => error.code === "unreachable" || error.status === 429 || error.status >= 500;

/** A template tag that makes each value one segment of a path: path`/v1/jobs/${id}`. */
export function path(parts, ...values) {
  if (values.some((value) => value === "." || value === "..")) {
    throw new Problem({
      code: "invalid",
      detail: "A browser cannot put the ID `.` or `..` in an address. Use the command line.",
    });
  }
  return String.raw(parts, ...values.map(encodeURIComponent));
}

/**
 * Options: `query` (empty values are left out, and a list is repeated), `body` (JSON, unless a Blob),
 * `headers`, `signal` and `timeout`. Gives the answer's `headers` and its `body`: parsed if it is JSON, else a Blob.
 */
export async function exchange(method, url, { query = {}, body, headers, signal, timeout = TIMEOUT_MS } = {}) {
  const pairs = Object.entries(query).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  const search = new URLSearchParams(pairs.filter(([, value]) => (value ?? "") !== ""));
  const uncertain = method !== "GET";
  let response, answer;
  try {
    response = await fetch(search.size ? `${url}${url.includes("?") ? "&" : "?"}${search}` : url, {
      method,
      // The cookie counts only with this header, which another site cannot make a browser send.
      headers: { "X-Recallq-Session": "1", ...headers },
      body: body instanceof Blob ? body : JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.any([AbortSignal.timeout(timeout), ...(signal ? [signal] : [])]),
    });
    const isJson = /[/+]json(;|$)/.test(response.headers.get("Content-Type"));
    answer = response.status === 204 ? null : await (isJson ? response.json() : response.blob());
  } catch {
    signal?.throwIfAborted();
    throw new Problem({
      code: "unreachable",
      detail: "The service did not answer. Check that it is running.",
      uncertain,
    });
  }
  signal?.throwIfAborted();
  if (response.status === 401) sessionEvents.dispatchEvent(new Event("unauthorized"));
  if (response.ok) return { body: answer, headers: response.headers };
  if (answer?.code) throw new Problem(answer);
  // Not the service's own word, but a proxy's.
  const detail = `The service answered ${response.status}. Try again shortly.`;
  throw new Problem({
    status: response.status,
    code: "unexpected",
    detail,
    uncertain: uncertain && response.status >= 500,
  });
}

const request = async (...call) => (await exchange(...call)).body;

export const get = (url, options) => request("GET", url, options);
export const post = (url, body, options) => request("POST", url, { body, ...options });
export const put = (url, body, options) => request("PUT", url, { body, ...options });
export const patch = (url, body, options) => request("PATCH", url, { body, ...options });
export const remove = (url, options) => request("DELETE", url, options);

/** The items of every page. For lists that are short by nature. */
export async function getAll(url, { query, ...options } = {}) {
  const items = [];
  let after = null;
  do {
    const page = await get(url, { query: { limit: 1000, ...query, after }, ...options });
    items.push(...page.items);
    after = page.next;
  } while (after);
  return items;
}

export const isUnfinished = (job) => job.status === "queued" || job.status === "running";

/** Makes a call again every second for as long as it fails temporarily. `onFailure` hears of each such failure. */
export async function patiently(call, onFailure) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!isTemporary(error)) throw error;
      onFailure(error);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
  }
}

/**
 * Follows a job to its end and gives its result. `onProgress` sees each state, at most `wait` seconds apart. With
 * `onOutage`, an outage is reported there and waited out: a stored job goes on, whether or not it can be watched.
 */
export async function resultOf(job, { signal, onProgress, onOutage, wait = POLL_SECONDS } = {}) {
  const look = () => get(path`/v1/jobs/${job.id}`, { query: { wait }, signal });
  onProgress?.(job);
  while (isUnfinished(job)) {
    job = await (onOutage ? patiently(look, onOutage) : look());
    onProgress?.(job);
  }
  if (job.status === "succeeded") return job.result;
  throw new Problem(job.error ?? { code: "cancelled", detail: "The job was cancelled." });
}

/** Leaving a view aborts its calls, which is no failure. */
export const isAbort = (error) => error?.name === "AbortError";
