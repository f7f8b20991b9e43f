"""`highway train`: solve, match, practice and cards."""

from __future__ import annotations

import itertools
import random
import statistics
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import tokyo_train as train
from tokyo_train.match import CHANGE_AFTER, ROUNDS
from tokyo_train.practice import practise
from tokyo_train.solver import mean_swaps

from ..files import disk, values
from ..model.errors import OK, InputError, Where, printable, quoted
from .console import show

Report = tuple[dict[str, Any], list[str]]


def _command(job: Callable[[SimpleNamespace], Report]) -> Callable[[SimpleNamespace], int]:
    """Turn a function that returns JSON data and report lines into a command that prints one of them."""

    def command(arguments: SimpleNamespace) -> int:
        try:
            data, lines = job(arguments)
        except train.InputError as error:
            raise InputError(str(error)) from None
        return show(arguments, OK, data, "\n".join(map(printable, lines)))

    return command


def _seating(typed: str, flag: str) -> train.Seating:
    try:
        return train.Seating(typed)
    except train.InputError as error:
        raise InputError(f"{flag}: {error}") from None


@_command
def solve_command(arguments: SimpleNamespace) -> Report:
    start, target = _seating(arguments.start, "--from"), _seating(arguments.target, "--to")
    commands = train.solve(start, target, language=arguments.language)
    language = arguments.language.strip().lower()
    lines = [f"{'Start':<44}{start}"]
    for n, command in enumerate(commands, 1):
        said = f"{command.name} ({command.passenger})"
        lines.append(
            f"{n:>2}. {said:<19}{command.gesture:<21}{command.seating}{'  (ambiguous)' * command.ambiguous}"
        )
    stop = train.LANGUAGES[language]["stop"]
    lines.append(
        f"{len(commands)} command{'s' * (len(commands) != 1)}, in {language}. The stop word is {stop}."
    )
    if any(command.ambiguous for command in commands):
        lines.append("An ambiguous command could mean several swaps. No equally short solution has fewer.")
    return {
        "commands": [command.to_dict() for command in commands],
        "language": language,
        "stop": stop,
    }, lines


def _team(typed: str) -> train.Team:
    name, *numbers = typed.split(":")
    try:
        figures = [float(number) for number in numbers]
    except ValueError:
        figures = []
    if len(figures) != 2:
        raise InputError(f"--team: {quoted(typed)} is not NAME:PACE:MISHEAR, such as Ueno:2.5:0.1.")
    return train.Team(name.strip(), *figures)


@_command
def match_command(arguments: SimpleNamespace) -> Report:
    if arguments.team and arguments.teams is not None:
        raise InputError("give either --teams N or each --team, not both.")
    teams = [_team(typed) for typed in arguments.team] or train.made_up_teams(
        2 if arguments.teams is None else arguments.teams, arguments.seed
    )
    match = train.simulate(teams, seed=arguments.seed, variants=arguments.variant)
    lines = [f"A simulated match, with seed {arguments.seed}{''.join(f', {v}' for v in match.variants)}."]
    for team in teams:
        name = team.name
        extras = f", sits opposite {match.facing[name]}'s guide" * (match.facing[name] != name)
        if "crazy-conducting" in match.variants:
            extras += f", signs {', '.join(match.signs[name].values())}"
        skill = f"{team.pace:g} s a command, mishears {team.mishear:.0%}"
        lines.append(f"{name}: {skill}, speaks {match.languages[name]}{extras}.")
    lines.append("")
    for one in match.rounds:
        lines += ["The partners change roles."] * (one.number == CHANGE_AFTER + 1)
        lines += [f"Tie-break: {', '.join(one.teams)}."] * (one.number > ROUNDS)
        fouls = "".join(f"{team} {why}, and is out. " for team, why in one.fouls)
        wrong = f"{one.caller} calls wrongly. " if one.caller and not one.right else ""
        point = (
            f"{one.winner} {'departs' if one.right else 'spots it'}, and scores."
            if one.winner
            else "Nobody scores."
        )
        lines.append(
            f"Round {one.number}, {len(train.solve(one.start, one.target))} swaps: {fouls}{wrong}{point}"
        )
    lines += ["", f"{match.winner} wins: {', '.join(f'{team} {n}' for team, n in match.scores.items())}."]
    data = {
        "winner": match.winner,
        "scores": match.scores,
        "rounds": [one.to_dict() for one in match.rounds],
        "teams": [{**asdict(team), "language": match.languages[team.name]} for team in teams],
        "variants": list(match.variants),
        "seed": arguments.seed,
    }
    return data, lines


@_command
def practice_command(arguments: SimpleNamespace) -> Report:
    screen = sys.stderr if arguments.json else sys.stdout

    def ask(prompt: str) -> str:
        print(prompt, end="", file=screen, flush=True)
        try:
            line = sys.stdin.readline()
        except (KeyboardInterrupt, UnicodeDecodeError):
            line = ""
        if not line or line.strip().lower() in ("q", "quit"):
            raise EOFError
        return line

    attempts = practise(
        lambda text: print(text, file=screen),
        ask,
        rounds=values.whole(arguments.rounds, Where(("--rounds",)), 1, 100),
        seconds=values.Numbers().one(arguments.seconds, Where(("--seconds",)), (1, 3600), "s"),
        language=arguments.language,
        seed=random.getrandbits(32) if arguments.seed is None else arguments.seed,
        variants=arguments.variant,
    )
    departed, mistakes = sum(one.departed for one in attempts), sum(one.mistakes for one in attempts)
    summary = f"Trains that left in time: {departed} of {len(attempts)}. Wrong swaps: {mistakes}."
    return {"departed": departed, "rounds": [asdict(one) for one in attempts]}, [summary]


@_command
def cards_command(arguments: SimpleNamespace) -> Report:
    kind = values.word(
        Path(arguments.out).suffix[1:], Where((arguments.out, "its ending")), ("pdf", "png", "svg")
    )
    disk.check_writable(arguments.out)
    deck = train.deck(arguments.seed)
    disk.write_bytes(arguments.out, train.card_sheets(arguments.seed, kind))
    six = [card for card in deck if card.columns == 2]
    apart = [[len(train.solve(a, b)) for b in six] for a in six]
    pairs = [apart[a][b] for a, b in itertools.combinations(range(len(six)), 2)]
    crowded = {str(n): round(mean_swaps(card), 2) for n, card in enumerate(deck, 1) if card.columns == 3}
    numbers = range(1, len(six) + 1)
    lines = [
        f"Wrote {arguments.out}. Swaps between the guide cards of six seats:",
        "",
        f"card{''.join(f'{n:>4}' for n in numbers)}",
        *(f"{n:>4}{''.join(f'{swaps:>4}' for swaps in row)}" for n, row in zip(numbers, apart, strict=True)),
        "",
        f"From {min(pairs)} to {max(pairs)}, and {statistics.mean(pairs):.1f} on average.",
        "A crowded train starts at random. Its swaps on average: "
        + ", ".join(f"{mean:.1f} to card {n}" for n, mean in crowded.items())
        + ".",
    ]
    return {
        "file": arguments.out,
        "cards": [str(card) for card in deck],
        "swaps": apart,
        "crowded": crowded,
    }, lines
