"""The solver against a search of its own, which shares no code with it."""

import heapq
import itertools
import random

import pytest

import tokyo_train as tt

COLOURS = ["yellow", "green", "red", "blue", "brown", "purple"]
START = "yellow green / red blue / brown purple"


def rows(flat):
    width = len(flat) // 3
    return [flat[n : n + width] for n in range(0, len(flat), width)]


def moves(seats):
    """Any two seats of a row or a column, with the gesture for them."""
    width, found = seats // 3, {}
    for a, b in itertools.combinations(range(seats), 2):
        down, across = b // width - a // width, abs(b % width - a % width)
        if not down or not across:
            found[a, b] = (
                f"{'skip' if down + across == 2 else 'adjacent'}-{'vertical' if down else 'horizontal'}"
            )
    return found


MOVES = {6: moves(6), 9: moves(9)}


def after(flat, a, b):
    flat = list(flat)
    flat[a], flat[b] = flat[b], flat[a]
    return tuple(flat)


def readings(flat):
    counts = {}
    for (a, b), gesture in MOVES[len(flat)].items():
        for colour in {flat[a], flat[b]}:
            counts[colour, gesture] = counts.get((colour, gesture), 0) + 1
    return counts


def dijkstra(start):
    """For every seating: the fewest commands, and then the fewest ambiguous ones."""
    best, queue = {start: (0, 0)}, [(0, 0, start)]
    while queue:
        count, unclear, flat = heapq.heappop(queue)
        if (count, unclear) == best[flat]:
            fits = readings(flat)
            for (a, b), gesture in MOVES[len(flat)].items():
                cost = count + 1, unclear + (min(fits[flat[a], gesture], fits[flat[b], gesture]) > 1)
                if cost < best.get(then := after(flat, a, b), (99, 0)):
                    best[then] = cost
                    heapq.heappush(queue, (*cost, then))
    return best


def check(start, target, cost):
    commands, flat, width = tt.solve(rows(start), rows(target), language="Tesh"), start, len(start) // 3
    assert (len(commands), sum(command.ambiguous for command in commands)) == cost
    for command in commands:
        a, b = (row * width + column for row, column in command.swap)
        assert (flat[a], MOVES[len(flat)][min(a, b), max(a, b)]) == (command.passenger, command.gesture)
        assert command.ambiguous == (readings(flat)[command.passenger, command.gesture] > 1)
        assert command.name == tt.LANGUAGES["tesh"][command.passenger]
        flat = after(flat, a, b)
        assert command.seating.passengers == flat
    assert flat == target


def test_all_720_arrangements_of_six():
    best = dijkstra(tuple(COLOURS))
    assert len(best) == 720
    for target, cost in best.items():
        check(tuple(COLOURS), target, cost)


@pytest.mark.parametrize("seed", range(2))
def test_sampled_arrangements_of_nine_and_the_furthest(seed):
    rng = random.Random(seed)
    start = tuple(rng.sample(COLOURS + rng.sample(COLOURS, 3), 9))
    best = dijkstra(start)
    assert len(best) == 362_880 // 8
    for target in [*rng.sample(sorted(best), 40), max(best, key=best.get)]:
        check(start, target, best[target])


@pytest.mark.parametrize(
    "typed",
    [
        "YELLOW Green/red  blue/Brown purple",
        "yellow, green\r\nred,blue,\r\n\r\nbrown, purple\r\n",
        "\ufeff/ yellow\tgreen / red\xa0blue /\n brown purple. /",
        "yellow green; red blue; brown purple",
        "yellow;green\nred;blue\nbrown;purple",
        r"“yellow green\nred blue\nbrown purple”",
    ],
)
def test_seatings_as_people_type_them(typed):
    assert str(tt.Seating(typed)) == START


@pytest.mark.parametrize(
    ("typed", "said"),
    [
        (
            "yellow green / red bleu / brown purple",
            "--to: row 2: 'bleu' is not a colour. Did you mean 'blue'?",
        ),
        ("yellow green red / blue brown purple", "2 rows, of 3, 3 seats"),
        ("yellow green / red / blue brown purple", "3 rows, of 2, 1, 3 seats"),
        ("", "0 rows"),
        ("yellow green / red red / brown purple", "red sits 2 times, blue is missing"),
        ("red red red / yellow green blue / brown purple blue", "red sits 3 times"),
        ("red red blue / yellow green blue / brown purple green", "the start has 6 seats, and the target 9"),
        ("red " * 300, "the limit is 1,000"),
    ],
)
def test_a_wrong_seating_is_named(highway, typed, said):
    ran = highway("train", "solve", "--from", START, "--to", typed)
    assert ran.status == 2 and said in ran.err


def test_other_passengers_are_named():
    with pytest.raises(tt.InputError, match="1 yellow against 2, 2 red against 1"):
        tt.solve(
            "red red blue/yellow green blue/brown purple green",
            "yellow red blue/yellow green blue/brown purple green",
        )


def test_the_command(highway):
    ran = highway(
        "train", "solve", "--from", START, "--to", "yellow green / brown blue / red purple", "--json"
    )
    (command,) = ran.json["commands"]  # red sits in the middle, so brown is named
    wanted = {
        "passenger": "brown",
        "gesture": "adjacent-vertical",
        "swap": [[2, 0], [1, 0]],
        "ambiguous": False,
    }
    assert wanted.items() <= command.items()
    assert highway("train", "solve", "--from", START, "--to", START, "--json").json["commands"] == []
