/** How a call goes over HTTP: its retries, its job and its errors. */
import { json, queryString, segment } from "./encoding.js";
import { NotConnectedError, ProblemError, WaitTimeoutError } from "./errors.js";
import type { CallOptions, ClientOptions, Job, Problem, RequestOptions } from "./types.js";

/** Under the 30 s after which many proxies drop a silent request. */
const LONG_POLL_MS = 25_000;
const REQUEST_TIMEOUT_MS = 120_000;
/** For the service to say why a job missed its deadline, and again for that reply to arrive. */
const GRACE_MS = 1_000;
const FIRST_PAUSE_MS = 200;
const LONGEST_PAUSE_MS = 10_000;
/** A service that has never answered is more likely absent than restarting, so the caller is told soon. */
const RETRIES_BEFORE_ANY_ANSWER = 2;

export type Submit = RequestOptions & { method?: "POST" | "PUT" };

interface Reply {
  status: number;
  headers: Headers;
  text: string;
}

export class Exchange {
  readonly #url: string;
  readonly #authorization: string;
  readonly #retries: number;
  readonly #fetch: typeof fetch | undefined;
  #timeoutMs: number;
  #requestTimeoutMs = REQUEST_TIMEOUT_MS;
  #hasAnswered = false;

  constructor({ url, token, timeoutMs = 600_000, retries = 8, fetch }: ClientOptions) {
    if (!/^https?:\/\/[^/?#@]+(\/[^?#]*)?$/i.test(url)) {
      throw new TypeError("`url` must be the service's address, such as http://127.0.0.1:8787.");
    }
    // `fetch` would quote a bad token in its error.
    if (typeof token !== "string" || !/^[!-~]+$/.test(token.trim())) {
      throw new TypeError("`token` is missing, or holds a character that no token has.");
    }
    this.#url = url.replace(/\/+$/, "");
    this.#authorization = `Bearer ${token.trim()}`;
    this.#timeoutMs = timeoutMs;
    this.#retries = retries;
    this.#fetch = fetch;
  }

  /** From now on, after about this long a call stops retrying, polling, and waiting for a reply. */
  hurry(ms: number): void {
    this.#timeoutMs = Math.min(this.#timeoutMs, ms + GRACE_MS);
    this.#requestTimeoutMs = ms + 2 * GRACE_MS;
  }

  /** The body of a successful response. It tries again for as long as that is safe and may help. */
  async call<T>(method: string, path: string, options: RequestOptions = {}): Promise<T> {
    const { reply, url } = await this.send(method, path, options);
    if (reply.status === 204 || reply.status === 404) return undefined as T;
    const parsed = parse(reply.text);
    if (parsed === undefined) throw unexpected(url, reply);
    return parsed as T;
  }

  async send(method: string, path: string, options: RequestOptions): Promise<{ reply: Reply; url: string }> {
    if (!path.startsWith("/")) throw new TypeError("A path must start with a slash, as in /v1/me.");
    const [url, query] = [this.#url + path, queryString(options.query ?? {})];
    const request = this.#request(method, options);
    const repeatable = method !== "POST" || options.idempotencyKey !== undefined;
    const deadline = Date.now() + this.#timeoutMs;
    let maybeDone = false;
    for (let attempt = 0; ; attempt++) {
      const reply = await this.#attempt(query ? `${url}?${query}` : url, request, options.signal);
      let again: boolean;
      if (reply instanceof NotConnectedError) {
        // `fetch` does not say whether the request was sent.
        maybeDone = true;
        again = repeatable && (this.#hasAnswered || attempt < RETRIES_BEFORE_ANY_ANSWER);
      } else {
        this.#hasAnswered = true;
        const { status } = reply;
        if ((status >= 200 && status < 300) || (maybeDone && method === "DELETE" && status === 404))
          return { reply, url };
        again = status === 429 || (repeatable && [502, 503, 504].includes(status));
      }
      const pause = pauseMs(attempt, reply instanceof NotConnectedError ? null : reply.headers.get("Retry-After"));
      if (!again || attempt >= this.#retries || Date.now() + pause > deadline) {
        throw reply instanceof NotConnectedError ? reply : refusal(url, reply);
      }
      await sleep(pause, options.signal);
    }
  }

  /** Starts a job. The key makes a retry find the first attempt's job. */
  submit<T>(path: string, { method = "POST", ...options }: Submit, waitMs = 0): Promise<Job<T>> {
    const query = { ...options.query, wait: waitMs / 1000 };
    return this.call(method, path, { ...options, query, idempotencyKey: options.idempotencyKey ?? randomKey() });
  }

  /** Waits for a job to end, however it ends. */
  async finish<T>(job: Job<T>, { signal }: CallOptions, deadline = Date.now() + this.#timeoutMs): Promise<Job<T>> {
    while (job.status === "queued" || job.status === "running") {
      const leftMs = deadline - Date.now();
      if (leftMs <= 0) throw new WaitTimeoutError(job.id);
      const query = { wait: Math.min(leftMs, LONG_POLL_MS) / 1000 };
      job = await this.call("GET", `/v1/jobs/${segment(job.id)}`, { query, signal });
    }
    return job;
  }

  /** Starts a job and waits for it to end. */
  async work<T>(path: string, options: Submit): Promise<Job<T>> {
    const deadline = Date.now() + this.#timeoutMs;
    return this.finish(await this.submit<T>(path, options, Math.min(this.#timeoutMs, LONG_POLL_MS)), options, deadline);
  }

  /** Goes through a list, fetching each page when it is reached. */
  async *pages<T>(path: string, { signal, ...filters }: CallOptions): AsyncGenerator<T> {
    let after: string | null | undefined;
    do {
      const page: { items: T[]; next?: string | null } = await this.call("GET", path, {
        query: { ...filters, after },
        signal,
      });
      yield* page.items;
      after = page.next;
    } while (typeof after === "string");
  }

  #request(method: string, { body, headers: extra, idempotencyKey }: RequestOptions): RequestInit {
    const headers = new Headers({ ...extra, Authorization: this.#authorization });
    if (idempotencyKey !== undefined) headers.set("Idempotency-Key", idempotencyKey);
    const isJson = body !== undefined && !(body instanceof FormData);
    if (isJson) headers.set("Content-Type", "application/json");
    // A redirect would turn a POST into a GET. recallq sends none.
    return { method, headers, body: isJson ? json(body) : body, redirect: "manual" };
  }

  async #attempt(url: string, request: RequestInit, signal?: AbortSignal): Promise<Reply | NotConnectedError> {
    signal?.throwIfAborted();
    const controller = new AbortController();
    const abort = () => controller.abort();
    // An upload takes as long as the line needs.
    const timer = request.body instanceof FormData ? undefined : setTimeout(abort, this.#requestTimeoutMs);
    signal?.addEventListener("abort", abort);
    try {
      const response = await (this.#fetch ?? fetch)(url, { ...request, signal: controller.signal });
      return { status: response.status, headers: response.headers, text: await response.text() };
    } catch (cause) {
      signal?.throwIfAborted();
      return new NotConnectedError(`${this.#url} did not answer. Check the URL, and that recallq is running.`, {
        cause,
      });
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abort);
    }
  }
}

/** What an ended job made. It throws if the job failed or was cancelled. */
export function resultOf<T>(job: Job<T>): T {
  if (job.status === "succeeded") return job.result as T;
  const detail = `Job ${job.id} was cancelled before it ended.`;
  throw new ProblemError(job.error ?? { title: "Conflict", status: 409, code: "cancelled", detail });
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

function refusal(url: string, reply: Reply): ProblemError {
  const problem = parse(reply.text) as Problem | null | undefined;
  return problem?.code && typeof problem.detail === "string" ? new ProblemError(problem) : unexpected(url, reply);
}

function unexpected(url: string, { status }: Reply): ProblemError {
  const detail = `${url} answered ${status}, but not as recallq does. Check the URL, and any proxy on the way.`;
  return new ProblemError({ title: "Unexpected reply", status, code: "unexpected_reply", detail });
}

/** The jitter keeps clients that were refused together from coming back together. */
function pauseMs(attempt: number, retryAfter: string | null): number {
  const backoff = Math.min(FIRST_PAUSE_MS * 2 ** attempt, LONGEST_PAUSE_MS);
  return (
    (retryAfter && /^\d+$/.test(retryAfter) ? 1000 * Number(retryAfter) : backoff / 2) + (Math.random() * backoff) / 2
  );
}

function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const wake = () => {
      clearTimeout(timer);
      signal?.removeEventListener("abort", wake);
      resolve();
    };
    const timer = setTimeout(wake, ms);
    signal?.addEventListener("abort", wake);
  });
}

/** Node 18, and a page that is served without TLS, have no `crypto.randomUUID`. A key need not be secret. */
function randomKey(): string {
  return globalThis.crypto?.randomUUID?.() ?? `${Date.now()}-${Math.random()}-${Math.random()}`;
}
