/** Ignore files, read as Git reads them. */

/** The rules of one file in the folder `base`, a path that ends with a slash. */
export function rulesIn(text, base) {
  return text.split(/\r?\n/).flatMap((line) => {
    const [, negation, pattern, slash] = /^(!?)(.*?)(\/?)$/s.exec(line.replace(/(?<!\\) +$/, ""));
    if (!pattern || line.startsWith("#")) return [];
    const depth = pattern.includes("/") ? "" : "(?:.*/)?";
    try {
      const matcher = new RegExp(`^${depth}${translated(pattern.replace(/^\//, ""))}$`, "su");
      return [{ base, matcher, ignores: !negation, foldersOnly: Boolean(slash) }];
    } catch {
      return []; // Git passes over a malformed line too.
    }
  });
}

/** `rules` are outermost first, and the last that matches decides. */
export function isIgnored(rules, path, isFolder) {
  const matches = ({ base, matcher, foldersOnly }) =>
    (isFolder || !foldersOnly) && matcher.test(path.slice(base.length));
  return rules.findLast(matches)?.ignores ?? false;
}

const PIECE = /(?<=^|\/)\*\*(?:\/|$)|\*+|\[[!^]?\]?[^\]]*\]|\\?./gsu;
const literal = (character) => `\\u{${character.codePointAt(0).toString(16)}}`;

function translated(glob) {
  return glob.replace(PIECE, (piece, at) => {
    if (piece === "**/") return "(?:.*/)?";
    if (piece === "**" && at + 2 === glob.length && glob[at - 1] === "/") return ".+";
    if (piece.startsWith("*")) return "[^/]*";
    if (piece === "?") return "[^/]";
    const [, negation, members] = /^\[([!^]?)(.+)\]$/s.exec(piece) ?? [];
    if (members) return `(?!/)[${negation && "^"}${members.replace(/\\?([^-])/gsu, (_, member) => literal(member))}]`;
    return literal([...piece].at(-1));
  });
}
