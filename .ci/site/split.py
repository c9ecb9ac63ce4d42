#!/usr/bin/env python3
"""Trunk's hook: turns the page's module into the two files that www/yarn-playground.js loads.

The engine has all that is needed to show a scenario, and the tools have the rest; see docs/architecture.md.
"""

from __future__ import annotations

import hashlib
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from linked import Module, Reader, sections
from packing import pack

GATE = "run_deferred"
# The most that Rust turns on for wasm32-unknown-unknown, and what .cargo/config.toml adds.
FEATURES = ["bulk-memory", "multivalue", "nontrapping-float-to-int", "reference-types", "sign-ext", "simd"]
# Like functions compress best side by side, and when they have not been inlined into unlike ones.
OPTIMISATION = ["-Oz", "--one-caller-inline-max-function-size=0", "--skip-pass=reorder-functions"]
# Rust's lowest addresses are the far end of its stack.
ASSUMPTIONS = ["--low-memory-unused", "--zero-filled-memory"]
STRIPPING = ["--strip-debug", "--strip-producers", "--strip-target-features"]


def binaryen(tool: str, *arguments: str | Path) -> None:
    subprocess.run([tool, *(f"--enable-{feature}" for feature in FEATURES), *arguments], check=True)


def deferred_functions(linked: Module) -> set[str]:
    deferred = linked.reachable(lambda _: False) - linked.reachable(lambda name: GATE in name)
    if not deferred:
        sys.exit(f"split.py: no function is called `{GATE}`; has src/ui/tools.rs changed?")
    return deferred


def custom_section(name: str, content: bytes) -> bytes:
    """For less than 128 bytes."""
    body = bytes([len(name)]) + name.encode() + content
    return bytes([0, len(body)]) + body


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
    source.write_bytes(without_linking(whole))
    names.write_text("\n".join(sorted(deferred_functions(linked))))
    binaryen("wasm-opt", source, "--debuginfo", "--reorder-functions-by-name", "-o", source)
    options = ["--no-placeholders", f"--split-funcs=@{names}"]
    binaryen("wasm-split", source, *options, "-o1", parts[0], "-o2", parts[1])
    for part in parts:
        binaryen("wasm-opt", part, *OPTIMISATION, *ASSUMPTIONS, *STRIPPING, "-o", part)
    # The two fit only each other, so the loader compares this.
    stamp = custom_section("build", hashlib.sha256(b"".join(part.read_bytes() for part in parts)).hexdigest().encode())
    return [pack(part.read_bytes() + stamp) for part in parts]


def main() -> None:
    site = Path(os.environ["TRUNK_STAGING_DIR"])
    whole = site / "yarn-playground-page_bg.wasm"
    engine, tools = site / "yarn-playground-engine.bin", site / "yarn-playground-tools.bin"
    # Whatever happens, since a bundler wants every file that the script names.
    tools.write_bytes(b"")
    whole.rename(engine)
    if os.environ["TRUNK_PROFILE"] != "release" or not os.environ.get("HAS_BINARYEN"):
        return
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
