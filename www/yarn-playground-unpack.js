// Undoes .ci/site/packing.py: LZMA, and then the sorting of operands. Browsers have nothing better than gzip that works
// with every static server.

const HEADER_BYTES = 13;
/** The first byte, for the only settings read here: a byte is coded by four bits of the last, and not by its place. */
const SETTINGS = 4;
const LONGEST_FILE = 1 << 26;
/** How many bytes are unpacked before the page gets a turn. */
const SLICE = 1 << 17;
const STATES = 12;
/** The states below this follow a literal. */
const FIRST_MATCH_STATE = 7;

const STREAMS = [0, 1, 2, 3];
const [OPCODES, LOCALS, DEPTHS, OFFSETS] = STREAMS;
/** By opcode, the stream of each number that follows it. @type {number[][]} */
const OPERANDS = Array(256).fill([]);
OPERANDS.fill([DEPTHS], 0x0c, 0x0e).fill([LOCALS], 0x20, 0x23).fill([OPCODES, OFFSETS], 0x28, 0x3f);
OPERANDS[0x10] = OPERANDS[0x41] = OPERANDS[0x42] = [OPCODES];
OPERANDS[0xfd] = [OPCODES, OPCODES, OFFSETS];

/** The chances that bits are 0, out of 2048. @param {number} count */
const evenOdds = (count) => new Uint16Array(count).fill(1024);

class RangeDecoder {
  /** Both are unsigned 32-bit numbers. */
  #state = new Uint32Array([0xffffffff, 0]);
  #input;
  #at = HEADER_BYTES + 5;

  /** @param {Uint8Array} input */
  constructor(input) {
    this.#input = input;
    this.#state[1] = new DataView(input.buffer, input.byteOffset).getUint32(HEADER_BYTES + 1);
  }

  #refill() {
    const state = this.#state;
    if (state[0] >= 1 << 24) return;
    if (this.#at === this.#input.length) throw new Error("it is cut short");
    state[0] <<= 8;
    state[1] = (state[1] << 8) | this.#input[this.#at++];
  }

  /** @param {Uint16Array} odds @param {number} index */
  bit(odds, index) {
    const state = this.#state;
    const bound = (state[0] >>> 11) * odds[index];
    const bit = state[1] < bound ? 0 : 1;
    if (bit) {
      state[0] -= bound;
      state[1] -= bound;
      odds[index] -= odds[index] >> 5;
    } else {
      state[0] = bound;
      odds[index] += (2048 - odds[index]) >> 5;
    }
    this.#refill();
    return bit;
  }

  /** Bits that are as likely 0 as 1. @param {number} count */
  plain(count) {
    const state = this.#state;
    let number = 0;
    while (count--) {
      state[0] >>>= 1;
      const bit = state[1] < state[0] ? 0 : 1;
      state[1] -= bit * state[0];
      number = (number << 1) | bit;
      this.#refill();
    }
    return number;
  }

  /** Highest bit first. @param {Uint16Array} odds @param {number} root @param {number} count */
  tree(odds, root, count) {
    let node = 1;
    for (let level = 0; level < count; level++) node = (node << 1) | this.bit(odds, root + node);
    return node - (1 << count);
  }

  /** Lowest bit first. @param {Uint16Array} odds @param {number} root @param {number} count */
  reversedTree(odds, root, count) {
    let number = 0;
    for (let level = 0, node = 1; level < count; level++) {
      const bit = this.bit(odds, root + node);
      node = (node << 1) | bit;
      number |= bit << level;
    }
    return number;
  }
}

/** @param {RangeDecoder} bits @returns {(last: number, expected: number) => number} `expected` is -1 if nothing is. */
function literalReader(bits) {
  const odds = evenOdds(16 * 0x300);
  return (last, expected) => {
    const root = (last >> 4) * 0x300;
    let node = 1;
    for (let shift = 7, agrees = expected >= 0; shift >= 0; shift--) {
      const expectedBit = (expected >> shift) & 1;
      const bit = bits.bit(odds, root + node + (agrees ? (1 + expectedBit) << 8 : 0));
      node = (node << 1) | bit;
      agrees &&= bit === expectedBit;
    }
    return node & 0xff;
  };
}

