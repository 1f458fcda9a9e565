/** What this browser remembers: never stored text or a token. */

/** A browser may refuse to remember anything. A choice then lasts for this visit, and a reload starts afresh. */
function ifAllowed(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

export const recalled = (name) => ifAllowed(() => localStorage.getItem(name));
export const remember = (name, value) => ifAllowed(() => localStorage.setItem(name, value));

/** Work in progress, which outlives a reload. It is this tab's alone, and goes when the tab or the session does. */
export const tabState = {
  read: (name) => ifAllowed(() => JSON.parse(sessionStorage.getItem(name))),
  write: (name, value) => ifAllowed(() => sessionStorage.setItem(name, JSON.stringify(value))),
  clear: () => ifAllowed(() => sessionStorage.clear()),
};
