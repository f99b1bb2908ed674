// The report's games and sets of positions, and loading one of them.

const catalogue = JSON.parse(document.getElementById("catalogue").textContent);
const entries = new Map(catalogue.games.map((entry) => [entry.id, entry]));

/** Each game's `createTable`, by the game's name. */
const tables = new Map();
/** Likewise `createPositionTable` and `explainDraw`, which a game need not have. */
const positionTables = new Map();
const drawExplainers = new Map();
const loadedPositions = new Map();
const received = new Map();

function namesOf(entry) {
  return entry.players.map((name, seat) => (entry.fake[seat] ? `${name} (fake)` : name));
}

function boardTitle({ title, conditions }) {
  return conditions ? `${title} (${conditions})` : title;
}

/** Each game's script calls this. */
function receiveGame(record, detailKeys, packedLog) {
  received.set(document.currentScript, { record: JSON.parse(record), detailKeys, packedLog });
}

/** Each script of a set of positions calls this. */
function receivePositions(data) {
  received.set(document.currentScript, JSON.parse(data));
}

/** Addresses come from the catalogue alone, never from the URL. */
async function load(src) {
  const script = el("script", { src });
  await new Promise((resolve) => {
    script.onload = script.onerror = resolve;
    document.head.append(script);
  });
  const found = received.get(script);
  received.delete(script);
  script.remove();
  if (!found) throw new Error(`${src} is missing or damaged. Keep its folder beside viewer.html.`);
  return found;
}

async function loadPositions(src) {
  if (!loadedPositions.has(src)) loadedPositions.set(src, await load(src));
  return loadedPositions.get(src);
}

async function loadGame(entry) {
  if (!entry.script) throw new Error("Its move log was missing when the report was written.");
  const found = await load(entry.script);
  const moves = await unpack(found.packedLog).catch(() => {
    throw new Error(`${found.record.moves_file} is damaged. Run the evals again to write it.`);
  });
  return { record: found.record, detailKeys: found.detailKeys, moves, names: namesOf(entry) };
}

async function unpack(packedLog) {
  const bytes = Uint8Array.from(atob(packedLog), (character) => character.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"));
  const text = await new Response(stream).text();
  return text.split("\n").filter(Boolean).map((line) => JSON.parse(line));
}
