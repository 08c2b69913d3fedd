locals {
  machines = {
    for name, machine in var.machines : name => machine
    if !(var.bootstrap_complete && machine.role == "bootstrap")
  }

  # Providers cannot be made in a loop, so there are always three. A spare one logs in to the
  # first vCenter, and is given nothing to do.
  slots = [for index in range(3) : {
    server         = try(var.vcenters[index], var.vcenters[0])
    machines       = { for name, it in local.machines : name => it if it.server == try(var.vcenters[index], "") }
    folders        = { for it in var.folders : it.path => it if it.server == try(var.vcenters[index], "") && !contains(var.existing_paths, it.path) }
    resource_pools = { for it in var.resource_pools : it.path => it if it.server == try(var.vcenters[index], "") && !contains(var.existing_paths, it.path) }
  }]
}
