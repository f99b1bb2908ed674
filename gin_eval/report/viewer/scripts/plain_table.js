// The view of a game that brings none of its own: what the mover knew, key by key.

function plainTable({ record, detailKeys, names }) {
  function draw({ move, after }) {
    if (after) {
      const scores = names.map((name, seat) => [name, record.scores[seat]]);
      const details = detailKeys.map((key) => [key, record[key]]);
      return el("div.box.plain", el("h2", "Scores"), pairs(scores),
        details.length > 0 && [el("h2", "The game's record"), plainValue(Object.fromEntries(details))]);
    }
    return el("div.box.plain",
      el("h2", "What ", el("bdi", names[move.seat]), " knew"), plainValue(move.view));
  }
  return { draw };
}

function pairs(items) {
  return el("dl", items.map(([key, value]) => [el("dt", key), el("dd", plainValue(value))]));
}

function plainValue(value) {
  const isSimple = (item) => item === null || typeof item !== "object";
  if (value === null || value === "" || (!isSimple(value) && Object.keys(value).length === 0)) {
    return el("span.quiet", "none");
  }
  if (isSimple(value)) return String(value);
  if (!Array.isArray(value)) {
    return pairs(Object.entries(value).map(([k, v]) => [capitalised(k.replaceAll("_", " ")), v]));
  }
  if (value.every(isSimple)) return value.map(String).join(", ");
  return el("ol", value.map((item) => el("li", plainValue(item))));
}

function plainPositionTable() {
  return { draw: ({ view }) => el("div.box.plain", el("h2", "What the player knew"), plainValue(view)) };
}
