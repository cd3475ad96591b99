// The compiled kernels and their memory. Nothing here knows a rule of the game.

import description from "./description.js";

const PAGE = 65536;
const CACHE_LINE = 64;
const RESULT_BYTES = CACHE_LINE; // a kernel's result, and then its exception

export const typedArray = (type) => globalThis[`${type}Array`];

function imports(memory) {
  const math = {
    exp: Math.exp, exp2: (x) => 2 ** x, log: Math.log, log2: Math.log2, log10: Math.log10, pow: Math.pow,
    sin: Math.sin, cos: Math.cos, tan: Math.tan, atan2: Math.atan2, hypot: Math.hypot, tanh: Math.tanh,
    fmod: (x, y) => x % y, round: (x) => Math.sign(x) * Math.round(Math.abs(x)),
  };
  const wide = (low, high) => (high << 64n) | BigInt.asUintN(64, low);
  const __multi3 = (address, ...halves) => {
    const product = wide(halves[0], halves[1]) * wide(halves[2], halves[3]);
    new BigInt64Array(memory().buffer, address, 2).set([product, product >> 64n]);
  };
  return { ...math, ...Object.fromEntries(Object.entries(math).map(([name, f]) => [`${name}f`, f])), __multi3 };
}

/** A cache may hand over a file of an earlier export, under which the game would follow other rules. */
function checked(name, content) {
  const bytes = ArrayBuffer.isView(content) ? new Uint8Array(content.buffer, content.byteOffset, content.byteLength) : new Uint8Array(content);
  let [low, high] = [1, 0]; // Adler-32
  for (let at = 0; at < bytes.length; at++) high = (high + (low = (low + bytes[at]) % 65521)) % 65521;
  if (high * 65536 + low !== description.checksums[name]) throw new Error(`${name} is damaged, or belongs to another export`);
  return bytes;
}

export async function loadKernels(code, data) {
  const { instance } = await WebAssembly.instantiate(checked("rules.wasm", code), { env: imports(() => instance.exports.memory) });
  return new Kernels(instance.exports, checked("data.bin", data));
}

class Kernels {
  #exports; #data; #origin; #result; #calls = {};

  constructor(exports, data) {
    const { memory } = exports;
    this.#exports = exports;
    this.#data = data;
    const first = Math.ceil(exports.__heap_base.value / CACHE_LINE) * CACHE_LINE;
    this.#origin = first + RESULT_BYTES + description.scratchBytes;
    memory.grow(Math.ceil((this.#origin + data.length + CACHE_LINE - memory.buffer.byteLength) / PAGE));
    this.#result = new Int32Array(memory.buffer, first, 1);
    this.buffers = {};
    for (const [name, { offset, type, length }] of Object.entries(description.buffers)) {
      this.buffers[name] = new (typedArray(type))(memory.buffer, this.#origin + offset, length);
    }
    for (const [name, call] of Object.entries(description.calls)) this.#calls[name] = this.#prepared(call, first);
    exports.install_house_rule();
    this.#fill();
    if (description.packed) this.#unpack(description.packed);
  }

  #unpack({ shape: [rows, units], ...offsets }) {
    const view = (Type, name, length) => new Type(this.#exports.memory.buffer, this.#origin + offsets[name], length);
    const [table, bytes] = [view(Int16Array, "table", rows * units), view(Int8Array, "bytes", rows * units)];
    view(Float32Array, "steps", rows).forEach((step, row) => {
      for (let at = row * units; at < (row + 1) * units; at++) {
        const weight = bytes[at] * step;
        const nearest = Math.round(weight);
        table[at] = nearest - weight === 0.5 ? nearest & ~1 : nearest; // a half goes to the even number, as in NumPy
      }
    });
  }

  #fill() {
    new Uint8Array(this.#exports.memory.buffer).set(this.#data, this.#origin);
  }

  #prepared({ symbol, arguments: parts }, result) {
    const values = [result, result + RESULT_BYTES / 2];
    const given = [];
    for (const [kind, value] of parts) {
      if (kind === "given") given.push(values.length);
      values.push(kind === "address" ? this.#origin + value : kind === "i64" ? BigInt(value) : value);
    }
    return { kernel: this.#exports[symbol], values, given };
  }

  has(name) {
    return name in this.#calls;
  }

  /** Run a kernel on a copy of a state, which it may change in `buffers.state`. Give its result. */
  run(name, state, ...numbers) {
    const { kernel, values, given } = this.#calls[name];
    given.forEach((place, index) => (values[place] = BigInt(numbers[index])));
    if (state) this.buffers.state.set(state);
    if (kernel(...values) > 0) {
      this.#fill(); // a search was cut short
      throw new Error(this.#fault());
    }
    return this.#result[0];
  }

  #fault() {
    if (!description.houseRule) return "the rules failed";
    const { causes, files, faultWord } = description.houseRule;
    let word = this.#exports.last_fault();
    const [, cause, line] = faultWord.map(BigInt).map((size) => {
      const part = ((word % size) + size) % size;
      word = (word - part) / size;
      return Number(part);
    });
    const file = files.findLast(([before]) => before < line);
    const text = causes[cause].replace("{}", word);
    return file ? `${text} (${file[1]}, line ${line - file[0]})` : text;
  }
}

/** View one field of a record that lies in these bytes. */
export function fieldOf(bytes, { offset, type, shape }) {
  const length = shape.reduce((product, size) => product * size, 1);
  return new (typedArray(type))(bytes.buffer, bytes.byteOffset + offset, length);
}
