"""The word count on Storm's own multi-lang client. The argument names the component."""

import sys
import time
from collections import Counter
from pathlib import Path
from typing import Any

import storm


class Sentences(storm.Spout):  # type: ignore[misc]
    sent = 0

    def nextTuple(self) -> None:
        storm.emit([f"the cow w{self.sent % 1009} jumped over the moon x{self.sent % 13}"], id=str(self.sent))
        self.sent += 1


class Split(storm.BasicBolt):  # type: ignore[misc]
    def process(self, sentence: Any) -> None:
        for word in sentence.values[0].split(" "):
            storm.emit([word])


class Count(storm.BasicBolt):  # type: ignore[misc]
    def initialize(self, config: dict[str, Any], _context: Any) -> None:
        self.marks = Path(config["marks"])
        self.counts: Counter[str] = Counter()
        self.words = 0
        self.checksum = 0

    def process(self, word: Any) -> None:
        self.counts[word.values[0]] += 1
        self.checksum = (self.checksum * 31 + self.counts[word.values[0]]) % 1_000_000_007
        self.words += 1
        if self.words % 10_000 == 0:
            with self.marks.open("a") as marks:
                print(self.words, self.checksum, time.monotonic_ns(), file=marks)


COMPONENTS: dict[str, Any] = {"sentences": Sentences, "split": Split, "count": Count}
COMPONENTS[sys.argv[1]]().run()
