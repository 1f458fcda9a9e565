import type { Problem } from "./types.js";

/** The base of every error from the service. Its message says what happened and what to do. */
export class RecallqError extends Error {
  override name = "RecallqError";
}

/** The service did not answer. */
export class NotConnectedError extends RecallqError {
  override name = "NotConnectedError";
}

/** The service refused a request, or its job failed. */
export class ProblemError extends RecallqError {
  override name = "ProblemError";
  readonly status: number;
  /** Stable: programs may act on it. */
  readonly code: string;
  readonly field: string | undefined;

  constructor(readonly problem: Problem) {
    const { field, detail } = problem;
    super(field && !detail.includes(field) ? `${field}: ${detail}` : detail);
    this.status = problem.status;
    this.code = problem.code;
    this.field = field ?? undefined;
  }
}

/** A job outlasted the client's `timeoutMs`. The service goes on with it. */
export class WaitTimeoutError extends RecallqError {
  override name = "WaitTimeoutError";

  constructor(readonly jobId: string) {
    super(`Job ${jobId} has not ended yet, and goes on. Check that the workers run, or raise \`timeoutMs\`.`);
  }
}
