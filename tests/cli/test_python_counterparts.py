"""Python can do all that the command can.

An option needs a Python argument of its own name, or else an entry in the tables below.
"""

import inspect
import json
from pathlib import Path

import click
import pytest

import tokyo_highway as th
import tokyo_train as tt
from tokyo_highway.cli.commands import highway as program
from tokyo_highway.cli.options import option

FUNCTIONS = {
    "list": th.examples,
    "train solve": tt.solve,
    "train match": tt.simulate,
    "train cards": tt.card_sheets,
}
INTERACTIVE = {"play", "train practice"}  # in Python, `th.Game` and `tt.Match` are played by calls
PRESENTATION = {"json", "open"}  # `to_dict()`, and a notebook's display of a result

# "argument", ".member of the result", or an object of the package. A key is an option, or "command option".
COUNTERPARTS = {
    "csv": ".csv",
    "rows": ".rows",
    "html": ".html",
    "plot": ".plot",
    "gif": ".gif",
    "units": th.units,
    "scheduler": "executor",
    "rule": "rules",
    "key": "keys",
    "save_failure": ".failing",
    "save_record": ".game",
    "save_scenario": ".scenario",
    "versus_rule": "versus",
    "versus_pieces": "versus",
    "versus_set": "versus",
    **dict.fromkeys(("run files", "run jobs", "replay files", "replay jobs"), th.suite),
    "tune out": ".piece_set",
    "calibrate out": ".save",
    "fix out": ".save",
    "trace out": ".save",
    "schema out": "path",
    "train match team": "teams",
    "train match variant": "variants",
    "train cards out": "kind",
}


def commands(group=program, prefix=""):
    for name, command in group.commands.items():
        if isinstance(command, click.Group):
            yield from commands(command, f"{name} ")
        elif prefix + name not in INTERACTIVE:
            yield prefix + name, command


def lacking(name, parameters):
    """The command's options that Python has no counterpart for."""
    function = FUNCTIONS.get(name) or getattr(th, name)
    signature = inspect.signature(function)
    result = getattr(th, str(signature.return_annotation), object)
    members = {*dir(result), *getattr(result, "__dataclass_fields__", ())}
    have = {*signature.parameters, *(f".{member}" for member in members), *PRESENTATION}
    have |= {"file"} if signature.parameters else set()  # which is the first argument
    wanted = {
        p.name: COUNTERPARTS.get(f"{name} {p.name}", COUNTERPARTS.get(p.name, p.name.removeprefix("no_")))
        for p in parameters
    }
    return [own for own, other in wanted.items() if isinstance(other, str) and not {own, other} & have]


@pytest.mark.parametrize(
    ("name", "command"), list(commands()), ids=lambda value: getattr(value, "name", value)
)
def test_every_option_has_a_counterpart(name, command):
    assert lacking(name, command.params) == []


def test_a_new_option_would_be_noticed():
    added = [option("--wind MM", ""), option("--gif FILE", ""), option("--no-error-costs", "")]
    assert lacking("odds", added) == ["wind", "gif"]


def test_list_new_and_schema(highway):
    assert th.examples() == highway("list", "--json").json["examples"]
    assert th.schema("s.json") == highway("schema").json == json.loads(Path("s.json").read_text())
    assert th.new(Path("mine"), example="tower") == ["mine.toml"] and th.load("mine") == th.load("tower")
    assert isinstance(th.load(th.new("seen", example="calibrate")[1]), th.Scenario)
    for name, example, message in (
        ("mine", None, "exists already"),
        ("a", "towr", "tower"),
        (3, None, "no name"),
    ):
        with pytest.raises(th.InputError, match=message):
            th.new(name, example=example)


def test_a_suite(highway):
    Path("all").mkdir()
    Path("all/a.toml").write_text("steps = [")
    for name, verdict in (("b", "stands"), ("c", "collapses")):
        steps = [{"pillar": "p", "size": "tall", "at": [0, 0]}]
        th.Scenario(steps, title="=A1", expect={"verdict": verdict}).save(f"all/{name}.toml")
    th.Game().save("all/game.toml")
    seen = []
    result = th.suite(Path("all"), skipping=False, progress=lambda *counts: seen.append(counts))
    assert [row["status"] for row in result.rows()] == [2, 0, 1] and seen == [(1, 3), (2, 3), (3, 3)]
    assert highway("run", "all", "--no-skipping", "--json", "--csv", "all.csv").json == result.to_dict()
    assert Path("all.csv").read_text() == result.csv() and "'=A1" in result.csv()
    assert "an input too" in highway("run", "all", "--csv", "all/b.toml").err
    games = th.suite(["all", "two-strikes"], job="replay", until=1)
    assert (games.passed, games.failed) == (2, 1)
    for files, options, message in (
        ("all", {"fit": 3}, "skipping"),
        ([], {}, "one or more"),
        (3, {}, "one or more"),
    ):
        with pytest.raises(th.InputError, match=message):
            th.suite(files, **options)
