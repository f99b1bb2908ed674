// Each stop of the game as a row that leads to it. In a seat's view, only the stops so far.

function createMoveList(names, table, largeLoss, go) {
  const rows = el("div.rows");
  let items, current, seat;

  function row(stop, index) {
    const attributes = { tabindex: -1, onclick: () => go(index) };
    if (stop.after) return el("button.row.row-ending", attributes, stop.words);
    return el("button.row", attributes,
      el("span.quiet", stop.number),
      el("span", el("bdi", names[stop.move.seat]), " ", el("b", stop.words)),
      el("span.flags", stop.flags.map(({ symbol, text }) => el("span", { title: text }, symbol))));
  }

  return {
    node: el("section.box.move-list",
      el("h2", "Moves"),
      el("p.quiet", `? certain mistake · ▼ an estimated loss of ${largeLoss} points or more · ✕ failed reply`),
      rows),
    use(stops, chosen) {
      seat = chosen;
      const chapters = stops.map((stop) => table.chapter?.(stop.move));
      items = stops.map((stop, i) =>
        el("div", chapters[i] !== chapters[i - 1] && el("h3", chapters[i]), row(stop, i)));
      fill(rows);
    },
    show(index) {
      showFirst(rows, items, seat === null ? items.length : index + 1);
      current?.removeAttribute("aria-current");
      current = items[index].lastChild;
      current.setAttribute("aria-current", "step");
      reveal(rows, current);
    },
  };
}
