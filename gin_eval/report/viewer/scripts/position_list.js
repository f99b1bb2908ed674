// The positions of a set, with their filters. The URL keeps them, also while one position is open.

/** Each is given the answers of the chosen player, or of all but the reference bot. */
const SHOWN = {
  worst: { label: "Worst answers first", test: (own, item) => item.scored && own.some((a) => a.loss > 0) },
  missed: { label: "A skill was missed", test: (own, _, skill) => own.some((a) => missedSkills(a, skill).length > 0) },
  split: { label: "The players disagree", test: (_, item, __, all) => new Set(all.map((a) => a.words)).size > 1 },
};

function missedSkills({ skills }, only) {
  return Object.keys(skills).filter((key) => !skills[key] && (!only || key === only));
}

/** The gate whose worse positions the filters ask for, if they ask for any. */
function gateOf(set, { player, worse_than: baseline }) {
  return set.gates.find((gate) => gate.baseline === baseline && (!player || gate.candidate === player));
}

function matchingPositions(set, all, wanted) {
  const { player, skill, show } = wanted;
  const byId = new Map(all.map((item) => [item.id, item]));
  const listing = wanted.worse_than ? (gateOf(set, wanted)?.worse ?? []).map((id) => byId.get(id)).filter(Boolean) : all;
  const ranked = set.players.filter((each) => !each.reference).length;
  // A lone player can disagree only with the reference bot.
  const compared = ranked > 1 ? ranked : set.players.length;
  const chosen = set.players.findIndex((each) => each.name === player);
  const ownOf = (item) => (chosen < 0 ? item.answers.slice(0, ranked) : [item.answers[chosen]]).filter(Boolean);
  const matching = listing.filter((item) => {
    const own = ownOf(item);
    if (!own.some((answer) => !skill || Object.hasOwn(answer.skills, skill))) return false;
    return !show || SHOWN[show].test(own, item, skill, item.answers.slice(0, compared).filter(Boolean));
  });
  const worstLoss = (item) => Math.max(...ownOf(item).map((answer) => answer.loss));
  return show === "worst" ? matching.sort((a, b) => worstLoss(b) - worstLoss(a)) : matching;
}

function positionFilters(set) {
  const baselines = [...new Set(set.gates.map((gate) => gate.baseline))];
  return [
    { name: "player", label: "Player", options: set.players.map(({ name, label }) => [name, label]) },
    { name: "skill", label: "Skill", options: set.skills.map(({ key, label }) => [key, label]) },
    { name: "show", label: "Show", options: optionsOf(SHOWN) },
    baselines.length > 0 && { name: "worse_than", label: "Worse than", options: baselines.map((name) => [name, name]) },
  ].filter(Boolean);
}

function positionList(set, listing, address) {
  return [
    el("h1", `${set.title}: positions`),
    el("p.quiet", set.scope),
    filteredList({
      filters: positionFilters(set),
      address,
      place: { set: set.key },
      list: el("ol.games.positions"),
      find: (wanted) => matchingPositions(set, listing, wanted),
      row: (item, wanted) => positionRow(set, item, wanted),
      counter: () => `${counted(listing.length, "position")}. Beside each answer are the points that it lost.`,
    }),
  ];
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
