/** Turning arguments into URLs and JSON, and refusing those that would lose their meaning on the way. */

const DIMENSIONS = ["project", "user_id", "agent_id", "session_id", "environment", "repositories", "areas"];
const MAX_BATCH_SOURCES = 1000;
/** A UTF-16 unit takes at most 3 bytes of UTF-8, so this many stay within a request's 32 MiB. */
const MAX_BATCH_UNITS = 8 * 2 ** 20;

type Scoped = { scope?: object | null };

/** A name as one segment of a path. */
export function segment(name: string): string {
  // `fetch` resolves "." and ".." however they are escaped, so they would name another route.
  if (typeof name !== "string" || ["", ".", ".."].includes(name)) {
    throw new TypeError(
      `An ID or a brain's name must be text other than "", "." and "..", not ${JSON.stringify(name)}.`,
    );
  }
  return encodeURIComponent(name);
}

/** `JSON.stringify` would send these as `null` or `{}`, which in a filter means something else. */
export function json(body: unknown): string {
  return JSON.stringify(body, function (this: Record<string, unknown>, key, value: unknown) {
    const given = this[key];
    const number = given instanceof Date ? given.getTime() : typeof given === "number" ? given : 0;
    if (given instanceof Map || given instanceof Set || !Number.isFinite(number)) {
      throw new TypeError(`\`${key}\` cannot be sent as JSON: ${String(given)}.`);
    }
    return value;
  });
}

export function queryString(query: Record<string, unknown>): string {
  const parameters = new URLSearchParams();
  const { scope, ...rest } = gathered(query as Scoped);
  for (const [name, value] of Object.entries({ ...rest, ...scope })) {
    for (const each of Array.isArray(value) ? value : [value]) {
      if (each === undefined || each === null) continue;
      parameters.append(
        name,
        each instanceof Date ? each.toISOString() : typeof each === "object" ? json(each) : String(each),
      );
    }
  }
  return parameters.toString();
}

/**
 * The options with each dimension moved into `scope`, so that every method takes both spellings. JSON drops what is
 * `undefined`, so `{user_id: session.user?.id}` must be refused here.
 */
function gathered<T extends Scoped>(options: T): T {
  if ("scope" in options) requireValue(options.scope, "scope");
  const scope: Record<string, unknown> = { ...options.scope };
  const rest: Record<string, unknown> = {};
  for (const [name, value] of Object.entries(scope)) {
    if (!DIMENSIONS.includes(name)) throw new TypeError(`\`scope.${name}\` is none of ${DIMENSIONS.join(", ")}.`);
    requireValue(value, `scope.${name}`);
  }
  for (const [name, value] of Object.entries(options)) {
    if (!DIMENSIONS.includes(name)) rest[name] = value;
    else if (json((scope[name] ??= requireValue(value, name))) !== json(value)) {
      throw new TypeError(`\`${name}\` is given twice, with two values: by itself and in \`scope\`.`);
    }
  }
  return (Object.keys(scope).length ? { ...rest, scope } : rest) as T;
}

/** The options as a request's body has them. */
export function checked<T extends Scoped & { where?: unknown }>(options: T): T {
  if (options.where) requireDefined(options.where, "where");
  return gathered(options);
}

/** As `checked`, for a read, in which `metadata` is a filter too. */
export function checkedFilters<T extends { scope?: object; where?: unknown; metadata?: unknown }>(options: T): T {
  if (options.metadata) requireDefined(options.metadata, "metadata");
  return checked(options);
}

function requireValue(value: unknown, place: string): unknown {
  if (value === undefined || value === null) {
    throw new TypeError(`\`${place}\` is ${value}, which would mean everybody. Give it a value, or leave it out.`);
  }
  return value;
}

function requireDefined(value: unknown, place: string): void {
  if (value === undefined) {
    throw new TypeError(`\`${place}\` is undefined, which would change the filter. Give it a value, or leave it out.`);
  }
  if (typeof value === "object" && value !== null) {
    for (const [name, child] of Object.entries(value)) requireDefined(child, `${place}.${name}`);
  }
}

/** Sources in groups that each fit in one request. */
export async function* batches<T>(sources: Iterable<T> | AsyncIterable<T>): AsyncGenerator<T[]> {
  let batch: T[] = [];
  let size = 0;
  for await (const source of sources) {
    const added = json(source).length;
    if (batch.length === MAX_BATCH_SOURCES || (batch.length && size + added > MAX_BATCH_UNITS)) {
      yield batch;
      [batch, size] = [[], 0];
    }
    batch.push(source);
    size += added;
  }
  if (batch.length) yield batch;
}
