/** Placing labelled boxes so that linked ones are near and none overlaps. The same graph always comes out the same. */

/** The length of an edge. It is longer across than down, because labels are wide. */
const HOP = { x: 120, y: 62 };
const GAP = { x: 14, y: 14 };
const ISLAND_GAP = 24;
/** The area that an island of more than a few boxes takes, as a multiple of that of its boxes. */
const AIR = 3;
const SMALL_ISLAND = 5;
/** How far a drawing is stretched to fill its room, so that its edges have space for their names. */
const MOST_STRETCH = 1.7;
const PATH_ROW = { least: 18, most: 44 };
const ROUNDS = 40;
const SEPARATING_ROUNDS = 200;

/** Gives `x` and `y` to each box `{width, height}`. A link is a pair of boxes. `room` is the frame's size. */
export function layOut(boxes, links, room) {
  if (boxes.every((box) => box.spot)) return;
  const neighbours = new Map(boxes.map((box) => [box, []]));
  for (const [one, other] of links) {
    neighbours.get(one).push(other);
    neighbours.get(other).push(one);
  }
  const hops = new Map(boxes.map((box) => [box, hopsFrom(box, neighbours)]));
  const islands = [];
  for (const box of boxes) {
    if (!islands.some(([first]) => hops.get(first).has(box))) islands.push([...hops.get(box).keys()]);
  }
  for (const island of islands) {
    relax(island, hops);
    spread(island, room);
  }
  shelve(islands, room);
  fillRoom(boxes, room);
}

/** Sets paths from top to bottom, with the boxes of each step side by side. A box that is not drawn is undefined. */
export function layOutPaths(paths, room) {
  const rows = paths[0].map((_, step) => [...new Set(paths.map((path) => path[step]))].filter(Boolean));
  const heights = rows.map((row) => Math.max(...row.map((box) => box.height)));
  const spare = (room.height - heights.reduce((sum, height) => sum + height) - 1) / (rows.length - 1 || 1);
  const gap = Math.min(Math.max(spare, PATH_ROW.least), PATH_ROW.most);
  let top = 0;
  rows.forEach((row, step) => {
    const column = Math.max(...row.map((box) => box.width)) + GAP.x;
    row.forEach((box, at) =>
      Object.assign(box, { x: (at - (row.length - 1) / 2) * column, y: top + heights[step] / 2 }),
    );
    top += heights[step] + gap;
  });
}

/** Moves the boxes apart, along each axis on which the drawing leaves room. */
function fillRoom(boxes, room) {
  const bounds = boundsOf(boxes);
  const [across, down] = ["width", "height"].map((side) =>
    Math.min(Math.max((0.9 * room[side]) / bounds[side], 1), MOST_STRETCH),
  );
  for (const box of boxes) [box.x, box.y] = [box.x * across, box.y * down];
}

export function boundsOf(boxes) {
  const left = Math.min(...boxes.map((box) => box.x - box.width / 2));
  const top = Math.min(...boxes.map((box) => box.y - box.height / 2));
  const width = Math.max(...boxes.map((box) => box.x + box.width / 2)) - left;
  const height = Math.max(...boxes.map((box) => box.y + box.height / 2)) - top;
  return { left, top, width, height };
}

function hopsFrom(start, neighbours) {
  const hops = new Map([[start, 0]]);
  for (const [box, distance] of hops) {
    for (const next of neighbours.get(box)) if (!hops.has(next)) hops.set(next, distance + 1);
  }
  return hops;
}

/**
 * Moves each box's `spot` until the distance between any two is near their number of hops: stress minimisation, a
 * pair at a time. An island that has grown takes only small steps, so that it stays recognisable.
 */
function relax(island, hops) {
  const placed = island.filter((box) => box.spot);
  if (placed.length === island.length) return;
  const random = seededRandom();
  for (const box of island.filter(({ spot }) => !spot)) {
    const nearest = placed.find((other) => hops.get(box).get(other) === 1)?.spot ?? { x: 0, y: 0 };
    box.spot = { x: nearest.x + random() - 0.5, y: nearest.y + random() - 0.5 };
  }
  const pairs = [];
  eachPair(island, (one, other) =>
    pairs.push({ from: one.spot, to: other.spot, wanted: hops.get(one).get(other), turn: random() }),
  );
  pairs.sort((a, b) => a.turn - b.turn);
  const boldest = placed.length ? 1 : Math.max(...hops.get(island[0]).values()) ** 2 * 4;
  for (let round = 1; round <= ROUNDS; round++) {
    const step = boldest * (0.02 / boldest) ** (round / ROUNDS);
    for (const { from, to, wanted } of pairs) {
      const x = to.x - from.x;
      const y = to.y - from.y;
      const share = (Math.min(step / wanted ** 2, 1) * (1 - wanted / (Math.sqrt(x * x + y * y) || 1))) / 2;
      from.x += x * share;
      from.y += y * share;
      to.x -= x * share;
      to.y -= y * share;
    }
  }
  if (!placed.length) upright(island.map(({ spot }) => spot));
}

