"""check.py PARALLELISM   Uses that example's command line and web server as a user would."""

import contextlib
import ctypes
import fcntl
import json
import os
import pty
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import termios
import time
import unittest
from collections.abc import Callable, Iterator

PROGRAM = os.path.abspath(sys.argv.pop(1))
NAME = f"test {os.getpid()} <é>"


def run(*arguments: str) -> subprocess.CompletedProcess[str]:
    return subprocess.run([PROGRAM, *arguments], capture_output=True, text=True, timeout=120, check=False)


def eventually(condition: Callable[[], object]) -> None:
    give_up = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < give_up
        time.sleep(0.02)


def listed() -> list[str]:
    """The status, workers, executors and tasks of the job under test."""
    for _ in range(30):  # A job has its name before it can answer, and `list` waits for only two seconds.
        rows = [row[len(NAME) :].split()[:4] for row in run("list").stdout.splitlines() if row.startswith(NAME)]
        if rows != [["no", "answer"]]:
            break
    return rows[0] if rows else []


def catches(process: int, number: int) -> bool:
    with open(f"/proc/{process}/status") as status:
        return any(row.startswith("SigCgt:") and int(row.split()[1], 16) >> (number - 1) & 1 for row in status)


def unread(pipe: int) -> int:
    return int.from_bytes(fcntl.ioctl(pipe, termios.FIONREAD, bytes(4)), sys.byteorder)


@contextlib.contextmanager
def running(*arguments: str, errors: int = subprocess.PIPE) -> Iterator[subprocess.Popen[str]]:
    command = [PROGRAM, "run", "--name", NAME, "--forever", "-c", "topology.max.spout.pending=20", *arguments]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=errors,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as job:
        try:
            eventually(listed)
            yield job
        finally:
            job.kill()


class CommandLine(unittest.TestCase):
    def assert_drained(self, job: subprocess.Popen[str]) -> None:
        self.assertIn("every count is exact", job.communicate(timeout=120)[0])
        self.assertEqual(job.returncode, 0)

    def test_plan_takes_options_and_a_config_file(self) -> None:
        self.assertTrue(run("plan").stdout.endswith("\n2 workers, 8 executors, 14 tasks\n"))
        with tempfile.NamedTemporaryFile("w") as file:
            print("topology.acker.executors: 5\ntopology.workers: 3", file=file, flush=True)
            options = ["-e", "count=6", "-t", "count=7", f"--config={file.name}"]
            plan = json.loads(run("plan", "--json", *options).stdout)
        self.assertEqual((plan["workers"], plan["executors"], plan["tasks"]), (3, 15, 20))
        counts = [each["tasks"] for each in plan["placement"] if each["component"] == "count"]
        self.assertEqual(counts, [2, 1, 1, 1, 1, 1])

    @unittest.skipUnless(shutil.which("dot"), "needs Graphviz")
    def test_graphviz_reads_the_graph(self) -> None:
        graph = json.loads(subprocess.check_output(["dot", "-Tjson"], input=run("dot").stdout, text=True))
        self.assertEqual([edge["label"] for edge in graph["edges"]], ["shuffle", "fields"])

    def test_a_wrong_argument_is_named(self) -> None:
        for arguments, named in {
            "--nope": "`--nope`",
            "-n": "-n needs a value",
            "-n two": "`two`",
            "-e count": "`count`",
            "-t nope=2": "`nope`",
            "-c =1": "`=1`",
            "--ui 70000": "--ui: `70000`",
            "--config missing.yaml": "missing.yaml",
            "-- -n": "`-n`",
            "kill": "needs the name",
            "kill a b": "`b`",
            "activate a -n 2": "`-n`",
        }.items():
            result = run(*arguments.split())
            self.assertEqual((result.returncode, result.stdout), (2, ""), arguments)
            self.assertIn(named, result.stderr)
        self.assertIn("[--forever]", run("--help").stdout)
        self.assertEqual(run("kill", NAME).returncode, 1)

    def test_another_process_steers_the_job(self) -> None:
        with running() as job:
            self.assertIn("already running", run("--name", NAME).stderr)
            self.assertEqual(run("rebalance", NAME, "-e", "nope=2", "-w", "1000").returncode, 2)
            moved = run("rebalance", NAME, "-w", "0.1", "-n", "3", "-e", "spout=1", "-e", "count=4")
            self.assertEqual(moved.stdout, "3 workers, 9 executors, 14 tasks\n")
            self.assertEqual(listed(), ["active", "3", "9", "14"])
            run("deactivate", NAME)
            self.assertRegex(run("top", NAME).stdout, r"(?s)^inactive, .* 0/s.*\ncount +4 +4 ")
            run("activate", NAME)
            self.assertEqual(listed()[0], "active")
            self.assertEqual(run("kill", NAME, "-w", "0.1").returncode, 0)
            self.assertEqual(listed(), [])
            self.assert_drained(job)

    def test_a_second_kill_aborts_during_the_first_one_s_pause(self) -> None:
        with running() as job, subprocess.Popen([PROGRAM, "kill", NAME, "-w", "1000"], stdout=subprocess.DEVNULL):
            eventually(lambda: listed()[0] == "inactive")
            self.assertEqual(run("kill", NAME).stdout, "aborting\n")
            self.assertEqual(job.wait(timeout=120), 130)

    def test_a_signal_drains_and_a_crash_frees_the_name(self) -> None:
        with running():
            pass
        for number in (signal.SIGINT, signal.SIGTERM):
            with running() as job:
                job.send_signal(number)
                self.assert_drained(job)

    def test_a_second_signal_aborts(self) -> None:
        # The trace of one sentence overfills this pipe, so the job cannot drain before the second signal counts.
        reader, writer = os.pipe()
        filled = os.write(writer, bytes(fcntl.fcntl(writer, fcntl.F_SETPIPE_SZ, 1) - 200))
        with open(reader, "rb") as trace, running("-c", "topology.debug=true", errors=writer) as job:
            os.close(writer)
            eventually(lambda: unread(reader) > filled)
            for number in (signal.SIGSTOP, signal.SIGINT, signal.SIGTERM, signal.SIGCONT):
                # To the main thread: TSan would hold a signal back in one that is blocked on the pipe.
                self.assertEqual(ctypes.CDLL(None).tgkill(job.pid, job.pid, number), 0)
            eventually(lambda: not catches(job.pid, signal.SIGTERM))
            trace.read()
            self.assertEqual(job.wait(timeout=120), 130)

    def test_a_terminal_gets_progress_and_a_summary(self) -> None:
        child, terminal = pty.fork()
        if child == 0:
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            os.execv(PROGRAM, [PROGRAM, "--forever", "--name", NAME])
        shown = b""
        while b"tuples in" not in shown:
            shown += os.read(terminal, 4096)
        os.write(terminal, b"\x03")
        with contextlib.suppress(OSError):
            while more := os.read(terminal, 4096):
                shown += more
        self.assertEqual(os.waitpid(child, 0)[1], 0)
        self.assertRegex(shown, rb"(?s)active, .*ended, .*capacity\r\nspout ")

    @unittest.skipUnless(os.geteuid() == 0, "needs a second user")
    def test_another_user_gets_no_answer(self) -> None:
        with running():
            if (child := os.fork()) == 0:
                os.setuid(65534)
                with socket.socket(socket.AF_UNIX) as link, contextlib.suppress(ConnectionError):
                    if link.connect_ex(f"\0sleet/0/{NAME}") != 0:
                        os._exit(2)
                    link.sendall(b"POST /deactivate HTTP/1.1\r\n\r\n")
                    os._exit(len(link.recv(1)))
                os._exit(0)
            self.assertEqual(os.waitpid(child, 0)[1], 0)
            self.assertEqual(listed()[0], "active")


