/** What is not sent without asking. The rules for secrets and installed folders are those of `recallq add`. */

import { get } from "../../common/api.js";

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

/** Why a file waits for the person's word, if it does. */
export async function reasonToHold(path, file) {
  const { secret_names: names, secret_contents: contents, placeholder } = await readRules();
  const name = path.split("/").at(-1);
  const asPattern = (glob) => new RegExp(`^${glob.replaceAll(".", "\\.").replaceAll("*", ".*")}$`, "i");
  if (names.some((glob) => asPattern(glob).test(name))) return "Files of this name hold secrets as a rule.";
  if (name.startsWith(".")) return "It is a hidden file.";
  // Without its NULs, text in UTF-16 reads as any other.
  const text = (await file.text()).replaceAll("\0", "");
  if (!text.trim()) return "It is empty. Sending it retires any source that came from a file of this name.";
  const isReal = ([found]) => !new RegExp(placeholder).test(found);
  const [secret] = contents.find(([, pattern]) => [...text.matchAll(new RegExp(pattern, "g"))].some(isReal)) ?? [];
  return secret && `It seems to hold ${secret}.`;
}
