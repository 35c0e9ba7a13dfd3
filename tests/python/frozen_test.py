"""The Python API and the command line keep all that a release has promised.

A line of the lists in tests/frozen is never changed or removed. Each release lists what it adds: for a
new parameter, the whole new signature.
"""

import dataclasses
import inspect
import re
import subprocess
import sys
from pathlib import Path

import pytest

import forcelink

FROZEN = Path(__file__).parents[1] / "frozen"
PROTOCOLS = ("__len__",)


def promised(name):
    lines = [line for file in FROZEN.glob(f"*/{name}") for line in file.read_text().splitlines()]
    return [line for line in lines if line and not line.startswith("#")]


def signature_of(function):
    parameters = inspect.signature(function).parameters.values()
    return inspect.Signature([p.replace(annotation=p.empty) for p in parameters if p.name != "self"])


def describe_class(name, kind):
    if issubclass(kind, Exception):
        yield from (f"{name} derives from {base.__name__}" for base in kind.__bases__)
        return
    fields = [field.name for field in dataclasses.fields(kind)] if dataclasses.is_dataclass(kind) else []
    is_result = fields and kind.__dataclass_params__.frozen  # only forcelink makes these
    if not is_result:
        yield f"{name}{signature_of(kind)}"
    for member in sorted({*dir(kind), *fields}):
        if member.startswith("_") and member not in PROTOCOLS:
            continue
        value = getattr(kind, member, None)
        if inspect.isroutine(value):
            yield f"{name}.{member}{signature_of(value)}"
            continue
        yield f"{name}.{member}"
        if value.fset if isinstance(value, property) else not is_result:
            yield f"{name}.{member} can be assigned"


def python_api():
    for name in sorted({"__version__", *(name for name in dir(forcelink) if not name.startswith("_"))}):
        value = getattr(forcelink, name)
        if inspect.isclass(value):
            yield from describe_class(name, value)
        else:
            yield f"{name}{signature_of(value)}" if callable(value) else name


def extends(new, old):
    """Whether every call that suits the line `old` means the same under `new`."""
    if "(" not in old or not new.startswith(old[: old.index("(") + 1]):
        return new == old
    before, now = (
        list(inspect.signature(eval(f"lambda {line[line.index('(') + 1 : -1]}: None")).parameters.values())
        for line in (old, new)
    )
    by_place = [p for p in before if p.kind < p.KEYWORD_ONLY]
    added = [p for p in now if p not in before]
    return (
        now[: len(by_place)] == by_place
        and all(p in now for p in before)
        and all(p.default is not p.empty for p in added)
    )


def describe_command(*command):
    """From the help: each argument and flag, with whether it is required and the values that it takes."""
    call = [sys.executable, "-m", "forcelink", *command, "--help"]
    text = subprocess.run(call, capture_output=True, text=True, check=True).stdout
    sections = dict(re.findall(r"^(\w+):\n((?: .*\n)+)", text, re.MULTILINE))
    sections = {heading.lower(): body for heading, body in sections.items()}
    start = " ".join(["forcelink", *command])
    arguments = re.findall(r"^  (\w+)( +REQUIRED)?", sections.get("positionals", ""), re.MULTILINE)
    yield " ".join([start, *(name if required else f"[{name}]" for name, required in arguments)])
    flag = r"^ {2,10}(-[\w-]+(?:, *-[\w-]+)*)(?: (?!REQUIRED)([\w|:=.]*\w)(?=\s))?( .{0,4}REQUIRED)?"
    for names, values, required in re.findall(flag, sections["options"], re.MULTILINE):
        for name in re.split(", *", names):
            for value in values.split("|"):
                yield " ".join(filter(None, [start, name, value, required and "(required)"]))
    for subcommand in re.findall(r"^  ([\w-]+)", sections.get("subcommands", ""), re.MULTILINE):
        yield from describe_command(*command, subcommand)


def test_the_python_api_is_the_promised_one():
    present, stored = list(python_api()), promised("python_api.txt")
    assert [old for old in stored if not any(extends(new, old) for new in present)] == [], "no longer holds"
    assert [new for new in present if new not in stored] == [], "is public, but not in the list"
    assert sorted(forcelink.__all__) == [name for name in dir(forcelink) if not name.startswith("_")]


def test_the_command_line_is_the_promised_one():
    present, stored = set(describe_command()), set(promised("command_line.txt"))
    assert stored - present == set(), "no longer holds"
    assert present - stored == set(), "is public, but not in the list"


@pytest.mark.parametrize(
    ("new", "holds"),
    [
        ("f(a, b=1, *, c=2)", True),
        ("f(a, b=1, d=0, *, e=0, c=2)", True),
        ("f(a, d=0, b=1, *, c=2)", False),
        ("f(a, b=0, *, c=2)", False),
        ("f(a, b=1)", False),
        ("f(a, b=1, *, c=2, d)", False),
        ("g(a, b=1, *, c=2)", False),
    ],
)
def test_a_signature_may_only_gain_parameters_that_old_calls_do_not_meet(new, holds):
    assert extends(new, "f(a, b=1, *, c=2)") == holds