class Server(unittest.TestCase):
    port: int
    secret: str

    @classmethod
    def setUpClass(cls) -> None:
        job = cls.enterClassContext(running("--ui", "0"))
        assert job.stderr
        found = re.search(r"http://127\.0\.0\.1:(\d+)/#(\w+)", job.stderr.readline())
        assert found
        cls.port, cls.secret = int(found[1]), found[2]

    def connect(self) -> socket.socket:
        return self.enterContext(socket.create_connection(("127.0.0.1", self.port), timeout=60))

    def send(self, request: str) -> tuple[int, str]:
        link = self.connect()
        link.sendall(request.encode())
        head, _, body = link.makefile("rb").read().decode().partition("\r\n\r\n")
        return int(head.split()[1]), body

    def ask(self, line: str, **headers: str) -> tuple[int, str]:
        headers = {"Host": f"localhost:{self.port}", "Authorization": f"Bearer {self.secret}"} | headers
        return self.send(f"{line} HTTP/1.1\r\n" + "".join(f"{k}: {v}\r\n" for k, v in headers.items()) + "\r\n")

    def test_only_the_secret_from_its_own_origin_reads_or_steers(self) -> None:
        for line in ("GET /state", "POST /deactivate"):
            self.assertEqual(self.ask(line, Authorization="")[0], 401)
            self.assertEqual(self.ask(line, Authorization=f"Bearer {self.secret[:-1]}")[0], 401)
            self.assertEqual(self.ask(line, Origin="http://localhost:1")[0], 403)
            self.assertEqual(self.ask(line, Host=f"rebound.invalid:{self.port}")[0], 403)
        self.assertEqual(self.ask("GET /deactivate")[0], 405)
        self.assertNotIn(self.secret, self.ask("GET /", Authorization="")[1])
        state = json.loads(self.ask("GET /state", Origin=f"http://localhost:{self.port}")[1])
        self.assertEqual((state["name"], state["status"]), (NAME, "active"))

    def test_bad_requests_are_refused(self) -> None:
        self.assertEqual(self.send("nonsense\r\n")[0], 400)
        self.assertEqual(self.send("\x16\x03\x01")[0], 400)
        self.assertEqual(self.send("GET / HTTP/1.1\r\nHost: a\r\nhost: localhost\r\n\r\n")[0], 400)
        self.assertEqual(self.send("GET /" + "a" * 100_000)[0], 431)
        self.assertEqual(self.send("POST / HTTP/1.1\r\nContent-Length: 99999999\r\n\r\n")[0], 413)
        self.assertEqual(self.send("GET / HTTP/1.1\r\nHost")[0], 408)

    def test_silent_clients_keep_nobody_out(self) -> None:
        silent = [self.connect() for _ in range(300)]
        self.assertEqual(self.ask("GET /state")[0], 200)
        self.assertEqual(silent[-1].recv(12), b"HTTP/1.1 408")

    def test_a_port_in_use_is_named(self) -> None:
        result = run("--ui", str(self.port))
        self.assertEqual(result.returncode, 1)
        self.assertIn(f"port {self.port}: Address already in use", result.stderr)

    @unittest.skipUnless(shutil.which("promtool"), "needs Prometheus")
    def test_prometheus_accepts_the_metrics(self) -> None:
        eventually(lambda: "sleet_complete_latency_seconds_count" in self.ask("GET /metrics", Authorization="")[1])
        subprocess.run(["promtool", "check", "metrics"], input=self.ask("GET /metrics")[1], text=True, check=True)


unittest.main()
