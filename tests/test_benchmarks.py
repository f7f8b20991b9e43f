"""The harness and the docs agree on which figures there are."""

import re

import pytest

from benchmarks import harness


def test_each_figure_has_its_markers_and_each_marker_its_figure():
    pytest.importorskip("mujoco")
    from benchmarks.__main__ import FIGURES

    marked = {
        (page.name, name)
        for page in harness.DOCS.glob("*.md")
        for name in re.findall(r"<!-- (\w+) -->\n.+?<!-- /\1 -->", page.read_text("utf-8"), re.DOTALL)
    }
    assert marked == {(page, name) for name, (page, _) in FIGURES.items()} | {("speed.md", "machine")}


def test_publishing_replaces_only_the_text_between_the_markers(tmp_path, monkeypatch):
    monkeypatch.setattr(harness, "DOCS", tmp_path)
    (tmp_path / "p.md").write_text("before\n<!-- a -->\nold\n<!-- /a -->\nafter\n")
    harness.publish("p.md", "a", harness.table(("x", "y"), [(1, 2)]))
    expected = "before\n<!-- a -->\n| x | y |\n| --- | --- |\n| 1 | 2 |\n<!-- /a -->\nafter\n"
    assert (tmp_path / "p.md").read_text() == expected
