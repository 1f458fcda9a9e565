/** Names for the generated types, and the options of the client's methods. Fields are spelt as on the wire. */
import type { RecallqError } from "./errors.js";
import type { components, paths } from "./openapi.js";

/** Every model of the API, by its name in the OpenAPI document. */
export type Schemas = components["schemas"];

export type Attribution = Schemas["Attribution"];
export type Claim = Schemas["Claim"];
export type Item = Schemas["Item"];
export type Problem = Schemas["Problem"];
export type Result = Schemas["Result"];
export type Scope = Schemas["Scope"];
export type SourceSummary = Schemas["SourceSummary"];
export type StoredSource = Schemas["StoredSource"];
export type Written = Schemas["Written"];

export type Job<T> = Omit<Schemas["Job_Result_"], "result"> & { result: T | null };

/** A request with a `Date` allowed for each time. */
type WithDates<T> = {
  [K in keyof T]: K extends `${string}_${"at" | "time" | "from" | "before" | "until"}` ? T[K] | Date : T[K];
};

/** One turn: in recallq's own shape, or as OpenAI's, Anthropic's or Gemini's SDK takes or returns it. */
export type Message =
  WithDates<Schemas["Message"]> | { role: string; content?: unknown } | { role?: string; parts?: unknown[] };
export type Source = WithDates<Omit<Schemas["Source"], "messages">> & { messages?: readonly Message[] };

export interface ClientOptions {
  url: string;
  token: string;
  /** "default" if left out. */
  brain?: string;
  /** Bounds the time spent on retries and on waiting for a job. Ten minutes if left out. */
  timeoutMs?: number;
  /** For each request. 8 if left out. */
  retries?: number;
  /** In place of the global one. */
  fetch?: typeof fetch;
  /** Told of what the service mended in a write, such as a NUL, and of a turn's failed recall. `console.warn` if left out. */
  onWarning?: (warning: string) => void;
}

export interface CallOptions {
  /** Stops the call. A job that the service has accepted goes on. */
  signal?: AbortSignal;
}

export interface SubmitOptions extends CallOptions {
  /** Makes the call safe to repeat from another process. Retries within one call are safe without it. */
  idempotencyKey?: string;
}

export interface RequestOptions extends SubmitOptions {
  body?: unknown;
  query?: Record<string, unknown>;
  headers?: Record<string, string>;
}

/** Any dimension may stand beside `scope`, or in its place. */
type Scoped = Scope & { scope?: Scope };
type Filtered<T> = WithDates<Omit<T, "where">> & { where?: Where } & Scoped;
type Listing<P extends keyof paths> = Omit<NonNullable<paths[P]["get"]["parameters"]["query"]>, "after" | "limit">;

/** Holds one call to a scope, as a pinned token would be held. */
export type Within = Scoped & Pick<Listing<"/v1/brains/{brain}/sources">, "for_all" | "unowned"> & CallOptions;
export type RecallOptions = Filtered<Omit<Schemas["Recall"], "query" | "history">> & {
  /** The conversation's earlier messages, which the query may lean on. */
  history?: readonly Message[];
  /** False skips the cache. */
  cache?: boolean;
} & CallOptions;
export type TurnOptions = RecallOptions & { labels?: WithDates<Omit<Schemas["Append"], "messages" | "so_far">> };
export interface Turn<M> {
  /** The prompt: the messages as they were given, with the context in front of what the user said last. */
  messages: M[];
  /** Null if there was nothing to ask, or the recall failed. */
  result: Result | null;
  /** Why the recall failed. */
  error: RecallqError | null;
}
export type AddOptions = Omit<Source, "text" | "messages"> & Scoped & SubmitOptions;
export type AppendOptions = WithDates<Omit<Schemas["Append"], "messages">> & Scoped & SubmitOptions;
export type UploadOptions = Omit<AppendOptions, "so_far"> & { allow_secrets?: boolean; include_private?: boolean };
export type ClaimOptions = WithDates<Omit<Schemas["NewClaim"], "subject" | "predicate" | "value" | "supports">> &
  Scoped &
  CallOptions;
export type ExploreOptions = Filtered<Schemas["Explore"]> & CallOptions;
export type PathOptions = Filtered<Omit<Schemas["FindPaths"], "start" | "end">> & CallOptions;
export type TokenOptions = WithDates<Omit<Schemas["NewToken"], "name" | "roles">> & Scope & CallOptions;
export type SourceFilters = Filtered<Listing<"/v1/brains/{brain}/sources">> & CallOptions;
export type ClaimFilters = Listing<"/v1/brains/{brain}/claims"> & Scoped & CallOptions;

type Value = string | number | boolean | null | Date | readonly Value[] | { [key: string]: Value };
type Ordered = string | number | Date;

export interface Operators {
  $eq?: Value;
  $ne?: Value;
  $gt?: Ordered;
  $gte?: Ordered;
  $lt?: Ordered;
  $lte?: Ordered;
  $in?: readonly Value[];
  $nin?: readonly Value[];
  $contains?: Value;
  $exists?: boolean;
  $not?: Operators;
}

/** A filter on metadata, as in MongoDB. A dot in a key steps into an object. */
export interface Where {
  $and?: readonly Where[];
  $or?: readonly Where[];
  $not?: Where;
  [key: string]: Value | Operators | Where | readonly Where[] | undefined;
}
