"""The report of `replay`: a line or two of commentary for each turn."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence

from ..lengths import shown_length
from ..model.actions import LetGo, Place, Push, Rearrange, Remove, Shake, Tilt, Wait
from ..model.editions import DISCS, YELLOW
from ..model.errors import printable
from ..model.game import LostScore, Penalty, Score
from ..model.game_setup import GameSetup
from ..model.recording import Aid, Clip, CloseCall, Event
from ..model.results.replay import Nudge, ReplayData
from .text import flaw_words, listed

_AXES = {0: "+x", 90: "+y", 180: "-x", 270: "-y"}


def describe_action(clip: Clip, ground: str = "board") -> str:
    """Describe a clip's action, as in "lays r1 (long) across r1-a and r1-b". Empty if no player did it."""
    action = clip.action
    if isinstance(action, Place):
        named = _named(action)
        verb = {"pillar": "sets", "road": "lays"}.get(action.kind, "puts")
        if action.shape.round_ends and len(action.on) == 2 and clip.turn:
            return f"lays {named} from {_pillar_of(action.on[0])} to {_pillar_of(action.on[1])}"
        if action.lean:
            return f"leans {named} on {action.lean.against}, at {action.lean.angle:.3g}°"
        if action.pose:
            return f"{verb} {named} in its place"
        if len(action.on) > 1:
            return f"{verb} {named} across {listed(action.on)}"
        if action.down is not None:
            start = _pillar_of(action.on[0]) if clip.turn else action.on[0]
            return f"lays {named} from {start} down to the table"
        if action.size in DISCS and not action.on:
            return f"sets {named} on the table"
        spot = f"in {action.hole}" if action.hole else f"on {action.on[0] if action.on else f'the {ground}'}"
        return f"{verb} {named} {spot}"
    if isinstance(action, Rearrange) and action.why in ("knocked", "brushed"):
        fell = [event.piece for event in clip.events if event.reason == "knocked"]
        return f"knocks down {listed(fell)}" if fell else f"brushes {action.pieces[0].id}"
    if isinstance(action, Rearrange) and action.why in ("stuck", "all-stuck"):
        return "cannot build" if action.why == "stuck" else "cannot build, and says that nobody can"
    if isinstance(action, Push) and not any(action.speed) and any(action.spin):
        return f"spins {action.id} at {math.hypot(*action.spin):.0f}°/s"
    if isinstance(action, Push):
        x, y, z = action.speed
        way = f"toward {_direction(math.degrees(math.atan2(y, x)))}" if x or y else "up" if z > 0 else "down"
        return f"bumps {action.id} {way} at {shown_length(math.hypot(x, y, z), 0)}/s"
    if isinstance(action, Shake):
        strength = f"{action.peak:.3g} g and {action.hz:.3g} Hz for {action.seconds:.3g} s"
        return f"shakes the table toward {_direction(action.toward)} and back, at {strength}"
    if isinstance(action, Remove):
        return f"takes {action.id} away"
    if isinstance(action, Tilt):
        tilts = f"tilts the table by {action.degrees:g}° toward {_direction(action.toward)}"
        return tilts if action.degrees else "levels the table"
    if isinstance(action, LetGo):
        return "lets go"
    return f"waits {action.seconds:g} s" if isinstance(action, Wait) else ""


def _direction(degrees: float) -> str:
    return f"{round(degrees) % 360}°"


def _named(place: Place) -> str:
    """The piece's id, with its size and its flaws in brackets."""
    size = None if place.shape.round_ends else place.size  # the boxed edition has one size of road
    traits = ", ".join(filter(None, [size, *flaw_words(place)]))
    return f"{place.id} ({traits})" if traits else place.id


def merged_pillars(clips: Sequence[Clip]) -> list[list[Clip]]:
    """The clips in groups: discs that were set one on another are one group, and any other is its own."""
    groups: list[list[Clip]] = []
    for clip in clips:
        disc, below = _disc_of(clip), _disc_of(groups[-1][-1]) if groups else None
        if disc and below and disc.on == (below.id,) and not groups[-1][-1].events:
            groups[-1].append(clip)
        else:
            groups.append([clip])
    return groups


def _disc_of(clip: Clip) -> Place | None:
    """The clip's action, if it places a disc."""
    return clip.action if isinstance(clip.action, Place) and clip.action.size in DISCS else None


def describe_group(clips: Sequence[Clip]) -> str:
    """Describe one of `merged_pillars`, as in "builds p3 (3 discs)"."""
    places = list(filter(None, map(_disc_of, clips)))
    if not places or places[0].on:
        return "; ".join(map(describe_action, clips))
    discs = f"{len(places)} disc{'s' * (len(places) > 1)}"
    return f"builds {_pillar_of(places[0].id)} ({'a junction of ' * (places[-1].size == YELLOW)}{discs})"


