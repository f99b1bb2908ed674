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

// Paper can neither unfold nor scroll. So every section opens, and a wide table shrinks to fit.
(() => {
  const PAPER_WIDTH = 700;
  let opened = [];

  addEventListener("beforeprint", () => {
    opened = [...document.querySelectorAll(".gin details:not([open], .gin-left-out *)")];
    for (const section of opened) section.open = true;
    const tables = [...document.querySelectorAll(".gin table")];
    for (const table of tables) table.style.width = "min-content";
    const widths = tables.map((table) => table.offsetWidth);
    tables.forEach((table, index) => {
      table.style.width = "";
      table.style.setProperty("--fit", Math.min(0.85, PAPER_WIDTH / widths[index]));
    });
  });
  addEventListener("afterprint", () => {
    for (const section of opened) section.open = false;
  });
})();

// pytest-html keeps its sorting in the address. It unescapes that first, which a browser refuses if
// the path has a `#` or an accent, and then shows no case. Nor should loading add a step to Back.
window.unescape = (address) => address;
history.pushState = history.replaceState;
