"""Click's command classes, with errors that suggest the nearest valid word and list the others."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from itertools import pairwise, takewhile
from typing import Any

import click

from ..model.errors import InputError, choices

_PATHS = ("FILE", "[FILE]", "STUDY", "DIR")  # as --help shows the value of an argument or an option
_INPUTS = ("file", "pieces", "versus_pieces")


def with_paths_expanded(params: Iterable[click.Parameter], arguments: Mapping[str, Any]) -> dict[str, Any]:
    """Expand ~ in every path, and * and ? in those of inputs, in case the shell has not.

    Click's own expansion is not used: it acts only on Windows, and on every word, formulas included.
    """
    from ..files.disk import with_home  # not needed for --help
    from ..files.finding import matching

    found = dict(arguments)
    for param in params:
        name = str(param.name)
        if param.metavar == "FILE...":
            found[name] = [path for typed in found[name] for path in matching(typed)]
        elif name in _INPUTS and found[name]:
            found[name], *more = matching(found[name])
            if more:
                raise InputError(f"{arguments[name]}: this matches {len(more) + 1} files. Give just one.")
        elif param.metavar in _PATHS and found[name]:
            found[name] = with_home(found[name])
    return found


class Command(click.Command):
    """A command that does a job. Every mistake in its arguments is raised as an `InputError`."""

    allow_extra_args = True  # so that `parse_args` can word the error

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        options = {flag: p for p in self.get_params(ctx) if isinstance(p, click.Option) for flag in p.opts}
        try:
            for word, following in pairwise(takewhile("--".__ne__, args)):
                if word in options and not options[word].is_flag and following.startswith("--"):
                    ctx.fail(f"{word} needs a value")  # Click would take the next option as the value
            unknown = super().parse_args(ctx, args)
        except click.NoSuchOption as error:
            unknown = [error.option_name]
        except click.UsageError as error:
            message = error.format_message().rstrip(".")
            if isinstance(error, click.MissingParameter) and (missing := error.param):
                named = missing.opts[0] if isinstance(missing, click.Option) else missing.metavar
                message = f"this argument is required: {named}"
            raise InputError(f"{message.rstrip('.')}. See `{ctx.command_path} --help`.") from None
        if not unknown:
            return []
        name = ctx.command_path.removeprefix("highway ")
        hint = " Put each seating in quotes." if name == "train solve" and unknown[0][:1] != "-" else ""
        valid = choices(unknown[0], (flag for flag in options if flag.startswith("--")))
        raise InputError(f"{unknown[0]!r} is not an option of {name}.{hint} {valid}")


class Group(click.Group):
    """`highway` or `highway train`: its first word chooses a command. With no words it prints its help."""

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # as declared, not in alphabetical order

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        first = args[0] if args else "--help"
        if any(first in option.opts for option in self.get_params(ctx)):
            return super().parse_args(ctx, [first])
        if first in self.commands:
            return super().parse_args(ctx, args)
        if ctx.parent:
            raise InputError(f"{self.name} has no job {first!r}. {choices(first, self.commands)}")
        if first.startswith("-"):
            example = "as in `highway run city --json`"
            raise InputError(f"the command comes first, {example}, not {first!r}. See `highway --help`.")
        raise InputError(f"there is no command {first!r}. {choices(first, self.commands)}")
