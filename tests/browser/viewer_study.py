"""A second study for the viewer: whole games, forfeits, a draw, an agent and long names."""

import zlib

from gin_eval.fake_provider import Answer
from tests.browser.study import MARKUP
from tests.project import SIMPLE, model

LONG = [f"vendor/a-long-model-name-instruct-2026-{day}" for day in ("03-01", "09-14")]
NOT_HELD = '{"type": "discard", "card": "Ks"}'
AGENT = f'''
async def decide(turn):
    asked = [*turn.messages, {{"role": "user", "content": "Think of {MARKUP}"}}]
    await turn.ask("main", asked)
    own = [{{"role": "system", "content": "Be sly."}}, {{"role": "user", "content": "My notes."}}]
    await turn.ask("main", [*own, *turn.messages[1:]])
    turn.memory["plan"] = "{MARKUP}"
    return turn.legal_actions[0] if len(turn.messages) > 2 else "Not yet."
'''


def script(request):
    """The quitter never moves. The stumbler first mumbles at a draw, and draws at a discard."""
    stumbles = request.model == "Stumbler" and len(request.messages) == 2
    if request.model == "Quitter" or (stumbles and '"stock"' in request.prompt):
        return Answer("Hm.")
    if stumbles and '"card"' in request.prompt:
        kind = zlib.crc32(request.prompt.encode()) % 2
        return Answer(NOT_HELD if kind else '{"type": "draw", "source": "stock"}')
    if request.model == "Lapser" and "Round: 3" not in request.prompt:
        return Answer("Hm.")
    if "Think of" in request.prompt:
        return Answer(f"I thought of {MARKUP}")
    return None


def bot(name, kind, **settings):
    return {"type": "bot", "name": name, "bot": kind, **settings}


def write_evals(project, url):
    bots = [bot(LONG[0], "simple", noise=0.1), bot(LONG[1], "patient")]
    project.eval_file(*bots, file="evals/bots.yaml", rules={"max_hands": 2})
    rules = {"max_hands": 1, "auto_layoff": True}
    project.eval_file(bot("Careless", "random"), SIMPLE, file="evals/careless.yaml", rules=rules)

    project.write("evals/system.txt", "You hold {hand}.")
    stumbler = model(url, "Stumbler", prompts={"system": "system.txt"})
    quitter = model(url, "Quitter", harness_config={"on_failure": "forfeit_game", "max_retries": 1})
    short = {"max_hands": 1, "max_turns": 6}
    project.eval_file(stumbler, SIMPLE, file="evals/stumbler.yaml", rules=short)
    project.eval_file(quitter, SIMPLE, file="evals/quitter.yaml", rules=short, mirror=False)
    path = project.eval_file(
        stumbler, file="evals/positions.yaml", rules={}, positions={"count": 4}
    )
    path.write_text(path.read_text().replace("seeds:\n- 1\n", ""))

    rps = {"game": "rps", "mirror": False}
    throwers = [bot("Dice", "random"), bot("Cycle", "cycle")]
    seeds = range(1, 221)  # More than the list shows at once.
    rules = {"max_rounds": 12}
    project.eval_file(*throwers, file="evals/rps.yaml", seeds=seeds, rules=rules, **rps)

    lapser = model(url, "Lapser", harness_config={"max_retries": 1})
    project.eval_file(lapser, SIMPLE, file="evals/lapser.yaml", rules=short, mirror=False)
    rules = {"max_rounds": 3}
    project.eval_file(lapser, throwers[1], file="evals/lapser-rps.yaml", rules=rules, **rps)

    project.write("evals/planner.py", AGENT)
    main = {key: model(url, "Inner")[key] for key in ("llm_config", "price")}
    agent = {"type": "agent", "name": "Planner", "agent": "planner.py:decide"}
    players = [agent | {"models": {"main": main}}, model(url, "Notes", memory="notes")]
    project.eval_file(*players, file="evals/agent.yaml", rules={"max_rounds": 2}, **rps)


def at_every_stop(page, expression):
    """Stepping from inside the page takes a fraction of the time."""
    return page.evaluate(f"""() => {{
      const all = (selector) => [...document.querySelectorAll(selector)];
      const texts = (selector) => all(selector).map((node) => node.textContent);
      const [next] = all('[aria-label="Next move"]');
      const found = [{expression}];
      while (next.getAttribute("aria-disabled") === "false") {{
        next.click();
        found.push({expression});
      }}
      return found;
    }}""")


def games_of(study, name):
    return [game for game in study.games() if name in game["players"]]
