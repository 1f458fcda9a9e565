/** What is not sent without asking. The rules for secrets and installed folders are those of `recallq add`. */

import { get } from "../../common/api.js";

const SLACK_LISTS = ["channels.json", "groups.json", "dms.json", "mpims.json"];

let rules = null;

async function readRules() {
  rules ??= await get("/static/workbench/screening.json");
  return rules;
}

/** Why a dropped folder is not entered, if it is not. */
export async function reasonToSkip(name) {
  if ((await readRules()).installed.includes(name))
    return "It is installed or generated. Choose its files to add them.";
  return name.startsWith(".") && "It is hidden. Choose its files to add them.";
}

/** Why a file waits for the person's word, if it does. It is the service that looks for secrets inside a file. */
export async function reasonToHold(path, file) {
  const name = path.split("/").at(-1);
  const asPattern = (glob) => new RegExp(`^${glob.replaceAll(".", "\\.").replaceAll("*", ".*")}$`, "i");
  if ((await readRules()).secret_names.some((glob) => asPattern(glob).test(name)))
    return "Files of this name hold secrets as a rule.";
  if (name.startsWith(".")) return "It is a hidden file.";
  // Without its NULs, text in UTF-16 reads as any other.
  const isEmpty = !(await file.text()).replaceAll("\0", "").trim();
  return isEmpty && "It is empty. Sending it retires any source that came from a file of this name.";
}

/** For a day of an unpacked Slack export, the lists by which the service knows whether it is private. */
export function listsOfExport(path, files) {
  const root = path.match(/^(.*\/)[^/]+\/\d{4}-\d\d-\d\d\.json$/)?.[1];
  return root ? SLACK_LISTS.map((list) => files.get(root + list)).filter(Boolean) : [];
}