/** @param {RangeDecoder} bits @returns {() => number} */
function lengthReader(bits) {
  const [choice, short, middling, long] = [2, 1 << 3, 1 << 3, 1 << 8].map(evenOdds);
  return () => {
    if (!bits.bit(choice, 0)) return 2 + bits.tree(short, 0, 3);
    return bits.bit(choice, 1) ? 18 + bits.tree(long, 0, 8) : 10 + bits.tree(middling, 0, 3);
  };
}

/** @param {RangeDecoder} bits @returns {(length: number) => number} */
function distanceReader(bits) {
  const [slots, near, lowest] = [4 << 6, 1 << 7, 1 << 4].map(evenOdds);
  return (length) => {
    const slot = bits.tree(slots, Math.min(length - 2, 3) << 6, 6);
    if (slot < 4) return 1 + slot;
    const count = (slot >> 1) - 1;
    const base = (2 | (slot & 1)) << count;
    if (slot < 14) return 1 + base + bits.reversedTree(near, base - slot, count);
    return 1 + base + (bits.plain(count - 4) << 4) + bits.reversedTree(lowest, 0, 4);
  };
}

/** @param {RangeDecoder} bits @param {Uint8Array} output @returns {(end: number) => void} Fills it at least that far. */
function filler(bits, output) {
  const [literal, newLength, oldLength] = [literalReader(bits), lengthReader(bits), lengthReader(bits)];
  const newDistance = distanceReader(bits);
  const [isMatch, isLong, isRepeat, isOlder] = [1, 1, 1, 3].map((count) => evenOdds(count * STATES));
  /** The last four, the latest first. */
  const distances = new Int32Array(4).fill(1);
  let [at, state] = [0, 0];
  return (end) => {
    while (at < end) {
      const followsMatch = state >= FIRST_MATCH_STATE;
      if (!bits.bit(isMatch, state)) {
        output[at] = literal(at && output[at - 1], followsMatch ? output[at - distances[0]] : -1);
        state = state < 4 ? 0 : state - (state < 10 ? 3 : 6);
        at++;
        continue;
      }
      let length = 1;
      let age = 0;
      let distance;
      if (bits.bit(isRepeat, state)) {
        while (age < 3 && bits.bit(isOlder, state * 3 + age)) age++;
        if (age || bits.bit(isLong, state)) length = oldLength();
        distance = distances[age];
        state = followsMatch ? 11 : length > 1 ? 8 : 9;
      } else {
        length = newLength();
        distance = newDistance(length);
        age = 3;
        state = followsMatch ? 10 : 7;
      }
      for (; age; age--) distances[age] = distances[age - 1];
      distances[0] = distance;
      if (distance < 1 || distance > at) throw new Error("it is damaged");
      for (; length--; at++) output[at] = output[at - distance];
    }
  };
}

/** Not a timer, which a tab in the background slows to one a second. */
function nextTask() {
  const { port1, port2 } = new MessageChannel();
  port2.postMessage(null);
  return new Promise((resolve) => (port1.onmessage = resolve)).then(() => port1.close());
}

/** @param {Uint8Array} input */
async function decompress(input) {
  const hasHeader = input[0] === SETTINGS && input.length >= HEADER_BYTES + 5;
  const length = hasHeader ? new DataView(input.buffer, input.byteOffset).getUint32(5, true) : Infinity;
  if (length > LONGEST_FILE) throw new Error("it is not the file that was built");
  const output = new Uint8Array(length);
  const fill = filler(new RangeDecoder(input), output);
  for (let start = 0; start < length; start += SLICE) {
    fill(Math.min(start + SLICE, length));
    await nextTask();
  }
  return output;
}

/** @param {Uint8Array} input */
export async function unpack(input) {
  const sorted = await decompress(input);
  const lengths = new DataView(sorted.buffer);
  const next = [4 * STREAMS.length];
  for (const stream of STREAMS) next.push(next[stream] + lengths.getUint32(4 * stream, true));
  const [start, opcodesEnd, rest] = [next[OPCODES], next[OPCODES + 1], next[STREAMS.length]];
  const module = new Uint8Array(sorted.length - start);
  module.set(sorted.subarray(rest), rest - start);
  for (let at = 0; next[OPCODES] < opcodesEnd;) {
    const opcode = (module[at++] = sorted[next[OPCODES]++]);
    for (const stream of OPERANDS[opcode]) {
      do module[at] = sorted[next[stream]++];
      while (module[at++] >= 0x80);
    }
  }
  return module;
}
