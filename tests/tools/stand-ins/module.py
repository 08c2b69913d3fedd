#!/usr/bin/python
# WANT_JSON
"""Stands in for a VMware module of Ansible, and keeps what it is told in $STATE. It reaches no server."""
import json
import os
import sys

NAME = "@NAME@"
MODES = {"thin": "Thin", "thick": "Thick", "eagerzeroedthick": "EagerlyZeroed"}
args = json.load(open(sys.argv[1]))
state = {"folders": [], "pools": [], "vms": {}}
if os.path.exists(os.environ["STATE"]):
    state = json.load(open(os.environ["STATE"]))
assert args["password"] == args["hostname"], "the login of another vCenter"
vm = state["vms"].get(args.get("name"))
result = {}

if NAME == os.environ["FAIL_IN"]:
    result = {"failed": True, "msg": "injected failure"}
elif NAME == "folder":
    state["folders"].append(args["absolute_path"])
elif NAME == "vmware_resource_pool_info":
    result = {"resource_pool_info": state["pools"]}
elif NAME == "vmware_resource_pool":
    assert ("cluster" in args) != ("parent_resource_pool" in args)
    owners = {pool["name"]: pool["owner"] for pool in state["pools"]}
    state["pools"].append({"name": args["resource_pool"], "owner": args.get("cluster") or owners[args["parent_resource_pool"]]})
elif NAME == "vmware_guest_info" and vm:
    result = {"instance": {"hw_power_status": "poweredOn" if vm["on"] else "poweredOff"}}
elif NAME == "vmware_guest_info":
    result = {"failed": True, "msg": "Unable to gather information for non-existing VM"}
elif NAME == "vmware_guest_network":
    index = int(args["label"].split()[-1]) - 1
    vm["networks"][index : index + 1] = [args["network_name"]]
elif "template" in args:
    assert args["folder"] in state["folders"]
    assert args["resource_pool"] in ["Resources"] + [pool["name"] for pool in state["pools"]]
    size = [int(args["hardware"][key]) for key in ("num_cpus", "num_cpu_cores_per_socket", "memory_mb")]
    state["vms"][args["name"]] = {
        "server": args["hostname"], "folder": args["folder"], "pool": args["resource_pool"],
        "datastore": args["datastore"], "template": args["template"], "size": size + [args["disk"][0]["size_gb"]],
        "disks": [[disk["size_gb"], MODES[disk["type"]]] for disk in args["disk"][1:]], "networks": [], "on": False,
    }
elif "advanced_settings" in args:
    vm["settings"] = {pair["key"]: pair["value"] for pair in args["advanced_settings"]}
else:
    vm["on"] = args["state"] == "poweredon"

json.dump(state, open(os.environ["STATE"], "w"))
print(json.dumps(result))
