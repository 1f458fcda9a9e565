/** What this browser remembers: never a query, stored text or a token. It may refuse to remember anything. */

export function recalled(name) {
  try {
    return localStorage.getItem(name);
  } catch {
    return null;
  }
}

export function remember(name, value) {
  try {
    localStorage.setItem(name, value);
  } catch {
    // The choice then lasts for this visit.
  }
}
