// Reads the wire format of protocol buffers.

/** @typedef {(number | Uint8Array)[][]} Message The values of each field, by its number. */

const VARINT = 0;
const FIXED_64 = 1;
const BYTES = 2;
const FIXED_32 = 5;
const HIGHEST_FIELD_KEPT = 15;

class Reader {
  at = 0;

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.bytes = bytes;
  }

  get isDone() {
    return this.at >= this.bytes.length;
  }

  /** Exact up to 2^53. A negative number keeps its sign, but not its size. */
  varint() {
    let value = 0;
    for (let scale = 1; !this.isDone; scale *= 128) {
      const byte = this.bytes[this.at++];
      value += (byte & 127) * scale;
      if (byte < 128) return scale >= 2 ** 63 && byte > 0 ? -1 : value;
    }
    throw new Error("it is cut short");
  }

  /** @param {number} length */
  take(length) {
    if (length < 0 || this.at + length > this.bytes.length) throw new Error("it is cut short");
    return this.bytes.subarray(this.at, (this.at += length));
  }
}

/**
 * @param {Uint8Array} bytes
 * @returns {Message}
 */
export function readMessage(bytes) {
  /** @type {Message} */
  const fields = [];
  for (const reader = new Reader(bytes); !reader.isDone; ) {
    const key = reader.varint();
    const type = key & 7;
    if (![VARINT, FIXED_64, BYTES, FIXED_32].includes(type)) throw new Error("it is not a pprof profile");
    const value =
      type === VARINT ? reader.varint() : reader.take(type === BYTES ? reader.varint() : type === FIXED_64 ? 8 : 4);
    if (key >>> 3 <= HIGHEST_FIELD_KEPT) (fields[key >>> 3] ??= []).push(value);
  }
  return fields;
}

/**
 * @param {Message} message
 * @param {number} field
 */
export function numberIn(message, field) {
  const value = message[field]?.[0];
  return typeof value === "number" ? value : 0;
}

/**
 * Packed or not.
 * @param {Message} message
 * @param {number} field
 */
export function numbersIn(message, field) {
  const numbers = [];
  for (const value of message[field] ?? []) {
    if (typeof value === "number") numbers.push(value);
    else for (const reader = new Reader(value); !reader.isDone; ) numbers.push(reader.varint());
  }
  return numbers;
}

/**
 * @param {Message} message
 * @param {number} field
 */
export function bytesIn(message, field) {
  return (message[field] ?? []).filter((value) => typeof value !== "number");
}
