variable "plan" {
  description = "One vCenter's share of the machines, folders and resource pools."
  type        = any
}

locals {
  machines      = [for name, machine in var.plan.machines : merge(machine, { name = name })]
  control_plane = { for name, machine in var.plan.machines : name => machine if machine.role == "control-plane" }

  datacenters = toset([
    for object in concat(local.machines, values(var.plan.folders), values(var.plan.resource_pools)) : object.datacenter
  ])

  # What to look up: each path, with the datacenters that ask for it.
  datastores   = { for machine in local.machines : machine.datastore => machine.datacenter... }
  networks     = merge([for machine in local.machines : { for network in machine.networks : network => machine.datacenter... }]...)
  pool_parents = { for path in keys(var.plan.resource_pools) : path => replace(path, "/\\/[^\\/]*$/", "") }
  existing_pools = merge(
    {
      for machine in local.machines : machine.resource_pool => machine.datacenter...
      if !contains(keys(var.plan.resource_pools), machine.resource_pool)
    },
    { for path, pool in var.plan.resource_pools : local.pool_parents[path] => pool.datacenter... },
  )

  # A bare name means another template in each datacenter.
  templates = {
    for machine in local.machines : "${machine.datacenter} ${machine.template}" => machine...
    if machine.template != null
  }
  iso_datastores = {
    for machine in local.machines : "${machine.datacenter} ${machine.iso.datastore}" => machine...
    if machine.iso != null
  }

  # The machines of each anti-affinity rule, which belongs to one compute cluster.
  anti_affinity_rules = {
    for machine in local.machines : "${machine.cluster} ${machine.anti_affinity_rule}" => machine...
    if machine.anti_affinity_rule != null
  }

  # The machines of each VM group, which belongs to one compute cluster.
  vm_groups = {
    for machine in local.machines : "${machine.cluster} ${machine.host_group.vm_group}" => machine...
    if machine.host_group != null
  }

  # The provider reads each part of a path that it looks up as a glob.
  glob   = "/([*?\\[\\]\\\\])/"
  escape = "\\$1"
}
