"""What refers to what in a WebAssembly module that was linked with --emit-relocs.

The format is that of https://github.com/WebAssembly/tool-conventions/blob/main/Linking.md.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

IMPORTS, EXPORTS, CODE, DATA = "2", "7", "10", "11"
FUNCTION, DATUM, SECTION = 0, 1, 3
FUNCTION_NAMES, SYMBOL_TABLE = 1, 8
IS_UNDEFINED, HAS_OWN_NAME = 0x10, 0x40
TYPE_RELOCATION = 6
RELOCATIONS_WITH_ADDEND = {3, 4, 5, 8, 9, 11}


class Reader:
    def __init__(self, content: bytes) -> None:
        self.content = content
        self.at = 0

    def number(self) -> int:
        number = shift = 0
        while True:
            byte = self.content[self.at]
            self.at += 1
            number |= (byte & 0x7F) << shift
            shift += 7
            if byte < 0x80:
                return number

    def sized(self) -> bytes:
        length = self.number()
        self.at += length
        return self.content[self.at - length : self.at]

    def each(self) -> range:
        """One turn for each item of a list."""
        return range(self.number())

    def sections(self) -> Iterator[tuple[int, Reader]]:
        while self.at < len(self.content):
            yield self.number(), Reader(self.sized())


def sections(module: bytes) -> dict[str, Reader]:
    """By number, or a custom one by its name."""
    return {str(kind) if kind else part.sized().decode(): part for kind, part in Reader(module[8:]).sections()}


@dataclass(eq=False)
class Item:
    """A function, or a piece of data such as a vtable."""

    start: int
    function_name: str = ""
    data_length: int = 0
    refers_to: set[Item] = field(default_factory=set)


@dataclass
class Segment:
    """Where it goes in memory, and where it lies in the data section."""

    address: int
    start: int
    end: int


class Module:
    def __init__(self, parts: dict[str, Reader]) -> None:
        self.functions = _functions(parts)
        self.exported = [self.functions[index] for index in _exported(parts[EXPORTS]) if index in self.functions]
        self.data = parts[DATA].content
        self.segments = list(_segments(parts[DATA]))
        symbols = list(self._symbols(parts))
        _relate(parts["reloc.CODE"], list(self.functions.values()), symbols)
        _relate(parts["reloc.DATA"], [item for item in symbols if item and not item.function_name], symbols)

    def reachable(self, is_barred: Callable[[str], bool]) -> set[Item]:
        """What can be used without passing through a function whose name is barred."""
        found, frontier = set(self.exported), set(self.exported)
        while frontier:
            frontier = {to for item in frontier for to in item.refers_to if not is_barred(to.function_name)} - found
            found |= frontier
        return found

    def _symbols(self, parts: dict[str, Reader]) -> Iterator[Item | None]:
        data: dict[int, Item] = {}
        parts["linking"].number()  # Its version.
        table = dict(parts["linking"].sections())[SYMBOL_TABLE]
        for _ in table.each():
            kind, flags = table.number(), table.number()
            if kind != DATUM:
                index = table.number()
                if kind != SECTION and (flags & HAS_OWN_NAME or not flags & IS_UNDEFINED):
                    table.sized()
                yield self.functions.get(index) if kind == FUNCTION else None
                continue
            table.sized()
            segment, offset, size = (0, 0, 0) if flags & IS_UNDEFINED else (table.number() for _ in range(3))
            # What begins as zeros has no segment, and refers to nothing.
            if not size or segment >= len(self.segments):
                yield None
                continue
            start = self.segments[segment].start + offset
            item = data.setdefault(start, Item(start))
            item.data_length = max(item.data_length, size)
            yield item


def _functions(parts: dict[str, Reader]) -> dict[int, Item]:
    # Nothing but functions is imported, and they come first.
    imported, code = parts[IMPORTS].number(), parts[CODE]
    listing = dict(parts["name"].sections())[FUNCTION_NAMES]
    names = {listing.number(): listing.sized().decode() for _ in listing.each()}
    functions = {}
    for index in code.each():
        functions[imported + index] = Item(code.at, names[imported + index])
        code.sized()
    return functions


def _exported(exports: Reader) -> Iterator[int]:
    for _ in exports.each():
        exports.sized()
        kind, index = exports.number(), exports.number()
        if kind == FUNCTION:
            yield index


def _segments(data: Reader) -> Iterator[Segment]:
    for _ in data.each():
        _mode, _const, address, _end = (data.number() for _ in range(4))
        length = len(data.sized())
        yield Segment(address, data.at - length, data.at)


def _relate(relocations: Reader, holders: list[Item], symbols: list[Item | None]) -> None:
    holders.sort(key=lambda item: item.start)
    starts = [item.start for item in holders]
    relocations.number()  # The section that they are in.
    for _ in relocations.each():
        kind, offset, symbol = (relocations.number() for _ in range(3))
        if kind in RELOCATIONS_WITH_ADDEND:
            relocations.number()
        if kind != TYPE_RELOCATION and (target := symbols[symbol]):
            holders[bisect_right(starts, offset) - 1].refers_to.add(target)
