// The board, with the disc of the move in view ringed, and at the end any line of four.

const MARKS = ["X", "O"];
const DIRECTIONS = [[0, 1], [1, 0], [1, 1], [1, -1]];

function createTable({ shortNames }) {
  function draw({ move, after }) {
    const rows = move.view.board.map((row) => [...row]);
    let ringed = [];
    if (move.action) {
      const column = move.action.column - 1;
      const row = rows.findLastIndex((cells) => cells[column] === ".");
      rows[row][column] = move.view.mark;
      ringed = [[row, column]];
    }
    const four = cellsInFours(rows);
    const side = (mark, seat) => el("span.side", discOf(mark), el("bdi", shortNames[seat]));
    let caption = "The ringed disc is this move.";
    if (!move.action) caption = "No disc was dropped.";
    if (after && four.length) [ringed, caption] = [four, "The ringed discs won the game."];
    return el("div.box.four",
      el("div.sides", MARKS.map(side)), gridOf(rows, ringed), el("p.quiet", caption));
  }
  return { draw, words };
}

/** A fixed position: the board before the move. */
function createPositionTable() {
  function draw({ view: { mark, board } }) {
    return el("div.box.four",
      el("h2", `The player is ${mark}, and is to move`),
      gridOf(board.map((row) => [...row]), []));
  }
  return { draw, words };
}

function words({ action }) {
  return `plays column ${action.column}`;
}

function discOf(mark) {
  return mark === "." ? el("span.disc") : el(`span.disc.${mark}`, mark);
}

function gridOf(rows, ringed) {
  const discs = rows.map((cells) => cells.map(discOf));
  for (const [row, column] of ringed) discs[row][column].classList.add("ringed");
  const label = `From the top row down: ${rows.map((cells) => cells.join(" ")).join("; ")}`;
  return el("div.grid", { role: "img", "aria-label": label },
    rows[0].map((_, column) => el("b", column + 1)), discs.flat());
}

function cellsInFours(rows) {
  const found = [];
  for (const [row, cells] of rows.entries()) {
    for (const [column, mark] of cells.entries()) {
      if (mark === ".") continue;
      for (const [down, right] of DIRECTIONS) {
        const line = [0, 1, 2, 3].map((step) => [row + step * down, column + step * right]);
        if (line.every(([y, x]) => rows[y]?.[x] === mark)) found.push(...line);
      }
    }
  }
  return found;
}
