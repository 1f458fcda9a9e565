/** A claim's qualifications, as badges. */

import { statedDate, words } from "../common/format.js";
import { badge } from "../common/widgets.js";

const TONES = {
  accepted: "good",
  proposed: "info",
  rejected: "bad",
  withdrawn: "bad",
  needs_verification: "warn",
  superseded: "warn",
  verified: "good",
};

export function qualifications(claim) {
  const show = (name) => badge(words(claim[name]), TONES[claim[name]], name);
  return [
    show("review"),
    claim.lifecycle !== "active" && show("lifecycle"),
    show("freshness"),
    show("operational"),
    claim.standing && badge("standing", "accent", "It comes with every recall in its scope"),
    claim.valid_from && badge(`from ${statedDate(claim.valid_from)}`),
    claim.valid_until && badge(`until ${statedDate(claim.valid_until)}`),
  ];
}
