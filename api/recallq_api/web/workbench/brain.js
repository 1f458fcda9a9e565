/** One brain, as the person who is signed in may use it. */

import { get, path, post, resultOf } from "../common/api.js";
import { tabState } from "../common/preferences.js";
import { address } from "../common/shell.js";
import { isWithin, namedIn } from "./scope.js";

export class Brain {
  constructor(settings, me) {
    this.name = settings.name;
    this.settings = settings;
    this.me = me;
    /** The dimensions of scope that the token is held to. */
    this.pin = namedIn(me.scope);
    /** What lasts while the person moves between views, and not across a reload. */
    this.drafts = {};
  }

  get isPinned() {
    return Object.keys(this.pin).length > 0;
  }

  get canWrite() {
    return this.settings.role !== "reader";
  }

  /** Whether the token may change something of this scope. A pinned one reads what is shared, and cannot change it. */
  canChange(scope) {
    return this.canWrite && isWithin(scope, this.pin);
  }

  /** A manifest holds for a whole environment, so a token that is pinned to anything else cannot make one. */
  canDeployTo(environment = this.pin.environment) {
    return (
      this.canWrite &&
      Object.entries(this.pin).every(([name, value]) => name === "environment" && value === environment)
    );
  }

  get canReview() {
    return this.settings.role === "admin";
  }

  get canAdminister() {
    return this.canReview && !this.isPinned;
  }

  get canReadHistory() {
    return this.canReview || this.me.history;
  }

  /** The dimensions that a recall must name, less those that the token names for it. */
  get requiredScope() {
    return this.settings.require_scope.filter((name) => !(name in this.pin));
  }

  /** Those that a write must name: the user too, once the brain holds any user's items. */
  get requiredOfWrites() {
    return this.settings.has_users ? this.openToAll : this.requiredScope;
  }

  /** Those that can be left out on purpose, with `for_all`. */
  get openToAll() {
    return [...new Set(["user_id", ...this.settings.require_scope])].filter((name) => !(name in this.pin));
  }

  /** The `scope` and `for_all` of a write that is to have just this scope. */
  labelsFor(stored) {
    const scope = namedIn(stored);
    return { scope, for_all: this.openToAll.filter((name) => !(name in scope)) };
  }

  /** A template tag: brain.url`/sources`. */
  url(parts, ...values) {
    return path`/v1/brains/${this.name}` + path(parts, ...values);
  }

  /** As `url`, for a listing or a call by ID. The page manages all that the token sees, whatever scope is required. */
  anyScope(parts, ...values) {
    const forAll = this.requiredScope.map((name) => `for_all=${name}`).join("&");
    return this.url(parts, ...values) + (forAll && `?${forAll}`);
  }

  /** The newest version of each of these sources that exists, without its text. */
  async newest(ids, signal) {
    return (await get(this.anyScope`/sources`, { query: { source_ids: ids }, signal })).items;
  }

  address(view, params) {
    return address(view, { brain: this.name, ...params });
  }

  /**
   * Keeps a view's work for Back and for a reload. Give it what the person typed and the IDs of jobs, never stored
   * text: a job's result is read again from the service, which refuses it after an erasure.
   */
  keep(view, work) {
    tabState.write(this.#keyOf(view), work);
  }

  kept(view) {
    return tabState.read(this.#keyOf(view));
  }

  #keyOf(view) {
    return [this.me.id, this.name, this.settings.created_at, view].join(" ");
  }

  /** Reads its settings and epoch afresh. */
  async refresh(signal) {
    this.settings = await get(this.url``, { signal });
    return this.settings;
  }

  /** Whether the token sees nothing in it. Claims rest on sources or code, so they need no look. */
  async isEmpty(signal) {
    const lists = [this.anyScope`/sources`, this.anyScope`/repositories`];
    const pages = await Promise.all(lists.map((url) => get(url, { query: { limit: 1 }, signal })));
    return pages.every(({ items }) => !items.length);
  }

  /** Submits a job, and gives its result. The options are those of `resultOf`. */
  async run(url, body, { signal, ...watching } = {}) {
    return resultOf(await post(url, body, { query: { wait: 1 }, signal }), { signal, ...watching });
  }
}
