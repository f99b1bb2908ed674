// The positions of a set, with their filters. The URL keeps them, also while one position is open.

const POSITION_FILTERS = ["player", "skill", "show"];

/** Each is given the answers of the chosen player, or of all but the reference bot. */
const SHOWN = {
  worst: ["Worst answers first", (own, item) => item.scored && own.some((answer) => answer.loss > 0)],
  missed: ["A skill was missed", (own, _, skill) => own.some((a) => missedSkills(a, skill).length > 0)],
  split: ["The players disagree", (_, item, __, all) => new Set(all.map((a) => a.words)).size > 1],
};

function missedSkills({ skills }, only) {
  return Object.keys(skills).filter((key) => !skills[key] && (!only || key === only));
}

function matchingPositions(set, listing, { player, skill, show }) {
  const ranked = set.players.filter((each) => !each.reference).length;
  // A lone player can disagree only with the reference bot.
  const compared = ranked > 1 ? ranked : set.players.length;
  const chosen = set.players.findIndex((each) => each.name === player);
  const ownOf = (item) => (chosen < 0 ? item.answers.slice(0, ranked) : [item.answers[chosen]]).filter(Boolean);
  const matching = listing.filter((item) => {
    const own = ownOf(item);
    if (!own.some((answer) => !skill || Object.hasOwn(answer.skills, skill))) return false;
    return !show || SHOWN[show][1](own, item, skill, item.answers.slice(0, compared).filter(Boolean));
  });
  const worstLoss = (item) => Math.max(...ownOf(item).map((answer) => answer.loss));
  return show === "worst" ? matching.sort((a, b) => worstLoss(b) - worstLoss(a)) : matching;
}

/** The filters of the address that this set knows, and a notice for each of the others. */
function filtersOf(set, address) {
  const known = {
    player: set.players.map((player) => player.name),
    skill: set.skills.map((skill) => skill.key),
    show: Object.keys(SHOWN),
  };
  const wanted = {};
  const notices = [];
  for (const name of POSITION_FILTERS.filter((each) => address.get(each))) {
    const value = address.get(name);
    if (known[name].includes(value)) wanted[name] = value;
    else notices.push(notice(`The link asks for ${name} “${value}”, which this set does not have.`));
  }
  return { wanted, notices };
}

function positionList(set, listing, address) {
  const { wanted, notices } = filtersOf(set, address);
  const form = el("form.filters", { oninput: () => refresh() },
    choice("Player", "player", set.players.map(({ name, label }) => [name, label])),
    choice("Skill", "skill", set.skills.map(({ key, label }) => [key, label])),
    choice("Show", "show", Object.entries(SHOWN).map(([key, [label]]) => [key, label])));
  for (const field of form.elements) field.value = wanted[field.name] ?? "";
  const count = el("p.quiet", { role: "status" });
  const list = el("ol.games.positions");
  const more = el("button", { onclick: () => extend(ROWS_AT_ONCE) }, "Show more");
  let filters, matching;

  function refresh(rows = ROWS_AT_ONCE) {
    filters = Object.fromEntries([...new FormData(form)].filter(([, value]) => value));
    matching = matchingPositions(set, listing, filters);
    fill(count, `${matching.length.toLocaleString("en")} of ${counted(listing.length, "position")}. `,
      "Beside each answer are the points that it lost.");
    fill(list);
    extend(rows);
  }

  function extend(rows) {
    const shown = list.childElementCount;
    list.append(...matching.slice(shown, shown + rows).map((item) => positionRow(set, item, filters)));
    more.hidden = list.childElementCount === matching.length;
    setAddress({ set: set.key, ...filters, rows: shown + rows > ROWS_AT_ONCE ? shown + rows : null });
  }

  refresh(Math.max(Number(address.get("rows")) || 0, ROWS_AT_ONCE));
  return [notices, el("h1", `${set.title}: positions`), el("p.quiet", set.scope), form, count, list, more];
}

function positionRow(set, item, filters) {
  const isListed = (player) => player.name === filters.player || !player.reference;
  const side = (answer, n) => answer && isListed(set.players[n]) &&
    el(set.players[n].name === filters.player ? "span.side.won" : "span.side",
      el("bdi", set.players[n].label), el("span.quiet", answer.words ?? "gave up"),
      el(answer.loss > 0 ? "span.score.bad" : "span.score", points(answer.loss)));
  const tested = testedSkills(set, item).map((skill) => skill.label);
  return el("li", el("a", { href: linkTo({ set: set.key, position: item.id, ...filters }) },
    el("span.quiet", el("b", item.id), ` · ${[item.phase, ...tested].join(" · ")}`),
    item.answers.map(side)));
}

/** Without moving legally, which every position tests. */
function testedSkills(set, item) {
  const isTested = (key) => item.answers.some((answer) => answer && Object.hasOwn(answer.skills, key));
  return set.skills.filter(({ key }) => key !== "legal" && isTested(key));
}

function setList(sets, fields = {}) {
  return el("ol.games", sets.map((set) =>
    el("li", el("a", { href: linkTo({ ...fields, set: set.key }) },
      el("b", set.title), el("span.quiet", set.scope),
      el("span", set.players.filter((each) => !each.reference).map((each) => each.label).join(", "))))));
}

function points(loss) {
  return loss > 0 && loss < 0.005 ? "<0.01" : loss.toFixed(2);
}
