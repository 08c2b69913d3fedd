# Clones the machines of `capvgen export terraform`. It has not been run against a real vCenter.
# Its arguments are checked against the schema of provider 2.16.1. To trust vCenter's CA on Linux, set
# SSL_CERT_FILE.
#
# The state holds each Ignition file, and bootstrap's has the vCenter password in it.

terraform {
  required_version = ">= 1.3"

  required_providers {
    vsphere = {
      source  = "vmware/vsphere"
      version = "~> 2.13"
    }
  }
}

provider "vsphere" {
  alias          = "vcenter_0"
  vsphere_server = local.slots[0].server
  user           = try(var.logins[local.slots[0].server].user, null)
  password       = try(var.logins[local.slots[0].server].password, null)
}

module "vcenter_0" {
  source    = "./vcenter"
  providers = { vsphere = vsphere.vcenter_0 }
  plan      = local.slots[0]
}

provider "vsphere" {
  alias          = "vcenter_1"
  vsphere_server = local.slots[1].server
  user           = try(var.logins[local.slots[1].server].user, null)
  password       = try(var.logins[local.slots[1].server].password, null)
}

module "vcenter_1" {
  source    = "./vcenter"
  providers = { vsphere = vsphere.vcenter_1 }
  plan      = local.slots[1]
}

provider "vsphere" {
  alias          = "vcenter_2"
  vsphere_server = local.slots[2].server
  user           = try(var.logins[local.slots[2].server].user, null)
  password       = try(var.logins[local.slots[2].server].password, null)
}

module "vcenter_2" {
  source    = "./vcenter"
  providers = { vsphere = vsphere.vcenter_2 }
  plan      = local.slots[2]
}
