/** Line icons, each one path on a grid of 24. */

import { svg } from "./dom.js";

const ring = (x, y, r) => `M${x - r} ${y}a${r} ${r} 0 1 0 ${2 * r} 0a${r} ${r} 0 1 0 ${-2 * r} 0`;

const PATHS = {
  activity: "M3 12h4l3-8 4 16 3-8h4",
  alert: "M12 4 2.5 20h19zM12 10v4M12 17v.1",
  check: "m5 12.5 4.5 4.5L19 7",
  claim: "M12 3 4.5 6v6c0 4.5 3 7.5 7.5 9 4.5-1.5 7.5-4.5 7.5-9V6zM9 12l2.2 2.2L15 10",
  clock: `${ring(12, 12, 9)}M12 7v5l3 2`,
  close: "M6 6l12 12M18 6 6 18",
  code: "m8 7-5 5 5 5M16 7l5 5-5 5M13.5 5l-3 14",
  copy: "M9 9h11v11H9zM5 15H4V4h11v1",
  database: "M4 6a8 3 0 1 0 16 0A8 3 0 1 0 4 6v12a8 3 0 0 0 16 0V6M4 12a8 3 0 0 0 16 0",
  download: "M12 4v11M7 11l5 5 5-5M4 20h16",
  file: "M14 3H6v18h13V8zM14 3v5h5M9.5 13h6M9.5 17h6",
  fit: "M4 9V4h5M15 4h5v5M20 15v5h-5M9 20H4v-5",
  gauge: "M5 19a9 9 0 1 1 14 0M12 14l4-5",
  graph: `${ring(6, 7, 2.5)}${ring(18, 6, 2.5)}${ring(13, 18, 2.5)}M8.5 6.8l7-.6M7.4 9.2l4.2 6.6M17 8.4l-3 7.2`,
  info: `${ring(12, 12, 9)}M12 11v5M12 8v.1`,
  key: `${ring(8, 15, 4)}M11 12l8-8M16 7l3 3`,
  layers: "m12 3 9 5-9 5-9-5zM3 12.5l9 5 9-5M3 16.5l9 5 9-5",
  left: "m14 6-6 6 6 6",
  list: "M9 6h11M9 12h11M9 18h11M4 6h.1M4 12h.1M4 18h.1",
  message: "M4 5h16v11H10l-4 4v-4H4z",
  minus: "M5 12h14",
  pause: "M9 5v14M15 5v14",
  pen: "M4 20l1-4L16 5l3 3L8 19zM14 7l3 3",
  play: "M7 5v14l12-7z",
  plus: "M12 5v14M5 12h14",
  refresh: "M20 5v5h-5M19.5 10A8 8 0 1 0 19 16",
  right: "m10 6 6 6-6 6",
  search: `${ring(11, 11, 6.5)}M16 16l4.5 4.5`,
  server: "M4 4h16v7H4zM4 13h16v7H4zM8 7.5h.1M8 16.5h.1",
  signOut: "M10 4H5v16h5M15 8l4 4-4 4M19 12H9",
  sliders: `M4 7h8M17 7h3M4 17h3M12 17h8${ring(14.5, 7, 2.5)}${ring(9.5, 17, 2.5)}`,
  theme: "M20 14.5A8.5 8.5 0 1 1 9.5 4 7 7 0 0 0 20 14.5z",
  trash: "M4 7h16M9 7V4h6v3M6.5 7l1 13h9l1-13",
  upload: "M12 16V5M7 9l5-5 5 5M4 20h16",
  user: `${ring(12, 8, 4)}M4 20a8 6 0 0 1 16 0`,
};

export function icon(name) {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: PATHS[name] }));
}