def _pillar_of(disc: str) -> str:
    """The name of the pillar that a disc such as `p3-2` is part of."""
    return re.sub(r"(?<=.)-\d+$", "", disc)


def score_words(score: Score) -> str:
    """What earned a car, as in "r7 passes under r5"."""
    return (
        f"{score.road} is an exit"
        if score.way == "exit"
        else f"{score.road} passes {score.way} {score.crossed}"
    )


def lost_score_words(lost: LostScore) -> str:
    """A sentence about a score that earned no car."""
    why = {
        "too-steep": "is too steep to hold a car",
        "no-room": "has no room for the car",
        "dropped": "its car fell off too often",
    }
    return f"{score_words(lost)}, but {why[lost.reason]}: {lost.player} loses that score."


def penalty_words(penalty: Penalty) -> str:
    """A sentence about the discs that an accident cost."""
    owed = len(penalty.pieces)
    short = "" if penalty.discs == owed else f", and has no more of the {owed} that are owed"
    return f"{penalty.player} pays {penalty.to} {penalty.discs} disc{'s' * (penalty.discs != 1)}{short}."


def elimination(event: Event) -> str:
    why = {
        "touched": f"touched by {event.by}" if event.by else "it was touched",
        "road-moved": f"its road {event.by} was moved",
        "road-in-contact": f"its road touches {event.by}",
    }
    return f"{event.piece} is eliminated: {why.get(event.reason or '', 'as the record says')}."


def consequences(clip: Clip) -> list[str]:
    """Return a sentence for each thing that an action caused."""
    return [sentence for _, sentence in consequences_by_event(clip)]


def consequences_by_event(clip: Clip) -> list[tuple[Event | None, str]]:
    """The sentences of `consequences`, each with the first event that it tells of, if there is one."""
    said: list[tuple[Event | None, str]] = []

    def tell(kind: str, one: str, several: str) -> None:
        if events := [e for e in clip.events if e.kind == kind and e.reason != "knocked"]:
            said.append((events[0], f"{listed([e.piece for e in events])} {several if events[1:] else one}."))

    tell("slid", "slides", "slide")
    tell("fell", "falls", "fall")
    said += [(event, elimination(event)) for event in clip.events if event.kind == "eliminated"]
    tell("returned", "goes back to the hand", "go back to the hand")
    if isinstance(clip.action, Rearrange) and (names := [piece.id for piece in clip.shown]):
        again = "set up again" if clip.action.why == "cleared" else "put where the record says"
        said.append((None, f"{listed(names)} {'are' if names[1:] else 'is'} {again}."))
    return said


def cautions(calls: Sequence[CloseCall], aids: Sequence[Aid]) -> list[str]:
    """A sentence for each close call and each aid. One that several steps share is said once."""
    said = [f"Close call: {call.message}." for call in calls] + [f"{aid.message}." for aid in aids]
    return list(dict.fromkeys(said))


def turn_lines(clips: Sequence[Clip]) -> list[str]:
    """Describe a turn's actions on one line, with a further line after each action that had consequences."""
    lines: list[str] = []
    actions: list[Clip] = []
    for clip in clips:
        actions += [clip] if describe_action(clip) else []
        if said := " ".join(consequences(clip)):
            if actions or not lines:
                lines += filter(None, [join_actions(actions), said])
            else:
                lines[-1] += f" {said}"
            actions = []
    return [*lines, join_actions(actions)] if actions else lines


def move_words(clips: Sequence[Clip]) -> str:
    """Describe a move without its player: a sentence of its actions, and then those of its consequences."""
    actions = [clip for clip in clips if describe_action(clip)]
    said = [sentence for clip in clips for sentence in consequences(clip)]
    return " ".join([join_actions(actions), *said]) if actions else ""


def join_actions(clips: Sequence[Clip]) -> str:
    """Join actions into one sentence. A road and its new pillars are described as one action."""
    told: dict[str, str] = {}
    for n, group in enumerate(merged_pillars(clips)):
        action = (clip := group[0]).action
        if not isinstance(action, Place) or action.kind == "car" or _disc_of(clip):
            told[f" {n}"] = describe_group(group)
        elif action.shape.round_ends and len(action.on) + (action.down is not None) == 2:
            start, end = (*map(_pillar_of, action.on), "the table")[:2]
            told[f" {n}"] = f"lays {_named(action)} from {start} to {end}"
        elif action.kind == "pillar":
            told[action.id] = describe_action(clip)
        else:
            supports = [told.pop(name).removeprefix("sets ") if name in told else name for name in action.on]
            told[action.id] = f"lays {_named(action)} across {listed(supports) or 'nothing'}"
    return f"{'; '.join(told.values())}." if told else ""


