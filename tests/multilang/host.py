"""host.py FIXTURE   Plays Storm's side of the multi-lang protocol."""

import json
import os
import queue
import subprocess
import sys
import tempfile
import threading
import unittest
from typing import Any

PROGRAM = os.path.abspath(sys.argv.pop(1))
TASKS = {"1": "__acker", "2": "sink", "3": "source", "4": "source", "5": "worker"}
Frame = dict[str, Any]


class Host(unittest.TestCase):
    def start(self, component: str, *arguments: str, conf: Frame | None = None) -> None:
        pipe = subprocess.PIPE
        self.task = subprocess.Popen([PROGRAM, "multilang", *arguments], stdin=pipe, stdout=pipe, stderr=pipe)
        self.enterContext(self.task)
        self.addCleanup(self.task.kill)
        self.frames: queue.Queue[Frame] = queue.Queue()
        self.logged = ""
        self.listener = threading.Thread(target=self.listen, daemon=True)
        self.listener.start()
        folder = self.enterContext(tempfile.TemporaryDirectory())
        readers = {stream: {"someone": {"type": "ALL"}} for stream in ("default", "twice", "sleet-control")}
        if component == "source":
            del readers["default"]
        context = {
            "componentid": component,
            "taskid": 3 if component == "source" else 5,
            "task->component": TASKS,
            "stream->target->grouping": readers,
        }
        self.send({"conf": conf or {}, "pidDir": folder, "context": context})
        self.assertEqual(self.frames.get(timeout=60), {"pid": self.task.pid})
        self.assertEqual(os.listdir(folder), [str(self.task.pid)])

    def listen(self) -> None:
        assert self.task.stdout
        lines = iter(self.task.stdout)
        for line in lines:
            self.frames.put(json.loads(line) if next(lines) == b"end\n" else {"command": "broken"})

    def write(self, data: bytes) -> None:
        assert self.task.stdin
        self.task.stdin.write(data)
        self.task.stdin.flush()

    def send(self, frame: object) -> None:
        self.write(json.dumps(frame, indent=1).encode() + b"\nend\n")

    def order(self, tuple_id: str, what: object, amount: object = 0) -> None:
        self.send({"id": tuple_id, "comp": "source", "stream": "twice", "task": 3, "tuple": [what, amount]})

    def record(self, task: int, record: str) -> None:
        self.send({"id": "c", "comp": "source", "stream": "sleet-control", "task": task, "tuple": ["twice", record, 0]})

    def next(self, *skipped: str) -> Frame:
        """Passes over logs, the acks of control tuples, and the `skipped` commands and streams."""
        while True:
            frame = self.frames.get(timeout=60)
            self.logged += frame["msg"] if frame["command"] == "log" else ""
            if not {"log", *skipped} & {frame["command"], frame.get("stream")} and frame.get("id") != "c":
                return frame

    def said(self, count: int) -> list[tuple[object, ...]]:
        frames = [self.next("sync", "sleet-control") for _ in range(count)]
        return [(*f["tuple"], f.get("anchors")) if "tuple" in f else (f["command"], f.get("id")) for f in frames]

    def assert_exits(self, status: int, message: str) -> None:
        assert self.task.stderr
        self.assertEqual(self.task.wait(timeout=60), status)
        self.assertIn(message, self.task.stderr.read().decode())

    def test_a_bolt_anchors_acks_and_fails(self) -> None:
        self.start("worker")
        self.order("-1", "é😀/")
        self.assertEqual(self.said(2), [("é😀/", ["-1"]), ("ack", "-1")])
        self.send([2])
        self.order("2", "fail")
        self.assertEqual(self.said(2), [("fail", "2"), ("fail", [])])
        for tuple_id, what in (("3", "hold"), ("4", "hold"), ("5", "x")):
            self.order(tuple_id, what)
        self.assertEqual(self.said(2), [("x", ["5"]), ("ack", "5")])
        self.send({"id": "c", "comp": "__system", "stream": "__tick", "task": -1, "tuple": [3600]})
        tick, *acks = self.said(3)
        self.assertIn(tick, [("tick", ["3", "4"]), ("tick", ["4", "3"])])
        self.assertCountEqual(acks, [("ack", "3"), ("ack", "4")])

    def test_a_bolt_ends_with_its_last_sender_and_starts_again_with_one(self) -> None:
        self.start("worker")
        for task in (3, 3):
            self.record(task, "end")
        self.order("1", "restarted")
        self.assertEqual(self.said(2), [("restarted", ["1"]), ("ack", "1")])
        self.record(4, "end")
        self.assertEqual(self.said(1), [("flushed", None)])
        self.record(3, "end")
        self.assertEqual(self.said(1), [("closed", None)])
        ends = 0
        while ends < 2:  # It is repeated.
            ends += self.next("sync")["tuple"] == ["worker", "end", 0]
        self.order("2", "anew")
        self.assertEqual(self.said(2), [("anew", ["2"]), ("ack", "2")])

    def test_a_spout_is_acked_for_all_that_its_chain_emitted(self) -> None:
        self.start("source", "-c", "topology.max.spout.pending=1", "2")
        self.send({"command": "deactivate", "id": ""})
        self.assertEqual(self.next(), {"command": "sync"})
        self.send({"command": "activate", "id": ""})
        for wanted, answer in ((["new", 0], "fail"), (["again", 0], "ack"), (["new", 1], "ack")):
            first, second = (self.next("sync", "sleet-control") for _ in range(2))
            self.assertEqual((first["tuple"], second["tuple"], first["need_task_ids"]), (wanted, wanted, False))
            self.send({"command": "ack", "id": first["id"]})
            self.send({"command": answer, "id": second["id"]})
        while self.next("sync")["tuple"][1] != "end" or "acked 1" not in self.logged:
            pass
        self.assertEqual(self.logged.count("acked 0"), 1)

    def test_megabytes_of_printing_become_logs(self) -> None:
        self.start("worker")
        self.order("1", "print", 200_000)
        self.assertEqual(self.said(2), [("print", ["1"]), ("ack", "1")])
        while self.logged.count("ack") < 200_000:
            self.next()

    def test_a_busy_task_proves_that_it_lives_and_a_hung_one_says_so(self) -> None:
        self.start("worker", conf={"topology.subprocess.timeout.secs": 2})
        self.send({"id": "1", "comp": None, "stream": "__heartbeat", "task": -1, "tuple": []})
        for _ in range(30):
            self.order("c", "sleep", 100)
        self.assertEqual(self.next(), {"command": "sync"})  # The answer, before any emit.
        self.assertEqual(self.next("emit"), {"command": "sync"})  # Unasked.
        self.order("2", "x")
        self.order("3", "sleep", 600_000)
        while (frame := self.next("emit")) != {"command": "ack", "id": "2"}:
            self.assertEqual(frame, {"command": "sync"})
        self.assertIn("worker task 0 has been in one call for over 2 s", self.next("sync")["msg"])
        self.assert_exits(1, "in one call")

    def test_it_exits_when_storm_goes_away_even_if_it_is_stuck(self) -> None:
        for orders, rest, status, message in ((0, b"", 0, ""), (0, b'{"id', 1, "middle of a frame"), (200, b"", 0, "")):
            self.start("worker", conf={"topology.subprocess.timeout.secs": 3600})  # Only the hang-up can end it.
            for _ in range(orders):
                self.order("1", "sleep", 600_000)
            self.write(rest)
            assert self.task.stdin
            self.task.stdin.close()
            self.assert_exits(status, message)

    def test_what_is_wrong_is_named(self) -> None:
        for frame, message in (
            (b"{nope}\nend\n", "not JSON"),
            (b"[" * 100_000 + b"\nend\n", "nested"),
            (b" " * (64 * 1024 * 1024 + 1), "larger than 64 MiB"),
            (b'{"id": "1", "comp": "who", "stream": "s"}\nend\n', "no subscription to `s` of `who`"),
        ):
            self.start("worker")
            self.write(frame)
            self.assertIn(message, self.next("sync")["msg"])
            self.assert_exits(1, message)
        for what, amount, message in (
            ("x", 2**31, "in `amount`, the number 2147483648 is not"),
            (None, 0, "in `what`, null is not a string"),
            ("throw", 0, "worker task 0: as told"),
        ):
            self.start("worker")
            self.order("1", what, amount)
            self.assert_exits(1, message)
            self.listener.join(timeout=60)
            self.assertEqual([message in f["msg"] for f in self.frames.queue if f["command"] == "error"], [True])


unittest.main()
