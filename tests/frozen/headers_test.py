"""The C headers have only grown since each release, and the library exports what its lists say."""

import re
import subprocess

import pytest
from program import FROZEN, PROGRAM, ROOT

# A count that no other number hangs on.
MAY_RISE = ("FORCELINK_STAGES", "FORCELINK_CPU_INSTRUCTION_SETS", "#define FORCELINK_C_API_VERSION")


def read(header):
    """Returns the members of each struct and enum, and all the other declarations and macros."""
    text = re.sub(r"/\*.*?\*/", " ", header.read_text(), flags=re.DOTALL)

    def split(text, separator):
        parts = (" ".join(part.split()) for part in text.split(separator))
        return [part for part in parts if part and not part.startswith(MAY_RISE)]

    macros = split("\n".join(re.findall("^#define.*", text, flags=re.MULTILINE)), "\n")
    text = re.sub('^(#.*|extern "C" {|})$', "", text, flags=re.MULTILINE)
    block = re.compile(r"(struct|enum) (\w+) \{(.*?)\}", flags=re.DOTALL)
    members = {
        name: split(body, ";" if kind == "struct" else ",") for kind, name, body in block.findall(text)
    }
    return members, {*macros, *split(block.sub(r"\2", text), ";")}


@pytest.mark.parametrize("header", sorted(str(file.relative_to(FROZEN)) for file in FROZEN.glob("*/*/*/*.h")))
def test_a_header_has_only_been_added_to(header):
    old_members, old_rest = read(FROZEN / header)
    (present,) = ROOT.glob("[cp]*/" + header.split("/", 1)[1])
    members, rest = read(present)
    assert old_rest
    assert old_rest <= rest
    assert {name: members[name][: len(old)] for name, old in old_members.items()} == old_members


def exported_symbols():
    library = PROGRAM.parents[1] / "lib/libforcelink.so"
    command = ["nm", "--dynamic", "--defined-only", "--demangle", "--without-symbol-versions", library]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    exported = set()
    for _, kind, name in (line.split(" ", 2) for line in lines):
        name = re.sub(r"(std|forcelink|filesystem|__cxx11)::|\[abi:cxx11\]| (?=>)", "", name)
        name = re.sub(r"basic_(string\w*)<char, char_traits<char>(, allocator<char>)?>", r"\1", name)
        for _ in range(2):  # one may stand inside another
            name = re.sub(r", (allocator|less)<([^<>]|<([^<>]|<[^<>]*>)*>)*>", "", name)
        if kind != "A":  # the name of a version
            exported.add(name)
    return sorted(exported)


def test_the_library_exports_exactly_the_listed_symbols():
    assert exported_symbols() == (FROZEN / "v2/symbols.txt").read_text().splitlines()


def test_it_has_every_name_of_the_first_release():
    def names(symbols):
        return {symbol.split("(")[0] for symbol in symbols}

    assert names((FROZEN / "v1/symbols.txt").read_text().splitlines()) <= names(exported_symbols())
