#!/usr/bin/env python3
"""Trunk's hook: turns the page's module into the two files that www/yarn-playground.js loads.

The engine has all that is needed to show a scenario, and the tools have the rest; see docs/architecture.md.
"""

from __future__ import annotations

import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from linked import DATA, Item, Module, Reader, sections
from packing import pack

GATE = "run_deferred"
# The most that Rust turns on for wasm32-unknown-unknown, and what .cargo/config.toml adds.
FEATURES = ["bulk-memory", "multivalue", "nontrapping-float-to-int", "reference-types", "sign-ext", "simd"]
# Like functions compress best side by side, and when no large one has been inlined into an unlike one. Merging similar
# ones saves nothing once they are compressed.
OPTIMISATION = ["-Oz", "--one-caller-inline-max-function-size=60"]
OPTIMISATION += ["--skip-pass=reorder-functions", "--skip-pass=merge-similar-functions"]
# Rust's lowest addresses are the far end of its stack.
ASSUMPTIONS = ["--low-memory-unused", "--zero-filled-memory"]
# Moving fewer bytes than this saves nothing.
LONG_RUN = re.compile(b"\1{12,}")
SCRIPT_PADDING = re.compile(r"^ *(/\*\*([^*]|\*(?!/))*\*/\n|//.*\n)?", re.MULTILINE)
STRIPPING = ["--strip-debug", "--strip-producers", "--strip-target-features"]


def binaryen(tool: str, *arguments: str | Path) -> None:
    subprocess.run([tool, *(f"--enable-{feature}" for feature in FEATURES), *arguments], check=True)


def number(value: int) -> bytes:
    """In five bytes, which read the same with a sign and without."""
    return bytes(value >> shift & 0x7F | (0x80 if shift < 28 else 0) for shift in range(0, 35, 7))


def sized(content: bytes) -> bytes:
    return number(len(content)) + content


def take_data(whole: bytes, linked: Module, early: set[Item], late: set[Item]) -> tuple[bytes, bytes]:
    """The module with zeros for the constants that only the tools use, and a data section that puts them back."""
    is_late = bytearray(len(linked.data))
    # Strings may overlap, and then stay.
    for mark, items in (b"\1", late), (b"\0", early):
        for item in items:
            is_late[item.start : item.start + item.data_length] = mark * item.data_length
    constants, rest, segments = linked.segments[0], bytearray(whole), []
    place = whole.index(linked.data[constants.start : constants.end]) - constants.start
    for start, end in (run.span() for run in LONG_RUN.finditer(is_late, constants.start, constants.end)):
        address = constants.address + start - constants.start
        segments.append(b"\0\x41" + number(address) + b"\x0b" + sized(linked.data[start:end]))
        rest[place + start : place + end] = bytes(end - start)
    return bytes(rest), bytes([int(DATA)]) + sized(number(len(segments)) + b"".join(segments))


def without_linking(module: bytes) -> bytes:
    """The linker's sections are out of date once wasm-bindgen has run, and binaryen would keep them."""
    reader = Reader(module[8:])
    kept, start = [module[:8]], 0
    for kind, part in reader.sections():
        if kind or part.sized() == b"name":
            kept.append(reader.content[start : reader.at])
        start = reader.at
    return b"".join(kept)


def split(whole: bytes, linked: Module, scratch: Path) -> list[bytes]:
    source, names, parts = scratch / "whole.wasm", scratch / "deferred.txt", [scratch / "1.wasm", scratch / "2.wasm"]
    early = linked.reachable(lambda name: GATE in name)
    late = linked.reachable(lambda _: False) - early
    if not late:
        sys.exit(f"split.py: no function is called `{GATE}`; has src/ui/tools.rs changed?")
    whole, late_data = take_data(without_linking(whole), linked, early, late)
    source.write_bytes(whole)
    deferred = {item.function_name for item in late} - {item.function_name for item in early}
    names.write_text("\n".join(sorted(deferred)))
    binaryen("wasm-opt", source, "--debuginfo", "--reorder-functions-by-name", "-o", source)
    options = ["--no-placeholders", f"--split-funcs=@{names}"]
    binaryen("wasm-split", source, *options, "-o1", parts[0], "-o2", parts[1])
    for part in parts:
        binaryen("wasm-opt", part, *OPTIMISATION, *ASSUMPTIONS, *STRIPPING, "-o", part)
    engine, tools = parts[0].read_bytes(), parts[1].read_bytes() + late_data
    # The two fit only each other, so the loader compares this custom section.
    stamp = b"\0" + sized(sized(b"build") + hashlib.sha256(engine + tools).hexdigest().encode())
    return [pack(engine + stamp), pack(tools + stamp)]


def strip_script(script: Path) -> None:
    """Drops indentation, and comments that have lines to themselves. No string of ours has such lines."""
    script.write_text(SCRIPT_PADDING.sub("", script.read_text(encoding="utf-8")), encoding="utf-8")


def main() -> None:
    site = Path(os.environ["TRUNK_STAGING_DIR"])
    whole = site / "yarn-playground-page_bg.wasm"
    engine, tools = site / "yarn-playground-engine.bin", site / "yarn-playground-tools.bin"
    # Whatever happens, since a bundler wants every file that the script names.
    tools.write_bytes(b"")
    whole.rename(engine)
    if os.environ["TRUNK_PROFILE"] != "release" or not os.environ.get("HAS_BINARYEN"):
        return
    for script in site.glob("yarn-playground*.js"):
        strip_script(script)
    target = Path(os.environ.get("CARGO_TARGET_DIR", "target"))
    linked = sections((target / "wasm32-unknown-unknown/page/yarn-playground-page.wasm").read_bytes())
    if "reloc.CODE" not in linked:
        print("RUSTFLAGS hides .cargo/config.toml: the page will work, but be a larger download.", file=sys.stderr)
        return
    with tempfile.TemporaryDirectory() as scratch:
        for file, part in zip((engine, tools), split(engine.read_bytes(), Module(linked), Path(scratch)), strict=True):
            file.write_bytes(part)


if __name__ == "__main__":
    main()
