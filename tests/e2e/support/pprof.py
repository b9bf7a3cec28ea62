"""A pprof reader, independent of the product's."""

import gzip
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path


def _varint(data, at):
    value = shift = 0
    while True:
        byte = data[at]
        at += 1
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            return value - (value >> 63 << 64), at


class _Message:
    """One protocol buffer message, by field number."""

    def __init__(self, data):
        self.fields = defaultdict(list)
        at = 0
        while at < len(data):
            key, at = _varint(data, at)
            assert key & 7 in (0, 2), f"pprof has no field of wire type {key & 7}"
            value, at = _varint(data, at)
            if key & 7 == 2:
                assert at + value <= len(data), "the message is cut short"
                value, at = data[at:at + value], at + value
            self.fields[key >> 3].append(value)

    def number(self, field):
        return self.fields[field][-1] if self.fields[field] else 0

    def numbers(self, field):
        found = []
        for item in self.fields[field]:
            if isinstance(item, int):
                found.append(item)
                continue
            at = 0
            while at < len(item):
                value, at = _varint(item, at)
                found.append(value)
        return found

    def messages(self, field):
        return [_Message(item) for item in self.fields[field]]


@dataclass(frozen=True)
class Frame:
    name: str
    file: str
    line: int
    module: str
    inlined: bool


@dataclass
class Sample:
    frames: tuple  # from the entry point down to the leaf
    value: int
    labels: dict

    @property
    def stack(self):
        return tuple(frame.name for frame in self.frames)

    def calls(self, *chain):
        """Whether the stack holds these names, each calling the next directly."""
        stack = self.stack
        return any(stack[at:at + len(chain)] == chain for at in range(len(stack)))


class Samples(list):
    @property
    def total(self):
        return sum(sample.value for sample in self)

    @property
    def names(self):
        return {name for sample in self for name in sample.stack}

    def where(self, condition):
        return Samples(filter(condition, self))

    def through(self, *chain):
        return self.where(lambda sample: sample.calls(*chain))

    def ending_in(self, name):
        return self.where(lambda sample: sample.stack[-1] == name)

    def inclusive(self, *chain):
        return self.through(*chain).total

    def self_value(self, name):
        return self.ending_in(name).total

    def share(self, *chain):
        return self.inclusive(*chain) / self.total

    def label(self, key):
        """Every value that the label takes."""
        return {sample.labels.get(key) for sample in self}

    def __repr__(self):
        heaviest = sorted(self, key=lambda sample: -sample.value)[:8]
        return "\n".join(f"{';'.join(sample.stack[-12:])} {sample.value}" for sample in heaviest)


class Profile(Samples):
    """The samples of a file, valued by one metric: the file's default unless one is named."""

    def __init__(self, path, metric=None):
        root = _Message(gzip.decompress(Path(path).read_bytes()))
        text = [item.decode() for item in root.fields[6]]
        self.metrics = [(text[kind.number(1)], text[kind.number(2)]) for kind in root.messages(1)]
        self.duration_ns = root.number(10)
        self.period = root.number(12)
        self.comments = [text[index] for index in root.numbers(13)]

        metric_names = [name for name, _ in self.metrics]
        column = metric_names.index(metric or text[root.number(14)] or metric_names[-1])
        locations = _read_locations(root, text)
        for sample in root.messages(2):
            frames = tuple(frame for at in reversed(sample.numbers(1)) for frame in locations[at])
            labels = {text[label.number(1)]: text[label.number(2)] or label.number(3)
                      for label in sample.messages(3)}
            self.append(Sample(frames, sample.numbers(2)[column], labels))


def _read_locations(root, text):
    modules = {mapping.number(1): text[mapping.number(5)] for mapping in root.messages(3)}
    functions = {function.number(1): function for function in root.messages(5)}
    locations = {}
    for location in root.messages(4):
        frames = locations[location.number(1)] = []
        for line in reversed(location.messages(4)):
            function = functions[line.number(1)]
            frames.append(Frame(name=text[function.number(2)], file=text[function.number(4)],
                                line=line.number(2), module=modules.get(location.number(2), ""),
                                inlined=bool(frames)))
    return locations
