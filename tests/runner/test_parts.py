"""The budget, the throttle and the queue, each alone. No test here waits or calls anyone."""

import pytest

from gin_eval.cassettes.store import CassetteStore
from gin_eval.common.errors import BudgetSpentError
from gin_eval.jobs.job import Replayer
from gin_eval.providers.endpoint import Limits
from gin_eval.providers.prices import Price
from gin_eval.results.usage import Tokens
from gin_eval.runner.account import Account
from gin_eval.runner.budget import Budget, budget_for
from gin_eval.runner.queue import JobQueue
from gin_eval.runner.state import SharedState
from gin_eval.runner.throttle import Throttle, throttles_for
from gin_eval.schedules.schedule import Wanted
from tests.runner.toys import Guess, endpoint


def test_the_commands_budget_wins_over_the_files_and_that_over_the_default():
    budgets = [budget_for(*caps, "e.yaml") for caps in ((0, 5), (None, 5), (None, None))]
    assert [budget.cap for budget in budgets] == [0, 5, 10]


def test_only_the_last_call_that_is_let_in_can_pass_the_budget():
    budget, account = Budget("test", 10), Account()
    while budget.has_room():
        account.reserve(budget, 3)
    assert budget.reserved == 12


def test_with_no_price_a_slow_call_holds_the_number_in_flight_down():
    budget, account = Budget("test", 10), Account()
    account.calls = 2
    slow = account.reserve(budget, 0)
    account.calls = 100  # Quick calls have come and gone since.
    while not account.must_learn_first:
        account.reserve(budget, 0)
    assert len(budget.reservations) == 3
    account.release(slow)
    assert not account.must_learn_first


def test_a_model_that_ignores_its_cap_has_a_reply_with_no_cap_set_aside():
    account = Account(Price(input_per_million=0, output_per_million=25))
    assert account.worst_case(Tokens(output=200)) == pytest.approx(0.005)
    account.ignores_its_cap = True
    assert account.worst_case(Tokens(output=200)) == pytest.approx(3.2)


def test_calls_are_spaced_by_the_stricter_rate():
    throttle = Throttle(Limits(requests_per_minute=60, tokens_per_minute=600))
    throttle.send(now=100, tokens=5)
    assert throttle.pacing(100) == 1
    throttle.send(now=101, tokens=30)
    assert (throttle.pacing(101), throttle.pacing(105)) == (3, 0)


def test_the_window_halves_once_for_calls_sent_together_and_grows_back():
    throttle = Throttle(Limits(), in_flight=8)
    throttle.narrow(sent_at=1, now=2)
    throttle.narrow(sent_at=1, now=3)
    assert (throttle.window, throttle.is_full) == (4, True)
    throttle.in_flight = 4
    for _ in range(5):
        throttle.answered()
    assert not throttle.is_full


def test_an_outage_takes_several_faults_and_all_the_patience():
    throttle = Throttle(Limits(outage_seconds=60), answers=1)
    throttle.failed(0)
    throttle.failed(1)
    assert not throttle.is_down(100, "server")
    throttle.failed(2)
    assert (throttle.is_down(59, "server"), throttle.is_down(60, "server")) == (False, True)
    throttle.answered()
    assert not throttle.is_down(100, "server")


def test_players_of_one_model_share_the_strictest_limits():
    players = endpoint(max_in_flight=2), endpoint(max_in_flight=5, requests_per_minute=9)
    (throttle,) = throttles_for(players).values()
    assert (throttle.limits.max_in_flight, throttle.limits.requests_per_minute) == (2, 9)


class Waiting:
    """A queue of jobs that cost a dollar each."""

    def __init__(self, folder, dollars=100, concurrency=8):
        self.budget = Budget("test", dollars)
        self.replayer = Replayer(CassetteStore(folder, "default"))
        state = SharedState([(Guess(0, endpoint()), self.budget)])
        state.accounts["Toy"].dearest_call = 1
        self.queue = JobQueue(state, self.replayer, concurrency)
        self.locks = []

    def add(self, *numbers):
        return self.queue.add(Wanted([Guess(n, endpoint()) for n in numbers]), self.budget)

    def start_all(self):
        started = []
        while claimed := self.queue.claim():
            started.append(claimed[0].job.number)
            self.locks.append(claimed[1])
        return started


def test_jobs_start_in_order_and_once_up_to_the_concurrency(tmp_path):
    waiting = Waiting(tmp_path, concurrency=2)
    first, _ = waiting.add(1, 2)
    waiting.add(2, 3)
    assert waiting.start_all() == [1, 2]
    waiting.queue.end(first, None)
    assert waiting.start_all() == [3]


def test_a_job_is_dropped_when_the_last_schedule_lets_go_of_it(tmp_path):
    waiting = Waiting(tmp_path)
    held = waiting.add(1, 2)
    waiting.add(2)
    waiting.queue.release(held)
    assert waiting.start_all() == [2]


@pytest.mark.parametrize(("dollars", "started"), [(1, [1, 2]), (3.5, [1, 2]), (4, [1, 2, 3, 4])])
def test_a_group_starts_whole_or_not_at_all(tmp_path, dollars, started):
    waiting = Waiting(tmp_path, dollars)
    waiting.add(1, 2)
    waiting.add(3, 4)
    assert waiting.start_all() == started


def test_a_spent_budget_ends_the_jobs_that_wait(tmp_path):
    waiting = Waiting(tmp_path, dollars=0)
    (queued,) = waiting.add(1)
    assert (waiting.start_all(), queued.ended.is_set()) == ([], True)
    assert isinstance(waiting.replayer.problems[queued.job.id], BudgetSpentError)


def test_a_job_that_another_run_holds_is_passed_over_until_it_lets_go(tmp_path):
    waiting = Waiting(tmp_path)
    first, _ = waiting.add(1, 2)
    with waiting.replayer.store.lock(first.job.stem):
        assert waiting.start_all() == [2]
    assert waiting.start_all() == [1]
