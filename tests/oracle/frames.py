#!/usr/bin/env python3
"""Writes src/trace/stacks/lines.txt: the file and line of each frame that the tables beside it name."""

import argparse
import re
import sys
from itertools import groupby
from pathlib import Path

import sources

STACKS = sources.HERE.parents[1] / "src/trace/stacks"
LINES = STACKS / "lines.txt"
OLD_TABLE = STACKS / "hadoop_2_6.rs"


def named_in(tables: list[Path]) -> set[str]:
    return {name for table in tables for name in re.findall(r'"([A-Z][\w$]*\.[\w<>]+)"', table.read_text())}


def declared() -> tuple[dict[str, sources.Method], dict[str, sources.Method]]:
    """The methods around the frames: those of the current release, and those of Hadoop 2.6."""
    current, old = used()
    return sources.methods(current, sources.MODULES), sources.methods(old, sources.OLD_MODULES)


def used() -> tuple[set[str], set[str]]:
    tables = [path for path in STACKS.glob("*.rs") if path != OLD_TABLE and path.name != "tests.rs"]
    return named_in(tables), named_in([OLD_TABLE])


def table(current: dict[str, sources.Method], old: dict[str, sources.Method]) -> str:
    rows = []
    for names, methods in zip(used(), (current, old), strict=True):
        if missing := sorted(names - methods.keys()):
            sys.exit(f"Hadoop has no {', '.join(missing)}")
        places = sorted((f"{methods[name].release} {methods[name].path}", methods[name].line, name) for name in names)
        for file, frames in groupby(places, key=lambda place: place[0]):
            rows += [file, *(f" {name} {line}" for _, line, name in frames)]
    return "".join(row + "\n" for row in rows)


if __name__ == "__main__":
    argparse.ArgumentParser(description=__doc__).parse_args()
    LINES.write_text(table(*declared()))
