// All that is known about the current stop: the move, its grade, and what was asked and answered.

function createPanel(entry, game, table) {
  const systems = systemPrompts(game.moves);
  const place = el("span");
  const copy = el("button.copy", { onclick: copyLink, "aria-live": "polite" });
  const headline = el("h2", { "aria-live": "polite" });
  const body = el("div");
  let link;

  async function copyLink() {
    try {
      await navigator.clipboard.writeText(new URL(link, location.href).href);
      fill(copy, "✓ Copied");
    } catch {
      fill(copy, "Copy it from the address bar");
    }
  }

  function moveDetails(move, seat) {
    const inWords = (action) => table.words?.({ ...move, action }) ?? JSON.stringify(action);
    return [
      // What a forfeit cost can depend on what a seat has not yet seen.
      remarkOn(move, move.action === null && seat === null && costOfForfeit(move, entry, game, table)),
      move.mistake && el("p.verdict.is-bad", el("b", "? A certain mistake. "), move.mistake),
      move.grade && gradeOf(move, table, catalogue.boards[entry.board].large_loss),
      move.votes && votesOn(move, table),
      move.reason && el("section", el("h3", "Its reason"), el("blockquote", move.reason)),
      move.claims?.length > 0 && el("section",
        el("h3", "Its claims, checked against the position"), el("ul.claims", move.claims.map(claim))),
      move.judge && judgementOf(move.judge, game.record.seats[move.seat].judge),
      exchangeOf(move, systems[move.index]),
      folded("Legal moves", el("pre", move.legal_actions.map(inWords).join("\n"))),
    ];
  }

  return {
    node: el("aside.box.panel", { "aria-label": "This move" }, el("p.place.quiet", place, copy), headline, body),
    show(stop, seat, address) {
      const { move } = stop;
      const where = [table.chapter?.(move), `${stop.after ? "after move" : "move"} ${stop.number}`];
      fill(place, capitalised(where.filter(Boolean).join(" · ")));
      link = address;
      fill(copy, "Copy link");
      if (stop.after) {
        fill(headline, stop.words);
        fill(body, stop.ending && el("p", stop.ending.text), stop.last && gameSummary(entry, game, seat));
      } else {
        fill(headline, el("bdi", game.names[move.seat]), " ", stop.words);
        const hidden = "The rest of this move is hidden from this seat. Choose “Both sides” to read it.";
        fill(body, stop.secret ? el("p.quiet", hidden) : moveDetails(move, seat));
      }
    },
  };
}

function remarkOn(move, cost) {
  if (move.forced) return el("p.quiet", "This was the only legal action, so nobody was asked.");
  if (move.action === null || move.given_up) {
    const result = move.action === null ? "the move was forfeited" : "a random move was played";
    return el("p.verdict.is-bad", el("b", "✕ Chances or time ran out, "), `so ${result}. `, cost);
  }
  return move.attempts.length === 0 && el("p.quiet", "No model was asked.");
}

function costOfForfeit(move, entry, { moves, record }, table) {
  const next = moves.find((later) => later.index > move.index && later.seat === move.seat);
  if (!next && entry.forfeited[move.seat]) return "That forfeited the whole game.";
  const ending = table.ending?.(move);
  if (ending) return `${ending.title}. ${ending.text}`;
  if (!next) return `The game ended at ${record.scores.join("–")}.`;
  const [before, after] = [move, next].map(({ view }) => view.scores?.join?.("–"));
  return before && after ? `The score went from ${before} to ${after}.` : null;
}

function gradeOf(move, table, largeLoss) {
  const { loss, best, best_words: words } = move.grade;
  if (!loss) return el("p.verdict.is-good", el("b", "✓ The best move, "), "by the grader's estimate.");
  return el(loss >= largeLoss ? "p.verdict.is-bad" : "p.verdict",
    el("b", `${loss >= largeLoss ? "▼ " : ""}Lost an estimated ${lossOf(move)} points. `),
    `The grader's choice: ${table.words?.({ ...move, action: best }) ?? words}.`);
}

function votesOn(move, table) {
  const vote = ({ player, action, words }) => {
    if (action === null) return el("li.quiet", el("bdi", player), " gave no legal action");
    const carried = JSON.stringify(action) === JSON.stringify(move.action);
    return el("li", el("bdi", player), " ", el("b", wordsOf({ ...move, action, words }, table)),
      carried && [" ", el("span.chip", "played")]);
  };
  return el("section", el("h3", "Votes"), el("ul.votes", move.votes.map(vote)));
}

function judgementOf({ score, comment }, { name, fake }) {
  return el("section.judgement",
    el("h3", `Judge's score: ${score === null ? "none" : `${score} of 5`} `, el("span.chip", "model-labelled")),
    el("p.quiet", "By ", el("bdi", name), fake && " (fake)"),
    comment && el("blockquote", comment));
}

function claim({ text, true: holds }) {
  return el("li", el(holds ? "b.good" : "b.bad", holds ? "✓ True " : "✕ False "), text);
}

/** That of each attempt of each move. The log holds one only where it differs from that model's last. */
function systemPrompts(moves) {
  const latest = [new Map(), new Map()];
  return moves.map(({ seat, attempts }) => attempts.map(({ player, system }) => {
    if (isShown(system)) latest[seat].set(player, system);
    return latest[seat].get(player);
  }));
}

/** A record counts an agent's reply as one call, however many it made for it. */
function callsOf({ moves, record }, seat) {
  const attempts = moves.filter((move) => move.seat === seat).flatMap((move) => move.attempts);
  if (record.seats[seat].type === "agent" && attempts.some((attempt) => !attempt.calls)) return "not published";
  return attempts.reduce((sum, attempt) => sum + (attempt.calls?.length ?? 1), 0);
}

/** A seat gets only its own figures: the other's count of decisions would tell of hidden ones. */
function gameSummary(entry, game, viewer) {
  const { seats, scores } = game.record;
  const shown = viewer === null ? [0, 1] : [viewer];
  const calls = seats.map((_, seat) => callsOf(game, seat));
  const rows = [
    ["Score", (_, i) => scores[i]],
    ["Decisions", (seat) => seat.decisions],
    shown.some((i) => entry.mistakes[i]) && ["Certain mistakes", (_, i) => entry.mistakes[i]],
    ...(shown.some((i) => seats[i].calls) ? [
      ["Calls", (_, i) => calls[i]],
      shown.some((i) => calls[i] !== seats[i].calls) && ["Replies", (seat) => seat.calls],
      ["Failed replies", (_, i) => entry.failures[i]],
      ["Time in calls", (seat) => duration(seat.latency_ms)],
      ["Cost", (seat) => dollars(seat.cost_usd)],
    ] : []),
  ].filter(Boolean);
  return el("section.result",
    el("p.verdict", el("b", resultOf(entry))),
    el("table.figures",
      el("tr", el("td"), shown.map((i) => el("th", { scope: "col" }, game.names[i]))),
      rows.map(([label, value]) =>
        el("tr", el("th", { scope: "row" }, label), shown.map((i) => el("td", value(seats[i], i)))))));
}
