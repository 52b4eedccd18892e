#!/usr/bin/env python3
"""Plays bots against the demo and its kit on SQLite, through reloads, and fails unless the server ends as it began.

Usage, on Linux: tests/soak.py BINARY [--minutes 20] [--bots 30]
"""

import argparse
import json
import os
import re
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
import time
import urllib.request
from pathlib import Path

ROUND_SECONDS = 60
RELOAD_SECONDS = 5
# Caches and the allocator's pools fill during these, so the start is measured after them.
WARM_UP_ROUNDS = 2
# Long enough for the dead to respawn.
SETTLE_SECONDS = 90
MEMORY_TOLERANCE = 1.15
MUST_END_AT_ZERO = ("players", "sockets", "copies", "faults_total")

SETTINGS = "linger_ms = 1000\n[limits]\nper_address = 0\n"


class Server:
    def __init__(self, binary, home):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            address = f"127.0.0.1:{probe.getsockname()[1]}"
        self.url, self.token, self.reloads = f"http://{address}", secrets.token_hex(16), 0
        self.world = shutil.copytree(Path(__file__).resolve().parent.parent / "config/world", home / "world")
        self.client = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        # Copies close soon, so that they open and close often, and none is open at rest.
        manifest = self.world / "world.toml"
        manifest.write_text(re.sub(r"(copies = \{) (idle_ms = \d+, )?", r"\1 idle_ms = 2000, ", manifest.read_text()))
        # In the world's own folder, their scripts are changed by each reload too.
        for module in ("mail", "market", "party", "plots"):
            subprocess.run([binary, "kit", "copy", module, self.world], check=True, stdout=subprocess.DEVNULL)
        (home / "dormouse.toml").write_text(SETTINGS)
        command = [binary, "serve", "world", "--config", "dormouse.toml", "--listen", address, "--database", "soak.db"]
        with open(home / "log", "w") as log:
            environment = os.environ | {"DORMOUSE_ADMIN_TOKEN": self.token}
            self.process = subprocess.Popen(command, cwd=home, env=environment, stdout=log, stderr=log)

    def call(self, method, path):
        headers = {"Authorization": f"Bearer {self.token}"}
        request = urllib.request.Request(self.url + path, headers=headers, method=method)
        with self.client.open(request, timeout=60) as answer:
            return answer.read().decode()

    def wait_until_healthy(self):
        for _ in range(300):
            try:
                return self.call("GET", "/healthz")
            except OSError:
                time.sleep(0.2)
        sys.exit("The server did not start.")

    def reload(self):
        """Changes every script and a template, so that each reload has work to do."""
        self.reloads += 1
        for script in self.world.glob("**/scripts/*.py"):
            script.write_text(f"{script.read_text().split('# edition')[0]}# edition {self.reloads}\n")
        marker = f'[marker]\nproperties.edition = {{ type = "int", default = {self.reloads}, save = true }}\n'
        (self.world / "templates/marker.toml").write_text(marker)
        self.call("POST", "/admin/reload")

    def figures(self):
        proc = Path(f"/proc/{self.process.pid}")
        status = dict(line.split(":", 1) for line in (proc / "status").read_text().splitlines())
        figures = {
            "memory_kb": int(status["RssAnon"].split()[0]),
            "descriptors": len(os.listdir(proc / "fd")),
            "copies": sum(":" in zone["name"] for zone in json.loads(self.call("GET", "/admin/zones"))["zones"]),
        }
        samples = [line.split() for line in self.call("GET", "/metrics").splitlines() if not line.startswith("#")]
        for name in ("subscriptions", "players", "sockets", "entities", "faults_total"):
            figures[name] = sum(int(value) for key, value in samples if key.split("{")[0] == f"dormouse_{name}")
        return figures

    def at_rest(self, good):
        """The first figures that are good, or the last ones."""
        for _ in range(SETTLE_SECONDS):
            time.sleep(1)
            figures = self.figures()
            if figures["players"] == figures["sockets"] == figures["copies"] == 0 and good(figures):
                break
        return figures


def play(server, binary, bots, number):
    command = [binary, "bots", server.url, "--count", str(bots), "--seconds", str(ROUND_SECONDS), "--rate", "2"]
    command += ["--play", "walk,chop,chat,fight,trade,kit,rejoin", "--json", *["--binary"] * (number % 2)]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as swarm:
        while swarm.poll() is None:
            try:
                swarm.wait(RELOAD_SECONDS)
            except subprocess.TimeoutExpired:
                server.reload()
        if swarm.returncode:
            sys.exit("The bots failed.")
        return json.load(swarm.stdout)


def leaks(start, end):
    allowed = {name: start[name] for name in ("descriptors", "subscriptions")}
    allowed |= {"memory_kb": start["memory_kb"] * MEMORY_TOLERANCE, **dict.fromkeys(MUST_END_AT_ZERO, 0)}
    return [f"{name} is {end[name]}, over {most:.0f}" for name, most in allowed.items() if end[name] > most]


def soak(server, binary, rounds, bots):
    server.wait_until_healthy()
    print("cold", server.figures(), flush=True)
    failures, rests = [], []
    for number in range(1, rounds + 1):
        report = play(server, binary, bots, number)
        if report["failed_joins"] or report["dropped"] or not (report["accepted"] and report["rejoins"]):
            failures.append(f"round {number} went badly: {report}")
        rests.append(server.at_rest(lambda _: True))
        played = {name: report[name] for name in ("requests", "accepted", "messages", "rejoins")}
        print(f"round {number}", played, f"{server.reloads} reloads", rests[-1], flush=True)
    start = {name: max(rest[name] for rest in rests[:WARM_UP_ROUNDS]) for name in rests[0]}
    end = server.at_rest(lambda figures: not leaks(start, figures))
    print("start", start, "\nend", end)
    return failures + leaks(start, end)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("binary", type=os.path.abspath)
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--bots", type=int, default=30)
    args = parser.parse_args()
    if args.minutes <= WARM_UP_ROUNDS:
        parser.error(f"--minutes must be over {WARM_UP_ROUNDS}")
    with tempfile.TemporaryDirectory() as home:
        server = Server(args.binary, Path(home))
        try:
            failures = soak(server, args.binary, args.minutes, args.bots)
        finally:
            server.process.terminate()
            status = server.process.wait()
            print("The end of the server's log:", Path(home, "log").read_text()[-2000:], sep="\n")
    if status:
        failures.append(f"the server exited with {status}")
    sys.exit("\n".join(failures) or 0)


if __name__ == "__main__":
    main()
