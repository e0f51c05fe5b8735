"""Hosts on one machine. Each has its own network, name, processes and disk, and is plugged into one switch.

The switch is this process's network namespace, which must be a new one: nothing in it leads out.
"""

import ipaddress
import json
import os
import re
import socketserver
import subprocess
import sys
import threading
from pathlib import Path

import psutil

from support import wait_until

SUBNET = ipaddress.ip_network("10.77.0.0/24")
SWITCH = str(SUBNET[254])
ROUTE_QUESTION = "8.8.8.8"
"""Ray learns a node's address by asking the kernel for the route to this one, and sends nothing. Here it is the
switch's own."""
BOOT = """
set -e
hostname "$1"
mount --bind "$3/names" /etc/hosts
mount --bind "$3/resolver" /etc/resolv.conf
mount -t tmpfs shm /dev/shm
mount --bind "$2" "$3"
echo up
exec sleep 1800
"""
WATCH = ["strace", "--daemonize", "-f", "-qq", "--seccomp-bpf", "-e", "trace=connect", "-e", "signal=none", "-A", "-o"]


def ip(*words):
    return subprocess.check_output(["ip", *map(str, words)], text=True)


class NameServer(socketserver.BaseRequestHandler):
    """Notes the name in each question, and knows no address for it. gRPC asks about names that /etc/hosts has, too."""

    def handle(self):
        question, connection = self.request
        labels, at = [], 12
        while length := question[at]:
            labels.append(question[at + 1 : at + 1 + length].decode())
            at += 1 + length
        self.server.asked.add(".".join(labels))
        connection.sendto(
            question[:2] + bytes.fromhex("8180 0001 0000 0000 0000") + question[12 : at + 5], self.client_address
        )


class Network:
    def __init__(self, folder, names, environment):
        links = [link["ifname"] for link in json.loads(ip("-json", "link", "show", "up")) if link]
        assert not links, "this needs a network namespace of its own, which `make test-hosts` gives it"
        ip("link", "set", "lo", "up")
        ip("link", "add", "switch", "up", "type", "bridge")
        ip("address", "add", f"{SWITCH}/{SUBNET.prefixlen}", "dev", "switch")
        ip("address", "add", ROUTE_QUESTION, "dev", "switch")
        self.folder, self.environment, self.hosts = folder, environment, []
        self.addresses = {name: str(SUBNET[number]) for number, name in enumerate(names, 1)}
        lines = [f"{address} {name}\n" for name, address in ({"localhost": "127.0.0.1"} | self.addresses).items()]
        (folder / "names").write_text("".join(lines))
        (folder / "resolver").write_text(f"nameserver {SWITCH}\n")
        self.name_server = socketserver.UDPServer((SWITCH, 53), NameServer)
        self.name_server.asked = set()
        threading.Thread(target=self.name_server.serve_forever, daemon=True).start()

    def boot(self, name):
        self.hosts.append(Host(self, name))
        return self.hosts[-1]

    def close(self):
        for host in self.hosts:
            host.power_off()
        self.name_server.shutdown()

    def strangers(self):
        """What any process of any host tried to connect to or to look up, other than these hosts."""
        traces = "".join(trace.read_text() for host in self.hosts for trace in host.disk.glob("*.trace"))
        tried = re.findall(r'sin6?_port=htons\((\d+)\).*?"([^"]+)"', traces)
        assert tried
        addresses = {(ipaddress.ip_address(address.removeprefix("::ffff:")), port) for port, address in tried}
        ours = {(address, port) for address, port in addresses if address in SUBNET or address.is_loopback}
        others = {f"{address}:{port}" for address, port in addresses - ours} - {f"{ROUTE_QUESTION}:53"}
        return others | (self.name_server.asked - {"localhost", *self.addresses})


class Host:
    def __init__(self, network, name):
        self.name, self.address, self.processes = name, network.addresses[name], []
        self.disk, self.home = network.folder / name, network.folder
        """The same folder from outside and from inside, where it hides the other hosts' disks."""
        self.disk.mkdir()
        apart = ["unshare", "--net", "--uts", "--ipc", "--mount", "--pid", "--mount-proc", "--kill-child"]
        boot = [*apart, "sh", "-c", BOOT, "sh", name, self.disk, self.home]
        self._power = subprocess.Popen(boot, stdout=subprocess.PIPE)
        assert self._power.stdout.readline() == b"up\n"
        [self._first] = psutil.Process(self._power.pid).children()
        inherited = {key: os.environ[key] for key in ("PYTHONPATH", "OMP_WAIT_POLICY") if key in os.environ}
        path = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        own = dict.fromkeys(("HOME", "TMPDIR", "RAY_TMPDIR"), str(self.home))
        self.environment = inherited | {"PATH": path, "LANG": "C.UTF-8"} | own | network.environment
        ip("link", "add", name, "up", "type", "veth", "peer", "eth0", "netns", self._first.pid)
        self.plug_in()
        self.run("ip", "link", "set", "lo", "up")
        self.run("ip", "link", "set", "eth0", "up")
        self.run("ip", "address", "add", f"{self.address}/{SUBNET.prefixlen}", "dev", "eth0")
        self.run("ip", "route", "add", ROUTE_QUESTION, "dev", "eth0")

    def start(self, log, *words, **environment):
        """Its output goes to LOG.log on the host's disk."""
        inside = ["nsenter", "--target", self._first.pid, "--net", "--uts", "--ipc", "--mount", "--pid"]
        command = [*inside, "env", "--chdir", self.home, *WATCH, f"{log}.trace", *words]
        with (self.disk / f"{log}.log").open("wb") as output:
            pipes = {"stdin": subprocess.DEVNULL, "stdout": output, "stderr": output}
            self.processes.append(
                subprocess.Popen(list(map(str, command)), env=self.environment | environment, **pipes)
            )
        return self.processes[-1]

    def run(self, *words, **environment):
        assert self.start("last", *words, **environment).wait(300) == 0, self.log("last")
        return self.log("last")

    def log(self, name):
        return (self.disk / f"{name}.log").read_text()

    def wait_for(self, log, process, text):
        wait_until(lambda: text in self.log(log) or process.poll() is not None, f"{log} on {self.name}", 180)
        assert text in self.log(log), self.log(log)

    def plug_in(self):
        ip("link", "set", self.name, "master", "switch")

    def unplug(self):
        """Packets vanish, and neither end is told."""
        ip("link", "set", self.name, "nomaster")

    def power_off(self):
        """The kernel ends every process of a namespace with its first."""
        if self._power.poll() is None:
            self._first.kill()
        for process in [*self.processes, self._power]:
            process.wait()
