/** Calling the service as the browser's session. Every failure is thrown as a `Problem`. */

const TIMEOUT_MS = 30_000;
const POLL_SECONDS = 1;

/** Fires `unauthorized` when the service no longer knows the session. */
export const sessionEvents = new EventTarget();

export class Problem extends Error {
  constructor({ detail, status = 0, code, field, stage }) {
    super(detail);
    Object.assign(this, { status, code, field, stage });
  }
}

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
 * Options: `query` (empty values are left out), `body` (JSON, unless a Blob or FormData), `headers`, `signal`, `timeout`,
 * and `asText` for a reply that is not to be parsed.
 */
export async function request(method, url, { query = {}, body, headers, signal, timeout = TIMEOUT_MS, asText } = {}) {
  const search = new URLSearchParams(Object.entries(query).filter(([, value]) => (value ?? "") !== ""));
  let response, text;
  try {
    response = await fetch(search.size ? `${url}?${search}` : url, {
      method,
      // The cookie counts only with this header, which another site cannot make a browser send.
      headers: { "X-Recallq-Session": "1", ...headers },
      body: body instanceof Blob || body instanceof FormData ? body : JSON.stringify(body),
      cache: "no-store",
      signal: AbortSignal.any([AbortSignal.timeout(timeout), ...(signal ? [signal] : [])]),
    });
    text = await response.text();
  } catch {
    signal?.throwIfAborted();
    throw new Problem({
      code: "unreachable",
      detail: "The service did not answer. Check that it is running, and try again.",
    });
  }
  signal?.throwIfAborted();
  if (response.status === 401) sessionEvents.dispatchEvent(new Event("unauthorized"));
  if (response.ok && asText) return text;
  const isJson = response.headers.get("Content-Type")?.includes("json") && text;
  if (response.ok) return isJson ? JSON.parse(text) : null;
  const detail = `The service answered ${response.status}. Try again shortly.`;
  throw new Problem({ status: response.status, code: "unexpected", detail, ...(isJson && JSON.parse(text)) });
}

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

/** Follows a job to its end and gives its result. `onProgress` sees each state, at most `wait` seconds apart. */
export async function resultOf(job, { signal, onProgress, wait = POLL_SECONDS } = {}) {
  onProgress?.(job);
  while (isUnfinished(job)) {
    job = await get(path`/v1/jobs/${job.id}`, { query: { wait }, signal });
    onProgress?.(job);
  }
  if (job.status === "succeeded") return job.result;
  throw new Problem(job.error ?? { code: "cancelled", detail: "The job was cancelled." });
}

/** Leaving a view aborts its calls, which is no failure. */
export const isAbort = (error) => error?.name === "AbortError";
