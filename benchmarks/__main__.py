"""Measures figures, prints them, and rewrites them in the docs. With no name, it remakes every one."""

import argparse
from pathlib import Path

from .figures import accuracy, against_mujoco, bots, browser, fitting, own_sets, photos, speed, tosses  # noqa: F401
from .harness import FIGURES, SPEED, Options, machine, publish


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(FIGURES))
    parser.add_argument("--scale", type=float, default=1.0, help="scale the samples, and only print")
    parser.add_argument("--tosses", type=Path, help="the file of real tosses; without it they are left out")
    given = parser.parse_args()
    if unknown := [name for name in given.names if name not in FIGURES]:
        parser.error(f"there is no figure {unknown[0]!r}. Choose from: {', '.join(FIGURES)}.")
    if "tosses" in given.names and not given.tosses:
        parser.error("the figure 'tosses' needs --tosses FILE.")
    for name in given.names or [name for name in FIGURES if name != "tosses" or given.tosses]:
        page, measure = FIGURES[name]
        text = measure(Options(given.scale, given.tosses))
        print(f"{name}\n\n{text}\n", flush=True)
        if given.scale == 1:
            publish(page, name, text)
            if page == SPEED:
                publish(page, "machine", f"Measured on: {machine()}.")


if __name__ == "__main__":
    main()
