/** What is not sent without asking. The rules are those of `recallq add`. */

import { get } from "../../common/api.js";

const SLACK_LISTS = ["channels.json", "groups.json", "dms.json", "mpims.json"];

let rules = null;

export async function readRules() {
  rules ??= await get("/static/workbench/screening.json");
  return rules;
}

/** Why a dropped folder is not entered, if it is not. `fileIn(name)` gives one of its files, or null. */
export async function reasonToSkip(name, fileIn) {
  if (name.startsWith(".")) return "It is hidden.";
  const isInstalled = (await readRules()).installed.includes(name) || (await fileIn("pyvenv.cfg"));
  return isInstalled && "It is installed or generated.";
}

/** Why a file is sent only if it is chosen by itself, and not with its folder. */
export async function reasonToLeave(path) {
  const name = `/${path.toLowerCase()}`;
  if (name.endsWith(".zip")) return "An archive is read only if it is a chat export.";
  const isKnown = (await readRules()).endings.some((ending) => name.endsWith(ending));
  return !isKnown && "Its format is not known, so it would be read as plain text.";
}

/** Why a file waits for the person's word, if it does. It is the service that looks for secrets inside a file. */
export async function reasonToHold(path, file) {
  const name = path.split("/").at(-1);
  const asPattern = (glob) => new RegExp(`^${glob.replaceAll(".", "\\.").replaceAll("*", ".*")}$`, "i");
  if ((await readRules()).secret_names.some((glob) => asPattern(glob).test(name)))
    return "Files of this name hold secrets as a rule.";
  if (name.startsWith(".") || name.startsWith("~$")) return "It is a hidden file.";
  // Without its NULs, text in UTF-16 reads as any other.
  const isEmpty = !(await file.text()).replaceAll("\0", "").trim();
  return isEmpty && "It is empty. Sending it retires any source that came from a file of this name.";
}

/** For a day of an unpacked Slack export, the lists by which the service knows whether it is private. */
export function listsOfExport(path, files) {
  const root = path.match(/^(.*\/)[^/]+\/\d{4}-\d\d-\d\d\.json$/)?.[1];
  return root ? SLACK_LISTS.map((list) => files.get(root + list)).filter(Boolean) : [];
}

/** The documents in recall that a file without a folder would replace, or may be a new version of. */
export async function namesakes(brain, name) {
  if (name.includes("/")) return [];
  const query = { search: [...name].slice(-200).join(""), kind: "document", limit: 1000 };
  const { items } = await get(brain.anyScope`/sources`, { query });
  return items.filter(
    ({ id, state, scope }) => state !== "retired" && `/${id}`.endsWith(`/${name}`) && brain.canChange(scope),
  );
}