def ending(result: ReplayData) -> str:
    if result.result is None:
        return "No result."
    if result.result == "unfinished":
        out = (
            f" {listed(result.out).capitalize()} {'are' if result.out[1:] else 'is'} out."
            if result.out
            else ""
        )
        return f"Unfinished: it is {result.to_move}'s turn.{out}"
    return f"{decision(result.result, result.reason, result.setup)}."


def decision(result: str, reason: str | None, setup: GameSetup) -> str:
    """Who won a finished game, and why."""
    two, boxed = len(setup.players) == 2, setup.traits.scores_cars
    if result == "draw":
        why = "neither player can build" if two else "nobody can build"
        if reason == "cars":
            why = f"{'both' if two else 'the last'} players lost their last car at once"
        tied = boxed and setup.options["all_out"] == "most-cars"
        return f"A draw: {why}{', and no one player has placed the most cars' * tied}"
    losers, cars = listed(setup.others(result)), "both" if len(setup.cars[result]) == 2 else "all"
    whys = {
        "cars": f"{cars} of {losers}'s cars are eliminated" if two else f"{losers} are out",
        "cannot-build": f"{losers} cannot build" if two else f"{losers} are out",
        "all-cars": f"all of {result}'s {len(setup.cars[result])} cars are placed",
        "most-cars": f"nobody can build, and {result} has placed the most cars",
    }
    return f"{result.capitalize()} wins" + (f": {whys[reason]}" if reason in whys else "")


def describe_replay(result: ReplayData) -> str:
    lines = [result.title, ""] if result.title else []
    for number, player in enumerate(result.players, 1):
        told = turn_lines([clip for clip in result.recording.clips if clip.turn == number])
        if scored := [score_words(score) for score in result.scores if score.turn == number]:
            placed = 1 + sum(score.player == player and score.turn <= number for score in result.scores)
            told.append(f"{listed(scored)}: {placed} of {len(result.setup.cars[player])} cars.")
        told += [lost_score_words(lost) for lost in result.lost_scores if lost.turn == number]
        told += [penalty_words(penalty) for penalty in result.penalties if penalty.turn == number]
        calls = [call for call in result.close_calls if call.turn == number]
        told += cautions(calls, [aid for aid in result.aids if aid.turn == number])
        told += [f"{note.message}." for note in result.notes if note.turn == number]
        told += [f"DIFFERS from the record: {d.message}" for d in result.differences if d.turn == number]
        told = told or ["does nothing legal yet."]
        head = f"Turn {number:>2}  {player:<{max(map(len, result.setup.players))}}  "
        lines += [f"{head if n == 0 else ' ' * len(head)}{line}" for n, line in enumerate(told)]
    lines.append("")
    lines += fit_lines(result)
    if result.differs:
        tail = (
            " The replay continued as the record says."
            if result.followed
            else " --follow continues as the record says"
            + (", and --fit 3 looks for small shifts with which it goes so." if result.fit is None else ".")
        )
        lines.append(f"The first difference from the record is in turn {result.differs.turn}.{tail}")
    if held := list(dict.fromkeys(aid.piece for aid in result.aids if aid.kind == "held")):
        lines.append(f"--follow held {listed(held)} in place, so the result there is not simulated.")
    if illegal := result.illegal:
        step = f", step {illegal.step}" if illegal.step else ""
        lines.append(f"ILLEGAL in turn {illegal.turn}{step} ({illegal.rule}): {illegal.message}")
        lines += [illegal.advice] if illegal.advice else []
    if result.unmet:
        lines.append(f"NOT as expected: {'; '.join(result.unmet)}.")
    return "\n".join(map(printable, [*lines, ending(result)]))


def nudge_words(nudge: Nudge) -> str:
    """How far and which way, as in "1.0 mm toward +y"."""
    axis = _AXES.get(round(nudge.toward))
    return f"{shown_length(nudge.by, 2)} toward {axis or f'{nudge.toward:g}°'}"


def fit_lines(result: ReplayData) -> list[str]:
    """A heading and a line for each shift, and what no shift could mend. Empty without `fit`."""
    if result.fit is None:
        return []
    most, count = shown_length(result.fit, None), len(result.nudges)
    unmended = result.illegal or result.differences or result.unmet
    if not count and not unmended:
        return ["--fit had nothing to shift."]
    lines = [f"--fit shifted {count} piece{'s' * (count != 1)}:"] if count else []
    lines += [
        f"  {f'turn {one.turn}' if one.turn else 'set-up':<8} {one.piece} by {nudge_words(one)}"
        for one in result.nudges
    ]
    return lines + ([f"--fit found no shifts within {most} that mend the following."] if unmended else [])
