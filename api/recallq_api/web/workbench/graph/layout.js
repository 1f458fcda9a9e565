/** Placing labelled boxes so that linked ones are near and none overlaps. The same graph always comes out the same. */

const LINK_LENGTH = 130;
const ROUNDS = 260;
const REPULSION = 9000;
const REACH = 420;
const GAP = { x: 22, y: 16 };
/** Stronger up and down, because labels and screens are wide. */
const GRAVITY = { x: 0.004, y: 0.014 };
const GOLDEN_ANGLE = Math.PI * (3 - Math.sqrt(5));

/**
 * Gives `x` and `y` to each box `{width, height}` that has none. A link is a pair of boxes. Boxes that were placed
 * before only make room, so that a drawing stays recognisable as it grows.
 */
export function layOut(boxes, links) {
  const settled = new Set(boxes.filter((box) => box.x !== undefined));
  if (settled.size === boxes.length) return;
  const neighbours = new Map(boxes.map((box) => [box, []]));
  for (const [one, other] of links) {
    neighbours.get(one).push(other);
    neighbours.get(other).push(one);
  }
  seed(boxes, neighbours);
  for (let round = 0; round < ROUNDS; round++) {
    const most = 60 * (1 - round / ROUNDS) ** 2;
    relax(boxes, links, neighbours, (box) => (settled.has(box) ? most / 60 : most));
  }
  for (let round = 0; round < ROUNDS && separate(boxes); round++);
}

/** Each box starts beside a neighbour that has a place, and the first of each island on a spiral. */
function seed(boxes, neighbours) {
  let turn = 0;

  function place(box, centre, radius) {
    const angle = ++turn * GOLDEN_ANGLE;
    Object.assign(box, { x: centre.x + radius * Math.cos(angle), y: centre.y + radius * Math.sin(angle) });
  }

  function spread(queue) {
    for (const box of queue) {
      for (const next of neighbours.get(box)) {
        if (next.x !== undefined) continue;
        place(next, box, LINK_LENGTH);
        queue.push(next);
      }
    }
  }

  spread(boxes.filter((box) => box.x !== undefined));
  for (const box of boxes.toSorted((a, b) => neighbours.get(b).length - neighbours.get(a).length)) {
    if (box.x !== undefined) continue;
    place(box, { x: 0, y: 0 }, 0.7 * LINK_LENGTH * Math.sqrt(turn));
    spread([box]);
  }
}

function relax(boxes, links, neighbours, mostFor) {
  for (const box of boxes) Object.assign(box, { pushX: -box.x * GRAVITY.x, pushY: -box.y * GRAVITY.y });
  eachPair(boxes, (one, other, x, y) => {
    const squared = Math.max(x * x + y * y, 100);
    if (squared < REACH ** 2) push(one, other, x, y, -REPULSION / squared / Math.sqrt(squared));
  });
  for (const [one, other] of links) {
    const [x, y] = [other.x - one.x, other.y - one.y];
    const length = Math.hypot(x, y) || 1;
    const wanted = LINK_LENGTH / 2 + (Math.abs(x) * (one.width + other.width)) / 2 / length;
    const crowding = Math.min(neighbours.get(one).length, neighbours.get(other).length);
    push(one, other, x, y, (0.06 * (length - wanted)) / length / crowding);
  }
  for (const box of boxes) {
    const share = Math.min(4, mostFor(box) / (Math.hypot(box.pushX, box.pushY) || 1));
    box.x += box.pushX * share;
    box.y += box.pushY * share;
  }
}

function push(one, other, x, y, pull) {
  one.pushX += x * pull;
  one.pushY += y * pull;
  other.pushX -= x * pull;
  other.pushY -= y * pull;
}

/** Moves overlapping boxes apart by the shorter way, and gives whether there were any. */
function separate(boxes) {
  let moved = false;
  eachPair(boxes, (one, other, x, y) => {
    const across = (one.width + other.width) / 2 + GAP.x - Math.abs(x);
    const down = (one.height + other.height) / 2 + GAP.y - Math.abs(y);
    if (across < 1 || down < 1) return;
    const [axis, shift] = across < down ? ["x", (Math.sign(x) || 1) * across] : ["y", (Math.sign(y) || 1) * down];
    one[axis] -= shift * 0.6;
    other[axis] += shift * 0.6;
    moved = true;
  });
  return moved;
}

function eachPair(boxes, visit) {
  for (let first = 0; first < boxes.length; first++) {
    for (let second = first + 1; second < boxes.length; second++) {
      const one = boxes[first];
      const other = boxes[second];
      visit(one, other, other.x - one.x, other.y - one.y);
    }
  }
}
