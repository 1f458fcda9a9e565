/** What this browser remembers: never stored text or a token. It may refuse to remember anything. */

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

/** Work in progress, which outlives a reload. It is this tab's alone, and goes when the tab or the session does. */
export const tabState = {
  read(name) {
    try {
      return JSON.parse(sessionStorage.getItem(name));
    } catch {
      return null;
    }
  },

  write(name, value) {
    try {
      sessionStorage.setItem(name, JSON.stringify(value));
    } catch {
      // A reload then starts afresh.
    }
  },

  clear() {
    try {
      sessionStorage.clear();
    } catch {
      // Nothing can have been kept.
    }
  },
};
