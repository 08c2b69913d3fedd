package main

# No production master has less than 32 GiB.
deny contains finding(machine.sources, "memoryMiB", message) if {
	contains(input.cluster, "-prod.")
	some machine in input.machines
	machine.pool == "master"
	machine.memoryMiB < 32768
	message := sprintf("a master has %d MiB, and production needs 32768", [machine.memoryMiB])
}
