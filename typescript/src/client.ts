import { batches, checked, checkedFilters, json, segment } from "./encoding.js";
import { ProblemError } from "./errors.js";
import { Exchange, resultOf, type Submit } from "./exchange.js";
import * as turns from "./turns.js";
import type * as T from "./types.js";
import type { Schemas } from "./types.js";

/** Failures that say nothing about the question: an erasure or a restart of Redis met the recall in flight. */
const ASK_AGAIN = ["result_erased", "job_lost"];
const RECALL_ATTEMPTS = 3;
const TURN_HISTORY = 10;

/** A client for one brain. Its methods are the Python client's, in camelCase. */
export class Client {
  /** The brain that calls go to. */
  readonly brain: string;
  readonly #options: T.ClientOptions;
  readonly #exchange: Exchange;
  readonly #warn = (warning: string) => (this.#options.onWarning ?? console.warn)(warning);

  constructor(options: T.ClientOptions) {
    this.brain = options.brain ?? "default";
    this.#options = options;
    this.#exchange = new Exchange(options);
  }

  /** A client for another brain. */
  forBrain(brain: string): Client {
    segment(brain);
    return new Client({ ...this.#options, brain });
  }

  // Asking

  /**
   * Stores what is new in a conversation so far, and recalls for what the user said last. If the assistant spoke last,
   * it only stores. `labels` are an append's, and the other options a recall's.
   */
  async turn<M extends T.Message>(id: string, given: readonly M[], options: T.TurnOptions = {}): Promise<T.Turn<M>> {
    const { labels, ...asked } = checkedFilters(options);
    const { scope, for_all, operation, signal } = asked;
    if (operation) throw new TypeError("A turn is stored too, and no write takes an `operation`. Give its scope.");
    const messages = given.map(turns.withoutMemory);
    const said = messages.filter((message) => !turns.isSystems(message));
    const plain = { messages, result: null, error: null };
    if (!said.length) return plain;
    try {
      const append = { scope: scope ?? {}, for_all, ...labels, so_far: true, signal };
      (await this.submitAppend(id, said, append)).warnings?.forEach(this.#warn);
    } catch (error) {
      if (!(error instanceof ProblemError && error.code === "erased")) throw error;
      this.#warn(error.message);
    }
    const asking = messages.map(turns.isUsers).lastIndexOf(true);
    if (asking < 0 || turns.isAssistants(said.at(-1)!)) return plain;
    const query = turns.queryOf(messages[asking]!, this.#warn);
    const recall: T.RecallOptions = {
      on_channel_failure: "partial",
      deadline_seconds: 10,
      context_tokens: asked.context_bytes ? null : 1500,
      profile: Boolean(scope?.user_id) && asked.mode !== "history",
      history: messages.slice(0, asking).slice(-TURN_HISTORY),
      in_prompt: { source_id: id, messages: said.length },
      ...asked,
      format: "text",
    };
    if (!query && !recall.profile) return plain;
    const hurried = new Client(this.#options);
    if (recall.deadline_seconds) hurried.#exchange.hurry(1000 * recall.deadline_seconds);
    try {
      const result = await hurried.recall(query, recall);
      if (result.context.items.length) messages[asking] = turns.withMemory(messages[asking]!, result.text!);
      return { ...plain, result };
    } catch (error) {
      if (!turns.isPassing(error)) throw error;
      this.#warn(`The recall failed, and the turn goes on without memory. ${error.message}`);
      return { ...plain, error };
    }
  }

  /** Gets a context for a question. With a scope and no query, gets that scope's claims and newest items. */
  async recall(query: string | null, { cache = true, signal, ...options }: T.RecallOptions = {}): Promise<T.Result> {
    const headers = cache ? undefined : { "Cache-Control": "no-cache" };
    return this.#ask("recalls", { body: { query, ...checkedFilters(options) }, headers, signal });
  }

  /** Asks for what `previous` lacked, and gets only new items. It is a result with `iterative`, or its continuation. */
  async followup(
    previous: T.Result | string,
    followups: string | readonly string[],
    { signal }: T.CallOptions = {},
  ): Promise<T.Result> {
    const continuation = typeof previous === "string" ? previous : previous.iterative?.continuation;
    if (!continuation)
      throw new TypeError("This result has no continuation. Get one with `recall(query, {iterative: {}})`.");
    return this.#ask("followups", { body: { continuation, followups: [followups].flat() }, signal });
  }

  /** Reads an item's span with what stands before and after it in its source. */
  async evidence(
    item: T.Item | T.Attribution,
    { around_bytes, signal, ...query }: T.Within & { around_bytes?: number } = {},
  ): Promise<Schemas["Evidence"]> {
    const { id, version, message_id, revision, bytes } = "source" in item ? item.source : item;
    const body = { source_id: id, version, message_id, revision, bytes, around_bytes };
    return this.request("POST", this.#path("evidence"), { body, query, signal });
  }

  /** Looks around the vertices in `start`. With none, gets an overview. */
  async explore({ signal, ...options }: T.ExploreOptions = {}): Promise<Schemas["GraphView"]> {
    return this.#work(this.#path("graphs", "views"), { body: checkedFilters(options), signal });
  }

  /** Finds the shortest paths between two vertices. */
  async paths(start: string, end: string, { signal, ...options }: T.PathOptions = {}): Promise<Schemas["GraphView"]> {
    return this.#work(this.#path("graphs", "paths"), { body: { start, end, ...checkedFilters(options) }, signal });
  }

  // Sources

  /** Stores a document, and returns once it can be recalled. Other text under the same `id` is a new version. */
  async add(text: string, { idempotencyKey, signal, ...fields }: T.AddOptions = {}): Promise<T.Written> {
    const body = { sources: [{ text, ...checked(fields) }] };
    return (await this.#write(this.#path("sources"), { body, idempotencyKey, signal }))[0]!;
  }

  /** Stores any number of documents and conversations, in batches. A batch is stored whole or not at all. */
  async addMany(
    sources: Iterable<T.Source> | AsyncIterable<T.Source>,
    { signal, ...query }: T.Within = {},
  ): Promise<T.Written[]> {
    const written: T.Written[] = [];
    for await (const batch of batches(sources)) {
      written.push(
        ...(await this.#write(this.#path("sources"), { body: { sources: batch.map(checked) }, query, signal })),
      );
    }
    return written;
  }

  /** Adds messages to a conversation, which is created if needed. A message whose ID it has is not added again. */
  async append(id: string, messages: readonly T.Message[], options: T.AppendOptions = {}): Promise<T.Written> {
    return (await this.#write(this.#path("sources", id, "messages"), appending(messages, options)))[0]!;
  }

  /** `append`, without waiting for the index: it returns once the messages are stored for good. */
  async submitAppend(
    id: string,
    messages: readonly T.Message[],
    options: T.AppendOptions = {},
  ): Promise<T.Job<Schemas["IngestResult"]>> {
    return this.#exchange.submit(this.#path("sources", id, "messages"), appending(messages, options));
  }

  /** Replaces a message's text. It keeps its place and its date, and the old text is history. */
  async editMessage(
    sourceId: string,
    messageId: string,
    text: string,
    { idempotencyKey, signal, ...query }: T.Within & T.SubmitOptions = {},
  ): Promise<T.Written> {
    const path = this.#path("sources", sourceId, "messages", messageId);
    return (await this.#write(path, { method: "PUT", body: { text }, query, idempotencyKey, signal }))[0]!;
  }

  /** Stores files by their names, and returns a report on each once it has been read. */
  async upload(
    files: Record<string, Blob>,
    { idempotencyKey, signal, allow_secrets, include_private, ...labels }: T.UploadOptions = {},
  ): Promise<Schemas["UploadResult"]> {
    const body = new FormData();
    body.append("labels", json(checked(labels)));
    for (const [name, file] of Object.entries(files)) {
      // A form would send these as %22, %0D and %0A, and the file would be stored under another name.
      if (/["\r\n]/.test(name)) throw new TypeError(`A file's name must hold no quote or line break: ${json(name)}.`);
      body.append("file", file, name);
    }
    return this.#work(this.#path("files"), { body, query: { allow_secrets, include_private }, idempotencyKey, signal });
  }

  /** Reads a source whole: its newest version, unless another is named. */
  async source(id: string, { signal, ...query }: T.Within & { version?: number } = {}): Promise<T.StoredSource> {
    return this.request("GET", this.#path("sources", id), { query, signal });
  }

  /** Goes through the sources, in the order of their IDs. */
  async *sources(filters: T.SourceFilters = {}): AsyncGenerator<T.SourceSummary> {
    // A URL cannot hold an empty list, and leaving it out would list everything.
    if (filters.source_ids?.length === 0 || filters.collections?.length === 0) return;
    yield* this.#exchange.pages<T.SourceSummary>(this.#path("sources"), checked(filters));
  }

  /** Goes through a source's versions, newest first. */
  versions(id: string, within: T.Within = {}): AsyncGenerator<T.SourceSummary> {
    return this.#exchange.pages(this.#path("versions", id), within);
  }

  /** Takes a source out of recall and keeps its history. It comes back if it is sent again. */
  async retire(id: string, { signal, ...query }: T.Within = {}): Promise<void> {
    await this.#exchange.send("POST", this.#path("sources", id, "retire"), { query, signal });
  }

  /** Pins a message to its user's profile, or hides it from there. A document has no `messageId`; null unmarks. */
  async markProfile(
    sourceId: string,
    messageId: string | null,
    mark: Schemas["ProfileMark"]["mark"],
    { signal, ...query }: T.Within = {},
  ): Promise<void> {
    const body = { source_id: sourceId, message_id: messageId, mark };
    await this.#exchange.send("PUT", this.#path("profile", "marks"), { body, query, signal });
  }

  /** Goes through what is pinned to one user's profile, or hidden from it. */
  profileMarks(within: T.Within = {}): AsyncGenerator<Schemas["MarkedLine"]> {
    return this.#exchange.pages(this.#path("profile", "marks"), within);
  }

  // Claims

  /** Proposes a claim, and returns it once it can be recalled. A support may be just a source's ID. */
  async propose(
    subject: string,
    predicate: string,
    value: Schemas["NewClaim"]["value"],
    supports: readonly (string | Schemas["NewSupport"])[],
    { signal, ...fields }: T.ClaimOptions = {},
  ): Promise<T.Claim> {
    const cited = supports.map((support) => (typeof support === "string" ? { source_id: support } : support));
    const body = { subject, predicate, value, supports: cited, ...checked(fields) };
    return this.request("POST", this.#path("claims"), { body, signal });
  }

  /** Accepts or rejects a claim. `revision` must be its newest. */
  async review(
    id: string,
    decision: Schemas["Review"]["decision"],
    { signal, revision, withhold_evidence, note, ...query }: Omit<Schemas["Review"], "decision"> & T.Within,
  ): Promise<T.Claim> {
    const body = { decision, revision, withhold_evidence, note };
    return this.request("POST", this.#path("claims", id, "review"), { body, query, signal });
  }

  /** Reads a claim's newest revision. */
  async claim(id: string, { signal, ...query }: T.Within = {}): Promise<T.Claim> {
    return this.request("GET", this.#path("claims", id), { query, signal });
  }

  /** Goes through the claims. */
  claims(filters: T.ClaimFilters = {}): AsyncGenerator<T.Claim> {
    return this.#exchange.pages(this.#path("claims"), filters);
  }

  // Erasing

  /** Erases a document or a conversation, with its history and all that was derived from it. */
  async eraseSource(id: string, { signal, ...query }: T.Within = {}): Promise<void> {
    await this.request("DELETE", this.#path("sources", id), { query, signal });
  }

  /** Erases one message of a conversation. */
  async eraseMessage(sourceId: string, messageId: string, { signal, ...within }: T.Within = {}): Promise<void> {
    await this.request("DELETE", this.#path("messages", messageId), {
      query: { source_id: sourceId, ...within },
      signal,
    });
  }

  /** Erases a claim. */
  async eraseClaim(id: string, { signal, ...query }: T.Within = {}): Promise<void> {
    await this.request("DELETE", this.#path("claims", id), { query, signal });
  }

  /** Erases everything in the brain that has this `user_id` in its scope. */
  async eraseUser(userId: string, { signal }: T.CallOptions = {}): Promise<void> {
    await this.request("DELETE", this.#path("users", userId), { signal });
  }

  /** Erases this client's brain, with all that it holds. */
  async eraseBrain({ signal }: T.CallOptions = {}): Promise<void> {
    await this.request("DELETE", this.#path(), { signal });
  }

  // Brains and tokens

  /** Creates this client's brain, or leaves it as it is. */
  async createBrain({ signal, ...body }: Schemas["BrainSettings"] & T.CallOptions = {}): Promise<Schemas["Brain"]> {
    return this.request("PUT", this.#path(), { body, signal });
  }

  /** Reads what the brain holds, and what work it has waiting. */
  async status({ signal }: T.CallOptions = {}): Promise<Schemas["BrainStatus"]> {
    return this.request("GET", this.#path("status"), { signal });
  }

  /** Goes through what the brain has used: today, and then each earlier day on which it was used. */
  usage(options: T.CallOptions = {}): AsyncGenerator<Schemas["Usage"]> {
    return this.#exchange.pages(this.#path("usage"), options);
  }

  /** Makes a token with a role on each brain that is named. Its secret is shown only here. */
  async createToken(
    name: string,
    roles: Schemas["NewToken"]["roles"],
    { signal, ...options }: T.TokenOptions = {},
  ): Promise<Schemas["IssuedToken"]> {
    return this.request("POST", "/v1/tokens", { body: { name, roles, ...checked(options) }, signal });
  }

  /** Revokes a token at once. */
  async revokeToken(id: string, { signal }: T.CallOptions = {}): Promise<void> {
    await this.request("DELETE", `/v1/tokens/${segment(id)}`, { signal });
  }

  // Any other route

  /** Calls a route by its path, such as `/v1/me`, with the same retries and errors. */
  request<Reply = unknown>(method: string, path: string, options?: T.RequestOptions): Promise<Reply> {
    return this.#exchange.call(method.toUpperCase(), path, options);
  }

  /** Waits for a job to end, and returns what it made. */
  async wait<Made>(job: T.Job<Made>, options: T.CallOptions = {}): Promise<Made> {
    return this.#result(await this.#exchange.finish(job, options));
  }

  #path(...segments: string[]): string {
    return `/v1/brains/${[this.brain, ...segments].map(segment).join("/")}`;
  }

  async #ask(route: string, options: T.RequestOptions): Promise<T.Result> {
    for (let attempt = 1; ; attempt++) {
      const job = await this.#exchange.work<T.Result>(this.#path(route), options);
      if (attempt === RECALL_ATTEMPTS || !ASK_AGAIN.includes(job.error?.code ?? "")) return this.#result(job);
    }
  }

  async #write(path: string, options: Submit): Promise<T.Written[]> {
    return (await this.#work<Schemas["IngestResult"]>(path, options)).sources;
  }

  async #work<Made>(path: string, options: Submit): Promise<Made> {
    return this.#result(await this.#exchange.work<Made>(path, options));
  }

  #result<Made>(job: T.Job<Made>): Made {
    job.warnings?.forEach(this.#warn);
    return resultOf(job);
  }
}

function appending(
  messages: readonly T.Message[],
  { idempotencyKey, signal, ...labels }: T.AppendOptions,
): T.RequestOptions {
  return { body: { messages, ...checked(labels) }, idempotencyKey, signal };
}
