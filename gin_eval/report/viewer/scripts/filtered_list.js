// A long list under its filters. The URL keeps them and the list's length, so that Back returns to both.

const ROWS_AT_ONCE = 200;

/**
 * What the address asks of these filters, and a notice for each value that is not among the options.
 * A filter is `{name, label, options}`, where an option is `[value, text]`. Without options it is typed.
 */
function readFilters(filters, address) {
  const wanted = {};
  const notices = [];
  for (const { name, options } of filters) {
    const value = address.get(name);
    if (!value) continue;
    if (!options || options.some(([known]) => known === value)) wanted[name] = value;
    else notices.push(notice(`The link asks for ${name} “${value}”, which is not here, so that filter is off.`));
  }
  return { wanted, notices };
}

/** `find(wanted)` gives the items, and `row(item, wanted)` draws one. `place` stays in the address. */
function filteredList({ filters, address, place = {}, list, find, row, counter }) {
  let { wanted, notices } = readFilters(filters, address);
  let matching;
  const form = el("form.filters", { oninput: refilter, onsubmit: (event) => event.preventDefault() },
    filters.map(filterField));
  for (const field of form.elements) field.value = wanted[field.name] ?? "";
  const count = el("p.quiet", { role: "status" });
  const more = el("button", { onclick: () => extend(ROWS_AT_ONCE) }, "Show more");

  function refilter() {
    wanted = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    notices.forEach((node) => node.remove());
    restart(ROWS_AT_ONCE);
  }

  function restart(rows) {
    matching = find(wanted);
    fill(count, `${matching.length.toLocaleString("en")} of `, counter(wanted));
    fill(list);
    extend(rows);
  }

  function extend(rows) {
    const shown = list.childElementCount;
    for (const item of matching.slice(shown, shown + rows)) list.append(row(item, wanted));
    more.hidden = list.childElementCount === matching.length;
    setAddress({ ...place, ...wanted, rows: shown + rows > ROWS_AT_ONCE ? shown + rows : null });
  }

  restart(Math.max(Number(address.get("rows")) || 0, ROWS_AT_ONCE));
  return [notices, form, count, list, more];
}

function filterField({ name, label, options }) {
  if (!options) return el("label", label, el("input", { name, placeholder: "Any", autocomplete: "off" }));
  const items = [["", "Any"], ...options].map(([value, text]) => el("option", { value }, text));
  return el("label", label, el("select", { name }, items));
}

function optionsOf(choices) {
  return Object.entries(choices).map(([key, { label }]) => [key, label]);
}
