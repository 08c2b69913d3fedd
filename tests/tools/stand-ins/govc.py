#!/usr/bin/env -S python -S
"""Stands in for a current govc, which cannot be built here, and for failures at chosen moments.

It keeps what it is told in vcenter.json, and reaches no server.
"""
import json
import os
import re
import sys

if sys.argv[1] == "version":
    sys.exit()
SWITCHES = {"-s", "-on", "-on=false", "-thick", "-eager"}
state = {"changes": 0, "containers": [], "vms": {}}
if os.path.exists("vcenter.json"):
    state = json.load(open("vcenter.json"))
server = os.environ["GOVC_URL"]
assert os.environ["GOVC_PASSWORD"] == server, "the login of another vCenter"

command, *words = sys.argv[1:]
flags, names = {}, []
while words:
    word = words.pop(0)
    if word.startswith("-"):
        flags.setdefault(word, []).append(word in SWITCHES or words.pop(0))
    else:
        names.append(word)


def literal(pattern: str) -> str:
    """What a path that govc looks up would match, provided that is one thing."""
    assert not re.search(r"[*?\[]", re.sub(r"\\.", "", pattern)), f"a glob: {pattern}"
    return re.sub(r"\\(.)", r"\1", pattern)


def existing(pattern: str) -> str:
    path = literal(pattern)
    assert path.endswith(("/vm", "/Resources")) or [server, path] in state["containers"], path
    return path


def flag(name: str) -> str:
    return flags[name][0]


def machine(pattern: str) -> dict:
    folder, name = literal(pattern).rsplit("/", 1)
    assert (state["vms"][name]["server"], state["vms"][name]["folder"]) == (server, folder)
    return state["vms"][name]


def save() -> None:
    json.dump(state, open("vcenter.json", "w"))


if command == "find":
    parent, name = existing(names[0]), literal(flag("-name"))
    vm = state["vms"].get(name)
    is_vm = vm and (vm["on"] or "-runtime.powerState" not in flags)
    if is_vm or [server, f"{parent}/{name}"] in state["containers"]:
        print(f"{names[0]}/{name}")
    sys.exit()
if command == "object.collect":
    print(machine(names[0])["size"][1])
    sys.exit()
if command == "device.ls":
    vm = machine(flag("-vm"))
    print("disk-1000-0  VirtualDisk\n" * (1 + len(vm["disks"])) + "ethernet-0  VirtualVmxnet3\n" * len(vm["networks"]))
    sys.exit()

state["changes"] += 1
if state["changes"] == int(os.environ["FAIL_AT"]):
    save()
    sys.exit("injected failure")

if command in ("folder.create", "pool.create"):
    parent, name = names[0].rsplit("/", 1)
    container = [server, f"{existing(parent)}/{name}"]
    assert container not in state["containers"], "it exists"
    state["containers"].append(container)
elif command == "vm.clone":
    assert names[0] not in state["vms"] and "-on=false" in flags
    state["vms"][names[0]] = {
        "server": server, "folder": existing(flag("-folder")), "pool": existing(flag("-pool")),
        "datastore": literal(flag("-ds")), "template": literal(flag("-vm")), "networks": [literal(flag("-net"))],
        "size": [2, 1, 4096, 16], "disks": [], "tags": [], "settings": {}, "on": False,
    }
elif command == "vm.disk.change":
    machine(flag("-vm"))["size"][3] = int(flag("-size").removesuffix("G"))
elif command == "vm.disk.create":
    mode = "Thin" if "-thick" not in flags else "EagerlyZeroed" if "-eager" in flags else "Thick"
    machine(flag("-vm"))["disks"].append([int(flag("-size").removesuffix("G")), mode])
elif command == "vm.network.add":
    machine(flag("-vm"))["networks"].append(literal(flag("-net")))
elif command == "tags.attach":
    machine(names[1])["tags"] = sorted({names[0], *machine(names[1])["tags"]})
elif command == "vm.change":
    vm = machine(flag("-vm"))
    vm["settings"].update(pair.split("=", 1) for pair in flags["-e"])
    key, file = flag("-f").split("=", 1)
    vm["settings"][key] = open(file).read()
    vm["size"][:3] = [int(flag("-c")), int(vm["settings"].pop("cpuid.coresPerSocket")), int(flag("-m"))]
elif command == "vm.power":
    machine(names[0])["on"] = "-on" in flags
else:
    sys.exit(f"unknown command {command}")
save()
