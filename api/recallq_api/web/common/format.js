/** Numbers, sizes and times as people read them. A missing value is a dash. */

const MISSING = "–";
const whole = new Intl.NumberFormat(undefined, { maximumFractionDigits: 0 });
const brief = new Intl.NumberFormat(undefined, { maximumFractionDigits: 1 });
const relative = new Intl.RelativeTimeFormat("en", { style: "short" });
const days = new Intl.DateTimeFormat(undefined, { dateStyle: "medium" });
const moments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "medium" });
const clock = new Intl.DateTimeFormat(undefined, { timeStyle: "medium" });
const utcDays = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeZone: "UTC" });
const utcMoments = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short", timeZone: "UTC" });
const SPANS = [
  ["year", 31_536_000],
  ["month", 2_592_000],
  ["day", 86_400],
  ["hour", 3600],
  ["minute", 60],
];

const orMissing = (format) => (value) => (value === null || value === undefined ? MISSING : format(value));

export const number = orMissing((value) => (Math.abs(value) < 100 ? brief : whole).format(value));
export const percent = orMissing((share) => `${whole.format(share * 100)}%`);
export const day = orMissing((moment) => days.format(new Date(moment)));
export const dateTime = orMissing((moment) => moments.format(new Date(moment)));
export const time = orMissing((moment) => clock.format(new Date(moment)));

/**
 * A date that a source or a claim states. The service keeps a date without a time as midnight in UTC, so these are
 * shown and filtered in UTC: in the reader's own zone, 2 March would be 1 March anywhere west of Greenwich.
 */
export const statedDate = orMissing((moment) => {
  const date = new Date(moment);
  return date % 86_400_000 ? `${utcMoments.format(date)} UTC` : utcDays.format(date);
});

export const bytes = orMissing((size) => {
  const power = Math.min(Math.floor(Math.log2(size || 1) / 10), 3);
  return `${number(size / 1024 ** power)} ${["B", "KiB", "MiB", "GiB"][power]}`;
});

export const duration = orMissing((ms) => {
  if (ms < 1000) return `${(ms < 10 ? brief : whole).format(ms)} ms`;
  if (ms < 120_000) return `${number(ms / 1000)} s`;
  if (ms < 7_200_000) return `${number(ms / 60_000)} min`;
  return ms < 172_800_000 ? `${number(ms / 3_600_000)} h` : `${number(ms / 86_400_000)} days`;
});

/** "3 min. ago", or "in 2 days". */
export const ago = orMissing((moment) => {
  const seconds = (new Date(moment) - Date.now()) / 1000;
  const span = SPANS.find(([, length]) => Math.abs(seconds) >= length);
  return span ? relative.format(Math.round(seconds / span[1]), span[0]) : "just now";
});

/** "1 source", "2 sources". */
export const count = (amount, one, many = `${one}s`) => `${whole.format(amount)} ${amount === 1 ? one : many}`;

/** "a, b and c". */
export const listed = (parts) => new Intl.ListFormat("en-GB").format(parts);

/** `waiting_for_slot` as "waiting for slot". */
export const words = (name) => name.replaceAll("_", " ");

/** A follow-up has a stage for each of its queries, which the service numbers from 0, as in `lexical:1`. */
export const stageName = (name) =>
  name.replace(/:(\d+)$/, (_, query) => (Number(query) ? ` (query ${Number(query) + 1})` : ""));

export function shorten(text, length) {
  const characters = Array.from(text.slice(0, 2 * length + 2));
  return characters.length > length
    ? `${characters
        .slice(0, length - 1)
        .join("")
        .trimEnd()}…`
    : text;
}
