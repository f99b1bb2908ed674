// Building the page. Strings only ever become text nodes, so no name or reply can be markup.

/** `el("p.note.quiet", {title: "…"}, "text", node)`. The attributes are optional. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const node = document.createElement(tag);
  node.classList.add(...classes.filter(Boolean));
  const attributes = children[0]?.constructor === Object ? children.shift() : {};
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice("on".length), value);
    else if (isShown(value)) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, children);
}

/** Replaces a node's children. Lists are flattened; false, null and undefined are left out. */
function fill(node, ...children) {
  node.replaceChildren();
  for (const child of children.flat(Infinity).filter(isShown)) node.append(child);
  return node;
}

function isShown(value) {
  return value !== false && value !== null && value !== undefined;
}

/** Makes the first `count` of `nodes` the children. Those that stay are not moved, so they keep the focus. */
function showFirst(parent, nodes, count) {
  for (let shown = parent.childElementCount; shown > count; shown -= 1) parent.lastChild.remove();
  for (const node of nodes.slice(parent.childElementCount, count)) parent.append(node);
}

/** A fold that the reader opens stays open from move to move, and from position to position. */
const openFolds = new Set();

function folded(title, content, whose = "") {
  const key = JSON.stringify([whose, title]);
  const remember = (event) => openFolds[event.target.parentNode.open ? "delete" : "add"](key);
  return el("details", { open: openFolds.has(key) }, el("summary", { onclick: remember }, title), content);
}

function counted(number, noun, plural = `${noun}s`) {
  return `${number.toLocaleString("en")} ${number === 1 ? noun : plural}`;
}

function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** Scrolls `box`, and never the page, until `node` is in sight. */
function reveal(box, node) {
  const outer = box.getBoundingClientRect();
  const inner = node.getBoundingClientRect();
  if (inner.top < outer.top || inner.bottom > outer.bottom) {
    box.scrollTop += inner.top - outer.top - (outer.height - inner.height) / 2;
  }
}
