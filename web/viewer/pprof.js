// Reads the pprof files that src/formats/pprof_write.cpp writes.
import { bytesOf } from "./parts.js";
import { Profile, newFrame } from "./profile.js";
import { bytesIn, numberIn, numbersIn, readMessage } from "./protobuf.js";
/** @import { Frame } from "./profile.js" */
/** @import { Message } from "./protobuf.js" */

// Field numbers of profile.proto.
const PROFILE = { type: 1, sample: 2, mapping: 3, location: 4, function: 5, string: 6, comment: 13, defaultType: 14 };
const TYPE = { name: 1, unit: 2 };
const SAMPLE = { location: 1, value: 2, label: 3 };
const LABEL = { key: 1, text: 2, number: 3 };
const MAPPING = { file: 5 };
const LOCATION = { mapping: 2, line: 4 };
const LINE = { function: 1, number: 2 };
const FUNCTION = { name: 2, file: 4 };
const ID = 1;

const decoder = new TextDecoder();

class PprofReader {
  profile = new Profile();
  /** @type {Map<string, number>} */
  threadNumbers = new Map();

  /** @param {Uint8Array} bytes */
  constructor(bytes) {
    this.root = readMessage(bytes);
    this.strings = bytesIn(this.root, PROFILE.string).map((text) => decoder.decode(text));
  }

  /**
   * @param {Message | undefined} message
   * @param {number} field
   */
  text(message, field) {
    return this.strings[numberIn(message ?? [], field)] ?? "";
  }

  /** @param {number} field */
  byId(field) {
    return new Map(bytesIn(this.root, field).map(readMessage).map((message) => [numberIn(message, ID), message]));
  }

  /** The frames of each location, outermost first. */
  locations() {
    const mappings = this.byId(PROFILE.mapping);
    const functions = this.byId(PROFILE.function);
    /** @type {Map<number, Frame[]>} */
    const locations = new Map();
    for (const [id, location] of this.byId(PROFILE.location)) {
      const module = this.text(mappings.get(numberIn(location, LOCATION.mapping)), MAPPING.file);
      const lines = bytesIn(location, LOCATION.line).map(readMessage).reverse();
      const frames = lines.map((line, depth) => {
        const described = functions.get(numberIn(line, LINE.function));
        const file = this.text(described, FUNCTION.file);
        const fn = this.profile.functionNamed(this.text(described, FUNCTION.name), file, module);
        return newFrame(fn, depth > 0, file, numberIn(line, LINE.number));
      });
      locations.set(id, frames);
    }
    return locations;
  }

  /** @param {Message} sample */
  threadOf(sample) {
    const thread = { pid: 0, tid: 0, process: "", name: "" };
    for (const label of bytesIn(sample, SAMPLE.label).map(readMessage)) {
      const key = this.text(label, LABEL.key);
      if (key === "pid" || key === "tid") thread[key] = numberIn(label, LABEL.number);
      if (key === "process") thread.process = this.text(label, LABEL.text);
      if (key === "thread") thread.name = this.text(label, LABEL.text);
    }
    const identity = `${thread.pid} ${thread.tid} ${thread.process}\0${thread.name}`;
    const number = this.threadNumbers.get(identity) ?? this.profile.threads.push(thread) - 1;
    this.threadNumbers.set(identity, number);
    return number;
  }

  read() {
    const { profile, root } = this;
    profile.metrics = bytesIn(root, PROFILE.type)
      .map(readMessage)
      .map((type) => ({ name: this.text(type, TYPE.name), unit: this.text(type, TYPE.unit) }));
    if (profile.metrics.length === 0) throw new Error("it has no sample type");
    const named = profile.metrics.findIndex(({ name }) => name === this.text(root, PROFILE.defaultType));
    profile.defaultMetric = named < 0 ? profile.metrics.length - 1 : named;
    profile.notes = numbersIn(root, PROFILE.comment).map((index) => this.strings[index] ?? "");
    const locations = this.locations();
    for (const bytes of bytesIn(root, PROFILE.sample)) {
      const sample = readMessage(bytes);
      let stack = 0;
      for (const id of numbersIn(sample, SAMPLE.location).reverse()) {
        const frames = locations.get(id);
        if (!frames?.length) throw new Error("a stack has a location without a function");
        for (const frame of frames) stack = profile.push(stack, frame);
      }
      profile.samples.push({ stack, owner: this.threadOf(sample), values: numbersIn(sample, SAMPLE.value) });
    }
    if (profile.samples.some(({ values }) => values.some((value) => value < 0))) {
      profile.notes.push("Stacks with negative values are left out.");
    }
    return profile;
  }
}

/** @param {{pprof?: string, problem?: string}} stored */
export async function readProfile({ pprof, problem }) {
  if (pprof === undefined) throw new Error(problem);
  const bytes = await bytesOf(pprof).catch(() => undefined);
  try {
    if (!bytes) throw new Error("its gzip data is damaged");
    return new PprofReader(bytes).read();
  } catch (cause) {
    throw new Error(`Cannot read the profile: ${/** @type {Error} */ (cause).message}. Record it again.`, { cause });
  }
}
