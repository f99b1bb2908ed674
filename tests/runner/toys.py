"""A job and a schedule of which the runner knows nothing."""

from dataclasses import dataclass
from pathlib import PurePosixPath

from gin_eval.cassettes.calls import ModelRequest, Reading
from gin_eval.jobs.job import Job, Unit
from gin_eval.jobs.table import Workload
from gin_eval.providers.config import LlmConfig
from gin_eval.providers.endpoint import Endpoint, Limits
from gin_eval.providers.prices import Price
from gin_eval.schedules.schedule import Conclusion, Schedule, Wanted


def endpoint(url="http://127.0.0.1:1", **limits):
    config = LlmConfig(model="openai/toy", api_base=url)
    price = Price(input_per_million=1, output_per_million=1)
    return Endpoint("Toy", "toy", config, price, Limits(**limits))


@dataclass(eq=False)
class Guess(Job):
    """Asks a model whether it is thinking of a number."""

    unit = Unit("number", "guessed")

    number: int
    model: Endpoint

    @property
    def identity(self):
        return {"toy": self.number}

    @property
    def stem(self):
        return PurePosixPath("toys", self.id)

    @property
    def endpoints(self):
        return [self.model]

    def workload(self, endpoint):
        return Workload(calls=1, prompt_tokens=10)

    async def run(self, ask, store):
        messages = [{"role": "user", "content": f"Is it {self.number}?"}]
        call = await ask(ModelRequest("guess", self.model, messages, 60_000, _read))
        return call.action["yes"]


def _read(text, finish_reason):
    return Reading({"yes": text == "Yes"})


@dataclass(eq=False)
class UntilYes(Schedule):
    name = "until-yes"
    by_hand = None

    guesses: list[Guess]

    def jobs(self):
        return self.guesses

    def wanted(self, replayer):
        for index, guess in enumerate(self.guesses):
            yield Wanted([guess], later=self.guesses[index + 1 :])
            if replayer.replay(guess):
                return

    def conclude(self, replayer):
        found = next(guess for guess in self.guesses if replayer.replay(guess))
        return Conclusion(warnings=[f"It was {found.number}."])
