# `capvgen export terraform` gives all but the last three.

variable "module_version" {
  description = "The version of this module that the variables are for."
  type        = number
  default     = 1

  validation {
    condition     = var.module_version <= 3
    error_message = "These variables need a newer module. Get it with `capvgen scaffold terraform`."
  }
}

variable "vcenters" {
  description = "The vCenters, in the order of the install-config."
  type        = list(string)

  validation {
    condition     = length(var.vcenters) >= 1 && length(var.vcenters) <= 3
    error_message = "The module takes one, two or three vCenters."
  }
}

variable "ports" {
  description = "The port of each vCenter that does not listen on 443."
  type        = map(number)
  default     = {}
}

variable "folders" {
  description = "VM folders to create. The parent of each must exist."
  type        = list(object({ server = string, datacenter = string, path = string }))
}

variable "resource_pools" {
  description = "Resource pools to create. The parent of each must exist."
  type        = list(object({ server = string, datacenter = string, path = string }))
}

variable "machines" {
  description = "The machines, by name. Places in vCenter are inventory paths."
  type = map(object({
    role               = string
    pool               = string
    failure_domain     = string
    server             = string
    datacenter         = string
    cluster            = string
    resource_pool      = string
    datastore          = string
    folder             = string
    template           = optional(string) # Either this and `ignition_file`, or `iso`.
    iso                = optional(object({ datastore = string, path = string, guest_id = string }))
    cpus               = number
    cores_per_socket   = number
    memory_mib         = number
    disk_gib           = number
    disk_provisioning  = string # null: as the template
    data_disks         = list(object({ name = string, size_gib = number, provisioning = string }))
    networks           = list(string)
    mac_addresses      = optional(list(string), [])
    anti_affinity_rule = optional(string)
    tag_ids            = list(string)
    host_group         = optional(object({ name = string, vm_group = string }))
    addresses          = list(string)
    kargs              = string # null: DHCP
    vmx                = map(string)
    ignition_file      = optional(string)
  }))

  validation {
    condition     = contains(values(var.machines)[*].role, "control-plane")
    error_message = "The machines lack the control plane. Export them again, with every pool."
  }
}

variable "bootstrap_complete" {
  description = "Set this to remove the bootstrap machine, and keep it set."
  type        = bool
  default     = false
}

variable "existing_paths" {
  description = "Those of the folders and resource pools that exist already, and are left alone."
  type        = set(string)
  default     = []
}

variable "logins" {
  description = "Logins by vCenter, from TF_VAR_logins. Any other uses VSPHERE_USER and VSPHERE_PASSWORD."
  type        = map(object({ user = string, password = string }))
  default     = {}
  sensitive   = true
}
