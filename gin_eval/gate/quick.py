"""The quick gate as a schedule: it takes blocks of positions in order until they decide."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import chain, islice
from typing import TYPE_CHECKING

from gin_eval.cassettes.store import CASSETTE_SUFFIX, CassetteStore
from gin_eval.common.errors import RecordingError
from gin_eval.common.phrases import counted
from gin_eval.engine.schedule import Conclusion, Outlook, Replayer, Schedule, Wanted
from gin_eval.gate.baseline import EarlierRun, baseline_store
from gin_eval.gate.schedule import (
    conclusion_of,
    expected_steps,
    follow_to_the_end,
)
from gin_eval.positions.block import Block, reference_answers
from gin_eval.positions.sets import BLOCK_SIZE
from gin_eval.results.gate import GateSettings

if TYPE_CHECKING:
    from gin_eval.gate.quick_verdict import GateAnswers

DEFAULT_LOOKAHEAD = 3
"""In blocks. With the one that it waits for, each player can have 100 calls in flight."""


@dataclass(eq=False)
class QuickGate(Schedule):
    """One test that owns the blocks of the candidate and of its baseline."""

    name: str
    settings: GateSettings
    """With players by name, even if the file gave their ids."""
    steps: list[list[Block]]
    """Each is one block of the set: the candidate's and, unless it is a run, the baseline's."""

    def jobs(self) -> list[Block]:
        return list(chain.from_iterable(self.steps))

    def wanted(self, replayer: Replayer) -> Iterator[Wanted]:
        return self._ask_into(self._no_answers_yet(), EarlierRun(), replayer)

    def conclude(self, replayer: Replayer) -> Conclusion:
        counted_so_far, run = self._no_answers_yet(), EarlierRun()
        stopped = follow_to_the_end(self._ask_into(counted_so_far, run, replayer))
        conclusion = conclusion_of(run.added_to(counted_so_far.result(stopped)), stopped)
        conclusion.properties.update(counted_so_far.sides())
        conclusion.answers += counted_so_far.candidate
        if self.settings.baseline:
            conclusion.answers += counted_so_far.baseline
        used = {answer.index for answer in counted_so_far.candidate}
        for block, *_ in self.steps:
            if block.first in used:
                references = reference_answers(block, replayer)
                conclusion.answers += [answer for answer in references if answer.index in used]
        return conclusion

    def outlook(self, store: CassetteStore) -> Outlook:
        steps, first = self._usable_steps(store), self.steps[0][0]
        done = 0
        while done < len(steps) and not any(block.needs_recording(store) for block in steps[done]):
            done += 1
        usual = self._no_answers_yet().usual_positions(first.positions())
        usual_blocks = math.ceil(usual / BLOCK_SIZE)
        expected = expected_steps(usual_blocks, done, len(steps))
        most = _positions_in(steps)
        note = (
            f"That counts {_positions_in(steps[:expected]):,} of the {most:,} positions of "
            f"{self.name}, by when it is expected to decide."
        )
        if self.settings.lookahead:
            note += f" It may begin up to {self.settings.lookahead * BLOCK_SIZE:,} more."
        warning, enough = first.doubt(), 2 * usual_blocks * BLOCK_SIZE
        if warning is None and most < enough:
            warning = (
                f"{self.name} has {counted(most, 'position')}, which may be too few to decide. "
                f"About {enough:,} usually do, and it stops buying as soon as it decides."
            )
        spare = list(chain.from_iterable(steps[expected:]))
        return Outlook(spare, note, warning, "reach the gate's verdict")

    def _no_answers_yet(self) -> "GateAnswers":
        from gin_eval.gate.quick_verdict import GateAnswers  # It loads SciPy, which is slow.

        first = self.steps[0][0]
        return GateAnswers(self.settings, first.table, first.player, datetime.now(UTC))

    def _ask_into(
        self, answers: "GateAnswers", run: EarlierRun, replayer: Replayer
    ) -> Iterator[Wanted]:
        """Adds block after block to `answers`, and says before each that it is wanted."""
        settings, store = self.settings, replayer.store
        steps = self._usable_steps(store)
        if missing := _positions_in(self.steps) - _positions_in(steps):
            lacking = f"The run {settings.baseline_run} lacks {missing:,} of the positions."
            answers.warnings.append(lacking)
        if doubt := steps[0][0].doubt():
            answers.warnings.append(doubt)
        queue = []
        for step in steps:
            queue.append([block.as_recorded(store) for block in step])
        for taken, step in enumerate(steps, 1):
            if settings.baseline_run:
                # First, since nothing should be bought to compare with an unreadable baseline.
                earlier = baseline_store(settings.baseline_run, store)
                baseline = run.answers(step[0], earlier)
            ahead = queue[taken : taken + settings.lookahead]
            yield Wanted(queue[taken - 1], ahead, chain.from_iterable(islice(queue, taken, None)))
            candidate = step[0].answers(replayer)
            if settings.baseline:
                baseline = step[1].answers(replayer)
            answers.add_block(candidate, baseline)
            if answers.is_complete:
                return

    def _usable_steps(self, store: CassetteStore) -> list[list[Block]]:
        """With `baseline_run`, only those that the earlier run has: it is never bought."""
        if self.settings.baseline_run is None:
            return self.steps
        earlier = baseline_store(self.settings.baseline_run, store)
        steps = [step for step in self.steps if step[0].namesakes(earlier, CASSETTE_SUFFIX)]
        if not steps:
            raise RecordingError(
                f"{earlier.folder} holds no answers of {self.settings.candidate} to these "
                f"positions. Its runs are: {', '.join(store.runs()) or 'none'}. To record a "
                "baseline, run this file without its `gate`, under --gin-run NAME."
            )
        return steps


def _positions_in(steps: list[list[Block]]) -> int:
    return sum(step[0].count for step in steps)
