"""What large structures, trials and games cost."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from functools import partial

import tokyo_highway as th
from tokyo_highway.files.scenarios import resolve_scenario
from tokyo_highway.files.tolerances import PRESETS
from tokyo_highway.studies.stability.trials import Trials

from ..harness import SPEED, Options, each, figure, medians, table, timed, with_peak_memory
from ..inputs.games import bots_game
from ..inputs.structures import chain_of_roads, cities, wall

CONNECTED: dict[str, Callable[[int], th.Scenario]] = {
    "A level viaduct": partial(chain_of_roads, rise=0),
    "A chain of ramps": chain_of_roads,
    "A wall of four courses": wall,
}
SMALL_ERRORS = {"placement": 0.1, "rotate": 0.1, "height": 0.01}  # so that every trial is built to its end
BOXED = {"edition": "boxed"}


def trials_of(scenario: th.Scenario, tolerance: Mapping[str, float]) -> Trials:
    plan = resolve_scenario(scenario, scenario.settings)
    return Trials(
        plan._replace(tolerance={**plan.tolerance, **tolerance}), scenario.eliminations, frozenset(), 0, True
    )


def run(scenario: th.Scenario, verdict: str = "stands") -> None:
    assert th.run(scenario).verdict == verdict


def margin_with_slack(scenario: th.Scenario) -> None:
    assert th.margin(scenario).slack is not None


def trial(scenario: th.Scenario) -> None:
    assert not trials_of(scenario, SMALL_ERRORS)(0).failure


def tenfold_cost(job: Callable[[th.Scenario], None], small: th.Scenario, large: th.Scenario) -> str:
    """The large one is timed once: a second time it would find its contacts in the caches."""
    th.margin("tower")  # loads the compiled code
    (_, few), (_, many) = timed(partial(job, small)), timed(partial(job, large))
    return f"{many / few:.1f}× ({many:.1f} s)"


def scaling_cells(name: str, pieces: int) -> list[str]:
    assert th.margin(CONNECTED[name](10)).slack is not None  # loads what only such structures need
    small, large = CONNECTED[name](40), CONNECTED[name](pieces)
    return [tenfold_cost(job, small, large) for job in (run, margin_with_slack, trial)]


@figure(SPEED)
def scaling(options: Options) -> str:
    rows = []
    for name in CONNECTED:
        cells, peak = with_peak_memory(scaling_cells, name, options.count(400))
        rows.append((name, *cells, f"{peak:.0f} MB"))
    one, many = cities(1), cities(options.count(10))
    rows.append(("Separate towers", tenfold_cost(run, one, many), "", "", ""))
    falling = (
        th.Scenario([*city.steps, {"tilt": 12, "toward": 90}], pieces=city.pieces) for city in (one, many)
    )
    rows.append(
        (
            "The same, tilted until they fall",
            tenfold_cost(partial(run, verdict="collapses"), *falling),
            "",
            "",
            "",
        )
    )
    return table(
        ("400 pieces against 40", "`run`", "The worst margin with slack", "A trial", "Peak memory"), rows
    )


def wood_row(count: int, name: str) -> tuple[str, ...]:
    """No trial is run twice, so that no cache has seen its pieces."""
    sides = [trials_of(th.load(name), tolerance) for tolerance in ({}, PRESETS["hand-sawn"])]
    for trials in sides:
        trials(count)  # to warm up
    perfect, sawn = ([timed(partial(trials, number)) for number in range(count)] for trials in sides)
    few, many = (1000 * statistics.mean(seconds for _, seconds in side) for side in (perfect, sawn))
    in_engine = sum(outcome.in_engine for outcome, _ in sawn)
    return f"`{name}`", f"{few:.0f} ms", f"{many:.0f} ms", f"{many / few:.1f}×", f"{in_engine} of {count}"


@figure(SPEED)
def trials(options: Options) -> str:
    names = ("tower", "flyovers", "counterweight", "shared-pillar", "ramp-holds", "city")
    rows = each(partial(wood_row, options.count(40)), names)
    header = ("A trial of", "Perfect wood", "Hand-sawn", "Ratio", "Hand-sawn trials that needed PyBullet")
    count = options.count(200)
    jobs = (partial(th.odds, "city", trials=count, jobs=jobs) for jobs in (1, 2))
    one, two = medians(*jobs, rounds=1, clock=time.perf_counter)
    workers = (
        f"Two workers do {count} trials of `city` {one / two:.1f} times as fast as one, start-up included."
    )
    return f"{table(header, rows)}\n\n{workers}"


def boxed_costs(seed: int) -> tuple[float, ...]:
    record = bots_game({**BOXED, "players": 4}, 0.0, seed)
    game, replaying = timed(partial(th.replay, record))
    scenario, pieces = game.scenario(), sum(piece.present for piece in game.recording.end.pieces.values())
    assert th.margin("boxed-two", until=2).slack  # loads the compiled code
    _, margin = timed(partial(margin_with_slack, scenario))
    _, odds = timed(partial(th.odds, scenario, trials=10, error_costs=False))
    return pieces, replaying, margin, odds / 10


@figure(SPEED)
def boxed(options: Options) -> str:
    names = {
        "Pieces on the table": "{:.0f}",
        "Replay": "{:.2f} s",
        "The last position's worst margin, with its slack": "{:.1f} s",
        "A trial of `odds` for that position": "{:.2f} s",
    }
    columns = zip(*each(boxed_costs, range(options.count(6))), strict=True)
    rows = [
        (name, *(shown.format(pick(column)) for pick in (statistics.median, min, max)))
        for (name, shown), column in zip(names.items(), columns, strict=True)
    ]
    _, review = timed(partial(th.review, "boxed-two"))
    header = ("Games for four", "Median", "Least", "Most")
    return f"{table(header, rows)}\n\n`review boxed-two` takes {review:.0f} s."


def game_cost(rules: Mapping[str, str], unsteadiness: float, seed: int) -> tuple[bool, float]:
    """Whether a game between `careful` bots was finished, and its seconds."""
    th.Game(rules=rules).moves(count=1)  # loads the compiled code
    result, seconds = timed(partial(th.selfplay, games=1, seed=seed, rules=rules, unsteadiness=unsteadiness))
    return not result.figures["unfinished"].mean, seconds


@figure(SPEED)
def selfplay(options: Options) -> str:
    rows, count = [], options.count(50)
    for edition, unsteadiness in (("pegboard", 0), ("pegboard", 1), ("boxed", 0), ("boxed", 2)):
        games = each(partial(game_cost, {"edition": edition}, unsteadiness), range(1000, 1000 + count))
        finished, seconds = zip(*games, strict=True)
        times = (f"{pick(seconds):.2f} s" for pick in (statistics.mean, max))
        rows.append((edition.capitalize(), f"{unsteadiness} mm", *times, finished.count(False)))
    return table((f"{count} games of `careful` bots", "Hand error", "Mean", "Longest", "Unfinished"), rows)


@figure(SPEED)
def design_questions(options: Options) -> str:
    def command(*words: str) -> Callable[[], object]:
        return partial(
            subprocess.run, [sys.executable, "-m", "tokyo_highway", *words], check=True, capture_output=True
        )

    games = str(options.count(400))
    jobs = {
        "`margin city --trials 0`": command("margin", "city", "--trials", "0"),
        "`margin city`, with 20 builds for the margin as built": command("margin", "city"),
        "`fix cantilever`": command("fix", "cantilever"),
        f"{games} boxed games with `--engine plan`": command(
            "selfplay", "--engine", "plan", "--rule", "edition=boxed", "--games", games
        ),
    }
    seconds = medians(*jobs.values(), rounds=1, clock=time.perf_counter)
    return table(
        ("Command", "Time, start-up included"), zip(jobs, (f"{one:.1f} s" for one in seconds), strict=True)
    )
