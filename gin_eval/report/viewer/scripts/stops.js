// The places at which a replay stops: before each move, and after one that ends a hand or the game.

/**
 * `seat` is the one whose view it is, or null to see everything. A stop's `number` counts only the
 * moves that the seat saw, since a gap would give one away.
 */
function stopsOf(game, table, seat, largeLoss) {
  const stops = [];
  let number = -1;
  for (const move of game.moves) {
    const secret = seat !== null && move.seat !== seat;
    const words = secret ? table.witnessed(move) : wordsOf(move, table);
    if (words !== null) {
      number += 1;
      const flags = secret ? [] : flagsOf(move, largeLoss);
      stops.push({ move, number, after: false, words, secret, flags });
    }
    const ending = table.ending?.(move);
    const last = move === game.moves.at(-1);
    if (ending || last) {
      const words = ending?.title ?? "Game over";
      stops.push({ move, number, after: true, words, ending, last, flags: [] });
    }
  }
  return stops;
}

function wordsOf(move, table) {
  if (move.action === null) return "gives no legal action";
  return table.words?.(move) ?? `chooses ${move.words}`;
}

function failuresIn(move) {
  return move.attempts.filter((attempt) => attempt.failure).length;
}

function flagsOf(move, largeLoss) {
  const failures = failuresIn(move);
  return [
    move.mistake && { symbol: "?", text: "certain mistake" },
    move.grade?.loss >= largeLoss && { symbol: "▼", text: `about ${lossOf(move)} points lost` },
    failures > 0 && { symbol: "✕", text: counted(failures, "failed reply", "failed replies") },
  ].filter(Boolean);
}

function lossOf(move) {
  return move.grade.loss.toFixed(move.grade.loss < 0.1 ? 2 : 1);
}

/** The first stop that is not before the given place. */
function stopAt(stops, index, after) {
  const found = stops.findIndex(
    (stop) => stop.move.index > index || (stop.move.index === index && (stop.after || !after)),
  );
  return found < 0 ? stops.length - 1 : found;
}

/** The nearest stop from `from`, in the direction 1 or -1, that passes `test`. */
function nearestStop(stops, from, direction, test) {
  for (let at = from + direction; stops[at]; at += direction) {
    if (test(stops[at], at)) return at;
  }
  return null;
}
