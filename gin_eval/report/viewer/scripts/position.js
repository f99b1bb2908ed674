// One position on screen: the game's table, the best move, and what each player answered.

/** `set` in the address is a set's key, or a game's name for whichever of its sets fits. */
async function positionsPage(address, signal) {
  const [name, id, player] = ["set", "position", "player"].map((key) => address.get(key));
  const found = [];
  for (const set of catalogue.sets) {
    const hasPlayer = !player || set.players.some((each) => each.name === player);
    const hasGate = !address.has("worse_than") || gateOf(set, Object.fromEntries(address));
    if (set.key !== name && !(set.game === name && hasPlayer && hasGate)) continue;
    const listing = await loadPositions(set.listing);
    const item = listing.find((each) => each.id === id);
    if (item || !id) found.push({ set, listing, item });
  }
  if (signal.aborted) return null;
  if (found.length === 0) {
    const missing = name && notice(`This report has no such ${id ? "position" : "set"}.`);
    return [missing || null, el("h1", "Positions"), setList(catalogue.sets)];
  }
  if (found.length > 1) {
    const sets = found.map(({ set }) => set);
    return [el("h1", "Which set?"), setList(sets, Object.fromEntries(address))];
  }
  const [{ set, listing, item }] = found;
  if (!item) return positionList(set, listing, address);
  const block = await loadPositions(set.blocks[item.block]);
  return signal.aborted ? null : positionPage(set, listing, item, block, address, signal);
}

function positionPage(set, listing, item, block, address, signal) {
  const position = block.positions.find((each) => each.id === item.id);
  const table = positionTables.get(set.game)?.() ?? plainPositionTable();
  const inWords = (action, words) => table.words?.({ ...position, action }) ?? words;
  const { wanted, notices } = readFilters(positionFilters(set), address);
  const matching = matchingPositions(set, listing, wanted);
  const at = matching.indexOf(item);
  const link = (id) => linkTo({ set: set.key, position: id, ...wanted });
  function step(by, label) {
    const other = at >= 0 && matching[at + by];
    const go = () => other && follow(link(other.id));
    return el("button", { "data-step": by, "aria-disabled": String(!other), onclick: go }, label);
  }
  const [previous, next] = [step(-1, "← Previous"), step(1, "Next →")];
  onKeys({ ArrowLeft: () => previous.click(), ArrowRight: () => next.click() }, signal);

  const gate = gateOf(set, wanted);
  const first = gate ? [gate.candidate, gate.baseline] : [wanted.player];
  const [leading, others] = [[], []];
  set.players.forEach((player, n) => {
    const answer = position.answers[n];
    if (!answer) return;
    const missed = missedSkills(item.answers[n]);
    const node = answerOf(player, answer, {
      words: answer.given_up ? "gave up" : inWords(answer.action, answer.words),
      missed: set.skills.filter(({ key }) => missed.includes(key)),
      systems: answer.systems.map((place) => block.systems[place]),
    });
    if (first.includes(player.name)) leading[first.indexOf(player.name)] = node;
    else others.push(node);
  });
  const twin = item.original ?? listing.find((other) => other.original === item.id)?.id;
  return [
    notices,
    el("header.heading",
      el("div", el("h1", `Position ${item.id}`), el("p.quiet", `${set.title} · ${set.scope}`)),
      el("div.choices", previous, el("a.button", { href: linkTo({ set: set.key, ...wanted }) }, "List"), next)),
    gate && at >= 0 && el("p.trail",
      el("span", el("b", `${at + 1} of ${counted(matching.length, "position")}`), " in which ",
        el("bdi", gate.candidate), " did worse than ", el("bdi", gate.baseline))),
    el("div.replay.position",
      el("div.stage", el("section.surface", { "aria-label": "The position" }, table.draw(position))),
      el("aside.box.panel", { "aria-label": "The answers" },
        el("h2", "Best move: ", inWords(position.best, position.best_words)),
        el("p.quiet", `By the game's grader. A random legal move loses ${points(position.chance_loss)} points here.`,
          !item.scored && " This position is no part of the score."),
        leading, others),
      el("div.box.move-list",
        testedSkills(set, item).map((skill) =>
          el("p", el("b", skill.label), " ", el("span.chip", skill.basis), " ", skill.meaning)),
        twin && el("p", el("a", { href: link(twin) }, `Position ${twin}`), " is this one under other names."),
        legalMoves(set, position, inWords))),
  ];
}

function answerOf(player, answer, { words, missed, systems }) {
  return el("section.answer",
    el("h3", el("bdi", player.label), player.reference && [" ", el("span.chip", "for scale")]),
    el(answer.loss > 0 ? "p.verdict.is-bad" : "p.verdict.is-good", `${capitalised(words)}. `,
      el("b", answer.loss > 0 ? `▼\u00a0Lost ${points(answer.loss)} points.` : "✓ Lost nothing.")),
    missed.length > 0 && el("p.quiet", `Skills missed: ${missed.map((skill) => skill.label).join("; ")}.`),
    exchangeOf(answer, systems, player.name));
}

/** The best first. Answers that 0.1.0 wrote have no `losses`. */
function legalMoves(set, { legal_actions: actions, legal_words: words, losses, answers }, inWords) {
  function row(choice) {
    const choosers = set.players.filter((_, n) => answers[n]?.choice === choice);
    return el("tr",
      el("th", { scope: "row" }, capitalised(inWords(actions[choice], words[choice]))),
      el("td", losses.length > 0 ? points(losses[choice]) : "not kept"),
      el("td", choosers.map((player) => el("bdi", player.label))));
  }
  const order = [...actions.keys()].sort((a, b) => (losses[a] ?? 0) - (losses[b] ?? 0));
  return el("table.figures.legal",
    el("thead", el("tr", ["Legal move", "Points lost", "Chosen by"].map((text) => el("th", { scope: "col" }, text)))),
    el("tbody", order.map(row)));
}
