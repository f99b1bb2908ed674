// Each heading sorts its table. A figure's key is its cell's data-key; a cell without one goes last.
(() => {
  const byText = new Intl.Collator("en", { numeric: true }).compare;

  function sortBy(heading) {
    const table = heading.closest("table");
    const rows = [...table.tBodies[0].rows];
    const cell = (row) => row.cells[heading.cellIndex];
    const isNumeric = rows.some((row) => "key" in cell(row).dataset);
    const before = heading.getAttribute("aria-sort");
    const largestFirst = isNumeric && !("smallestFirst" in heading.dataset);
    const descending = before ? before === "ascending" : largestFirst;
    const compare = isNumeric
      ? (a, b) => cell(a).dataset.key - cell(b).dataset.key
      : (a, b) => byText(cell(a).textContent.trim(), cell(b).textContent.trim());
    const hasKey = (row) => !isNumeric || "key" in cell(row).dataset;
    const sorted = rows.filter(hasKey).sort((a, b) => (descending ? compare(b, a) : compare(a, b)));
    table.tBodies[0].append(...sorted, ...rows.filter((row) => !hasKey(row)));
    for (const other of heading.parentElement.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
  }

  for (const heading of document.querySelectorAll(".gin thead th")) {
    const button = document.createElement("button");
    button.type = "button";
    button.append(...heading.childNodes);
    button.addEventListener("click", () => sortBy(heading));
    heading.append(button);
  }
})();

// Paper cannot scroll, and small print cannot be read. So a wide table is printed in several parts.
(() => {
  const PAPER_WIDTH = 700;
  let copies = [];

  /** The columns of each part. Each repeats the `fixed` first ones, which end with the names. */
  function partsOf(widths, fixed) {
    const room = widths.slice(0, fixed).reduce((left, width) => left - width, PAPER_WIDTH);
    const parts = [];
    let left = -1;
    for (let column = fixed; column < widths.length; column += 1) {
      if (widths[column] > left) {
        parts.push([]);
        left = room;
      }
      parts.at(-1).push(column);
      left -= widths[column];
    }
    return parts;
  }

  function split(frame) {
    const table = frame.firstElementChild;
    table.style.width = "min-content";
    const widths = [...table.rows[0].cells].map((cell) => cell.getBoundingClientRect().width);
    table.style.width = "";
    const fixed = (table.querySelector("thead .gin-name")?.cellIndex ?? 0) + 1;
    const parts = partsOf(widths, fixed);
    if (parts.length < 2) return;
    for (const columns of parts) {
      const copy = frame.cloneNode(true);
      for (const row of copy.querySelectorAll("tr")) {
        const others = [...row.cells].filter((_, column) => column >= fixed && !columns.includes(column));
        for (const cell of others) cell.remove();
      }
      frame.before(copy);
      copies.push(copy);
    }
    frame.hidden = true;
  }

  function restore() {
    for (const copy of copies) copy.remove();
    copies = [];
    for (const frame of document.querySelectorAll(".gin-scroll")) frame.hidden = false;
    document.documentElement.classList.remove("gin-paper");
  }

  addEventListener("beforeprint", () => {
    restore();
    // The sizes of print do not yet apply, and the tables must be measured in them.
    document.documentElement.classList.add("gin-paper");
    document.querySelectorAll(".gin-scroll:not(details:not([open]) *)").forEach(split);
  });
  addEventListener("afterprint", restore);
})();

// The results are shown above pytest-html's own parts, so Tab and a screen reader must meet them first.
if (document.querySelector(".summary .gin")) document.body.prepend(document.querySelector(".summary .gin"));

// pytest-html keeps its sorting in the address. It unescapes that first, which a browser refuses if
// the path has a `#` or an accent, and then shows no case. Nor should loading add a step to Back.
window.unescape = (address) => address;
history.pushState = history.replaceState;
