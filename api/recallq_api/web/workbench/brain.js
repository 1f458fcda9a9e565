/** One brain, as the person who is signed in may use it. */

import { get, path, post, resultOf } from "../common/api.js";
import { address } from "../common/shell.js";
import { namedIn } from "./scope.js";

export class Brain {
  constructor(settings, me) {
    this.name = settings.name;
    this.settings = settings;
    this.me = me;
    /** The dimensions of scope that the token is held to. */
    this.pin = namedIn(me.scope);
    /** What was last typed into the forms, kept while the person moves between views. */
    this.drafts = {};
  }

  get isPinned() {
    return Object.keys(this.pin).length > 0;
  }

  get canWrite() {
    return this.settings.role !== "reader";
  }

  get canReview() {
    return this.settings.role === "admin";
  }

  get canAdminister() {
    return this.canReview && !this.isPinned;
  }

  /** The dimensions that every write and recall must name, less those that the token names for it. */
  get requiredScope() {
    return this.settings.require_scope.filter((name) => !(name in this.pin));
  }

  /** A template tag: brain.url`/sources/${id}`. */
  url(parts, ...values) {
    return path`/v1/brains/${this.name}` + path(parts, ...values);
  }

  address(view, params) {
    return address(view, { brain: this.name, ...params });
  }

  /** Reads its settings and epoch afresh. */
  async refresh(signal) {
    this.settings = await get(this.url``, { signal });
    return this.settings;
  }

  /** Submits a job, and gives its result. */
  async run(url, body, { signal, onProgress } = {}) {
    return resultOf(await post(url, body, { query: { wait: 1 }, signal }), { signal, onProgress });
  }
}
