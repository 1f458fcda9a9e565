/** The four families of relation, which every drawing shows alike: by colour, and by the pattern of the line. */

export const FAMILIES = {
  structural: {
    tone: "info",
    meaning: "Part of how the sources are built, such as a link, a call or the next passage.",
  },
  provenance: { tone: "good", meaning: "Where a claim or a passage comes from." },
  recorded: { tone: "plum", meaning: "Stated by whoever wrote the source." },
  inferred: { tone: "warn", meaning: "Guessed from a name that both share, or a call that may reach an override." },
};

/** The attributes that give an element its family's look. */
export function familyLook(family) {
  return { "data-tone": FAMILIES[family]?.tone ?? "neutral", "data-family": family };
}
