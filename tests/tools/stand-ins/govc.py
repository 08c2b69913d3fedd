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
SWITCHES = {"-s", "-on", "-on=false", "-thick", "-eager", "-enable", "-mandatory", "-vm-host", "--"}
state = {"changes": 0, "containers": [], "vms": {}, "groups": [], "rules": {}}
if os.path.exists("vcenter.json"):
    state = json.load(open("vcenter.json"))
server, _, port = os.environ["GOVC_URL"].partition(":")
assert os.environ["GOVC_PASSWORD"] == server, "the login of another vCenter"

command, *words = sys.argv[1:]
SWITCHES |= {"cluster.group.create": {"-vm"}, "vm.info": {"-e"}}.get(command, set())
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
    if name in state["vms"] or [server, f"{parent}/{name}"] in state["containers"]:
        print(f"{names[0]}/{name}")
    sys.exit()
if command == "object.collect" and "-type" in flags:
    print("\n".join(state["vms"]))
    sys.exit()
if command == "object.collect":
    vm = machine(names[0])
    power = "poweredOn" if vm["on"] else "poweredOff"
    print({"runtime.powerState": power, "config.hardware.numCoresPerSocket": vm["size"][1]}[names[1]])
    sys.exit()
if command == "events":
    print("powered on" if machine(names[0])["ran"] else "")
    sys.exit()
if command == "vm.info":
    print("\n".join(machine(names[0])["settings"]))
    sys.exit()
if command == "cluster.group.ls" and "-name" in flags:
    print("\n".join(name for name, vm in state["vms"].items() if vm.get("group") == flag("-name")))
    sys.exit()
if command == "cluster.group.ls":
    print("\n".join([open("host-group").read(), *state["groups"]]))
    sys.exit()
if command == "cluster.rule.ls":
    print("\n".join(state["rules"]))
    sys.exit()
if command == "device.ls":
    vm = machine(flag("-vm"))
    adapters = "".join(f"ethernet-{index}  VirtualVmxnet3\n" for index in range(len(vm["networks"])))
    print("disk-1000-0  VirtualDisk\n" * (1 + len(vm["disks"])) + adapters)
    print("pvscsi-1000  ParaVirtualSCSIController")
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
        "ran": False, "port": int(port or 443),
    }
elif command == "vm.disk.change":
    machine(flag("-vm"))["size"][3] = int(flag("-size").removesuffix("G"))
elif command == "vm.disk.create":
    mode = "Thin" if "-thick" not in flags else "EagerlyZeroed" if "-eager" in flags else "Thick"
    machine(flag("-vm"))["disks"].append([int(flag("-size").removesuffix("G")), mode])
elif command == "vm.network.add":
    machine(flag("-vm"))["networks"].append(literal(flag("-net")))
elif command == "vm.network.change":
    adapter = int(names[0].removeprefix("ethernet-"))
    machine(flag("-vm"))["networks"][adapter] = literal(flag("-net"))
elif command == "tags.attach":
    machine(names[1])["tags"] = sorted({names[0], *machine(names[1])["tags"]})
elif command == "vm.change" and "-name" in flags:
    assert flag("-name") not in state["vms"]
    state["vms"][flag("-name")] = machine(flag("-vm"))
    del state["vms"][literal(flag("-vm")).rsplit("/", 1)[1]]
elif command == "vm.change":
    vm = machine(flag("-vm"))
    vm["settings"].update(pair.split("=", 1) for pair in flags["-e"])
    key, file = flag("-f").split("=", 1)
    vm["settings"][key] = open(file).read()
    vm["size"][:3] = [int(flag("-c")), int(vm["settings"].pop("cpuid.coresPerSocket")), int(flag("-m"))]
elif command == "vm.power":
    machine(names[0]).update(on="-on" in flags, ran=True)
elif command in ("cluster.group.create", "cluster.group.change"):
    assert (flag("-name") in state["groups"]) == command.endswith("change")
    state["groups"] = sorted({flag("-name"), *state["groups"]})
    for vm in state["vms"].values():
        if vm.get("group") == flag("-name"):
            del vm["group"]
    for name in names:
        assert state["vms"][name]["pool"].startswith(literal(flag("-cluster")) + "/")
        state["vms"][name]["group"] = flag("-name")
elif command == "cluster.rule.create":
    assert flag("-name") not in state["rules"] and {"-enable", "-mandatory", "-vm-host"} <= set(flags)
    state["rules"][flag("-vm-group")] = flag("-host-affine-group")
else:
    sys.exit(f"unknown command {command}")
save()