/** Turns the longer axis downwards, which the wider hops across then make up for. */
function upright(spots) {
  const mean = (value) => spots.reduce((sum, spot) => sum + value(spot), 0) / spots.length;
  const [x, y] = [mean((spot) => spot.x), mean((spot) => spot.y)];
  const skew = 2 * mean((spot) => (spot.x - x) * (spot.y - y));
  const angle =
    Math.PI / 2 -
    Math.atan2(
      skew,
      mean((spot) => (spot.x - x) ** 2 - (spot.y - y) ** 2),
    ) /
      2;
  const [cos, sin] = [Math.cos(angle), Math.sin(angle)];
  for (const spot of spots) [spot.x, spot.y] = [spot.x * cos - spot.y * sin, spot.x * sin + spot.y * cos];
}

/** From spots to places, with room for every label. */
function spread(island, room) {
  const stretch = (across, down = across) =>
    island.forEach((box) => Object.assign(box, { x: box.x * across, y: box.y * down }));
  for (const box of island) [box.x, box.y] = [box.spot.x * HOP.x, box.spot.y * HOP.y];
  const { width, height } = boundsOf(island);
  const covered = island.reduce((sum, box) => sum + box.width * box.height, 0);
  if (island.length > SMALL_ISLAND) {
    // It takes the shape of the frame, and the area that its boxes need.
    const wanted = Math.sqrt((AIR * covered * room.width) / room.height);
    stretch(wanted / width, (AIR * covered) / wanted / height);
  }
  for (let round = 1; round <= SEPARATING_ROUNDS && separate(island); round++) {
    // Boxes that still jostle are too crowded to settle.
    if (round % 15 === 0) stretch(1.06);
  }
}

/** Moves overlapping boxes apart by the shorter way, and gives whether there were any. */
function separate(boxes) {
  let moved = false;
  eachPair(boxes, (one, other) => {
    const across = (one.width + other.width) / 2 + GAP.x - Math.abs(other.x - one.x);
    const down = (one.height + other.height) / 2 + GAP.y - Math.abs(other.y - one.y);
    if (across < 1 || down < 1) return;
    const axis = across < down ? "x" : "y";
    const shift = 0.6 * Math.min(across, down) * (Math.sign(other[axis] - one[axis]) || 1);
    one[axis] -= shift;
    other[axis] += shift;
    moved = true;
  });
  return moved;
}

/** Sets the islands in rows, the tallest first, at whichever width lets the whole be drawn largest. */
function shelve(islands, room) {
  const sized = islands.map((boxes) => ({ boxes, ...boundsOf(boxes) })).sort((a, b) => b.height - a.height);

  function rowsWithin(limit) {
    let [x, y, right, bottom] = [0, 0, 0, 0];
    const corners = sized.map(({ width, height }) => {
      if (x && x + width > limit) [x, y] = [0, bottom + ISLAND_GAP];
      const corner = { x, y };
      [x, right, bottom] = [x + width + ISLAND_GAP, Math.max(right, x + width), Math.max(bottom, y + height)];
      return corner;
    });
    return { corners, extent: Math.max(right / room.width, bottom / room.height) };
  }

  const [{ corners }] = Array.from({ length: 30 }, (_, at) => rowsWithin(250 * 1.1 ** at)).sort(
    (a, b) => a.extent - b.extent,
  );
  sized.forEach(({ boxes, left, top }, at) => {
    for (const box of boxes) [box.x, box.y] = [box.x - left + corners[at].x, box.y - top + corners[at].y];
  });
}

function eachPair(boxes, visit) {
  for (let first = 0; first < boxes.length; first++) {
    for (let second = first + 1; second < boxes.length; second++) visit(boxes[first], boxes[second]);
  }
}

function seededRandom() {
  let state = 1;
  return () => (state = (state * 48_271) % 2_147_483_647) / 2_147_483_647;
}
