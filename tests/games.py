"""Steps that the game tests share. Starter roads lie at y = ±60, to x = ±75, with their tops at z = 20."""

import random

import tokyo_highway as th


def road(name, *on, size="long", **more):
    return {"road": name, "size": size, "on": list(on), **more}


def pillar(name, size, where, **more):
    return {"pillar": name, "size": size, "at" if isinstance(where, list) else "on": where, **more}


def car(name, on, **more):
    return {"car": name, "on": on, **more}


def ram(name, target, on):
    """A pillar that strikes a car in the middle of a road."""
    return pillar(name, "short", on, along=30, against=target)


WEST = road("west", "medium A1", "medium B1")  # its top is at z = 40, and it points toward -y
EAST = road("east", "medium A8", "medium B8")
STEEP = road("steep", "short A2", "tall -100 -10")  # slips off


def game(*plays, pieces=None, **rules):
    """A game after these steps, or whole turns where they are lists."""
    played = th.Game(rules=rules, pieces=pieces)
    for steps in plays:
        played.play(steps)
    return played


def broken(*plays, **options):
    """The rule that the last of these breaks, or None."""
    refusal = game(*plays[:-1], **options).check(plays[-1])
    return refusal and refusal.rule


def replay(*turns, rules=None, **options):
    turns = [turn if isinstance(turn, dict) else {"steps": turn} for turn in turns]
    return th.replay(th.Record(turns, rules=rules), **options)


def random_step(rng: random.Random, played: th.Game):
    """Any old step, legal or not, with a liking for trouble."""
    pieces = {name: piece for name, piece in played.pieces.items() if piece.state in ("standing", "slid")}
    roads = [name for name, piece in pieces.items() if piece.kind == "road"]
    loose = [name for name in pieces if "start" not in name]
    name = next(f"r{n}" for n in range(99) if f"r{n}" not in pieces)
    low, high = rng.choices(["short", "medium", "tall"], k=2)
    high = low if rng.random() < 0.6 else high
    column, base, x = rng.choice("1278"), rng.choice(roads), rng.randint(-150, 100)
    y, spot = rng.choice([-125, -20, 20, 125]), rng.randint(-35, 10)
    return rng.choice(
        [
            road(name, f"{low} A{column}", f"{high} B{column}"),
            road(
                name,
                f"{low} {x} {y}",
                f"{high} {x + rng.choice([40, 80])} {y}",
                along=rng.choice([0, 10, 40]),
            ),
            road(name, f"{low} {base} {spot}", f"{low} {base} {spot + 30}", size="short"),
            car(f"{played.player}-{rng.randint(1, 2)}", base, along=rng.randint(-40, 40)),
            rng.choice(
                [
                    {"knocked": [rng.choice(loose)]},
                    {
                        "push": rng.choice([n for n in loose if pieces[n].kind != "pillar"]),
                        "speed": [90, 70, 0],
                    },
                ]
                if any(pieces[n].kind != "pillar" for n in loose)
                else [{"wait": 0}]
            ),
        ]
    )
