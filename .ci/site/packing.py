"""Compresses a module to two thirds of what gzip would. www/yarn-playground-unpack.js undoes it.

The operands in the code are sorted into streams by kind, since like things compress best together. The result is the
streams' lengths, the streams and the rest of the module, as an .lzma file that states its length.
"""

from __future__ import annotations

import lzma

from linked import CODE, sections

LZMA_SETTINGS = {"id": lzma.FILTER_LZMA1, "preset": 6 | lzma.PRESET_EXTREME, "lc": 4, "lp": 0, "pb": 0}
OPCODES, LOCALS, DEPTHS, OFFSETS = STREAMS = range(4)
# The stream of each number that follows an opcode. Whatever is mistaken for one only compresses less well.
OPERANDS = {
    **{opcode: [DEPTHS] for opcode in (0x0C, 0x0D)},  # br and br_if
    **{opcode: [OPCODES] for opcode in (0x10, 0x41, 0x42)},  # call, i32.const and i64.const
    **{opcode: [LOCALS] for opcode in range(0x20, 0x23)},  # local.get, set and tee
    **{opcode: [OPCODES, OFFSETS] for opcode in range(0x28, 0x3F)},  # Loads and stores.
    0xFD: [OPCODES, OPCODES, OFFSETS],  # SIMD, which is mostly loads and stores.
}


def sort_operands(module: bytes) -> bytes:
    code = sections(module)[CODE].content
    end, at = module.index(code) + len(code), 0
    streams = [bytearray() for _ in STREAMS]
    while at < end:
        opcode = module[at]
        streams[OPCODES].append(opcode)
        at += 1
        for stream in OPERANDS.get(opcode, []):
            start = at
            while module[at] >= 0x80:
                at += 1
            at += 1
            streams[stream] += module[start:at]
    return b"".join([*(len(stream).to_bytes(4, "little") for stream in streams), *streams, module[at:]])


def pack(module: bytes) -> bytes:
    content = sort_operands(module)
    packed = lzma.compress(content, lzma.FORMAT_ALONE, filters=[LZMA_SETTINGS])
    return packed[:5] + len(content).to_bytes(8, "little") + packed[13:]
