terraform {
  required_providers {
    vsphere = {
      source = "vmware/vsphere"
    }
  }
}

data "vsphere_datacenter" "this" {
  for_each = local.datacenters
  name     = replace(each.key, local.glob, local.escape)
}

data "vsphere_datastore" "this" {
  for_each      = local.datastores
  name          = replace(each.key, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0]].id
}

data "vsphere_network" "this" {
  for_each      = local.networks
  name          = replace(each.key, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0]].id
}

data "vsphere_resource_pool" "existing" {
  for_each      = local.existing_pools
  name          = replace(each.key, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0]].id
}

data "vsphere_virtual_machine" "template" {
  for_each      = local.templates
  name          = replace(each.value[0].template, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0].datacenter].id
}

data "vsphere_datastore" "iso" {
  for_each      = local.iso_datastores
  name          = replace(each.value[0].iso.datastore, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0].datacenter].id
}

resource "vsphere_folder" "this" { # To let it go, `state rm` this address. It stays in vCenter.
  for_each      = var.plan.folders
  path          = trimprefix(each.key, "${each.value.datacenter}/vm/")
  type          = "vm"
  datacenter_id = data.vsphere_datacenter.this[each.value.datacenter].id

  lifecycle {
    prevent_destroy = true
    ignore_changes  = [tags, custom_attributes]
  }
}

resource "vsphere_resource_pool" "this" { # To let it go, `state rm` this address. It stays in vCenter.
  for_each                = var.plan.resource_pools
  name                    = trimprefix(each.key, "${local.pool_parents[each.key]}/")
  parent_resource_pool_id = data.vsphere_resource_pool.existing[local.pool_parents[each.key]].id

  lifecycle {
    prevent_destroy = true

    # Its shares, reservations and limits are the administrator's to set.
    ignore_changes = [
      cpu_share_level, cpu_shares, cpu_reservation, cpu_expandable, cpu_limit,
      memory_share_level, memory_shares, memory_reservation, memory_expandable, memory_limit,
      scale_descendants_shares, tags, custom_attributes,
    ]
  }
}

locals {
  template_of = {
    for name, machine in var.plan.machines :
    name => data.vsphere_virtual_machine.template["${machine.datacenter} ${machine.template}"]
    if machine.template != null
  }
  pool_ids = merge(
    { for path, pool in data.vsphere_resource_pool.existing : path => pool.id },
    { for path, pool in vsphere_resource_pool.this : path => pool.id },
  )
  vm_ids = { for name, vm in vsphere_virtual_machine.this : name => vm.id }
}

resource "vsphere_virtual_machine" "this" {
  for_each   = var.plan.machines
  depends_on = [vsphere_folder.this, terraform_data.control_plane]

  name             = each.key
  folder           = trimprefix(trimprefix(each.value.folder, "${each.value.datacenter}/vm"), "/")
  resource_pool_id = local.pool_ids[each.value.resource_pool]
  datastore_id     = data.vsphere_datastore.this[each.value.datastore].id
  tags             = each.value.tag_ids

  num_cpus             = each.value.cpus
  num_cores_per_socket = each.value.cores_per_socket
  memory               = each.value.memory_mib

  guest_id              = each.value.iso != null ? each.value.iso.guest_id : local.template_of[each.key].guest_id
  firmware              = each.value.iso != null ? "efi" : local.template_of[each.key].firmware
  scsi_type             = each.value.iso != null ? "pvscsi" : local.template_of[each.key].scsi_type
  scsi_controller_count = ceil((1 + length(each.value.data_disks)) / 15)
  enable_disk_uuid      = each.value.vmx["disk.enableUUID"] == "TRUE"

  # A machine reports no address until Ignition has run, which may wait for the others.
  wait_for_guest_net_timeout = 0

  dynamic "clone" {
    for_each = each.value.template[*]
    content {
      template_uuid = local.template_of[each.key].id
    }
  }

  # The provider sets no boot order. The firmware's own tries the disk first, so an empty one falls
  # through to the image.
  dynamic "cdrom" {
    for_each = each.value.iso[*]
    content {
      datastore_id = data.vsphere_datastore.iso["${each.value.datacenter} ${cdrom.value.datastore}"].id
      path         = cdrom.value.path
    }
  }

  disk {
    label            = "disk0"
    size             = each.value.disk_gib
    thin_provisioned = each.value.disk_provisioning == null ? local.template_of[each.key].disks[0].thin_provisioned : each.value.disk_provisioning == "Thin"
    eagerly_scrub    = each.value.disk_provisioning == null ? local.template_of[each.key].disks[0].eagerly_scrub : each.value.disk_provisioning == "EagerlyZeroed"

    # The provider converts a cloned disk to those settings only if the disk names its datastore.
    datastore_id = each.value.disk_provisioning == null ? null : data.vsphere_datastore.this[each.value.datastore].id
  }

  dynamic "disk" {
    for_each = each.value.data_disks
    content {
      label            = "data-${disk.value.name}"
      unit_number      = disk.key + 1
      size             = disk.value.size_gib
      thin_provisioned = disk.value.provisioning == "Thin"
      eagerly_scrub    = disk.value.provisioning == "EagerlyZeroed"
    }
  }

  dynamic "network_interface" {
    for_each = each.value.networks
    content {
      network_id     = data.vsphere_network.this[network_interface.value].id
      use_static_mac = length(each.value.mac_addresses) > 0 ? true : null
      mac_address    = length(each.value.mac_addresses) > 0 ? each.value.mac_addresses[network_interface.key] : null
    }
  }

  extra_config = merge(
    # The provider has an argument for that one.
    { for key, value in each.value.vmx : key => value if key != "disk.enableUUID" },
    { for file in each.value.ignition_file[*] : "guestinfo.ignition.config.data" => sensitive(filebase64(file)) },
  )

  lifecycle {
    ignore_changes = [
      # These count at first boot only. A new template or Ignition file is for new machines, and
      # must never replace or restart one that is running.
      clone, extra_config, guest_id, firmware, scsi_type,
      # A node's addresses are bound to its MAC addresses, so those too are for new VMs alone.
      network_interface[0].use_static_mac, network_interface[0].mac_address,
      network_interface[1].use_static_mac, network_interface[1].mac_address,
      network_interface[2].use_static_mac, network_interface[2].mac_address,
      network_interface[3].use_static_mac, network_interface[3].mac_address,
      network_interface[4].use_static_mac, network_interface[4].mac_address,
      network_interface[5].use_static_mac, network_interface[5].mac_address,
      network_interface[6].use_static_mac, network_interface[6].mac_address,
      network_interface[7].use_static_mac, network_interface[7].mac_address,
      network_interface[8].use_static_mac, network_interface[8].mac_address,
      network_interface[9].use_static_mac, network_interface[9].mac_address,
      # The cluster attaches its persistent volumes as disks, which Terraform would detach, or
      # move to another datastore with the VM.
      disk, datastore_id, datastore_cluster_id, scsi_controller_count, tags,
      # No variable sets the rest. The provider would undo what an administrator has set, and for
      # many of them restart the VM.
      alternate_guest_name, annotation, custom_attributes, storage_policy_id, vapp,
      boot_delay, boot_retry_delay, boot_retry_enabled, efi_secure_boot_enabled,
      cpu_hot_add_enabled, cpu_hot_remove_enabled, cpu_performance_counters_enabled,
      cpu_limit, cpu_reservation, cpu_share_count, cpu_share_level, num_cores_per_numa_node,
      memory_hot_add_enabled, memory_limit, memory_reservation, memory_reservation_locked_to_max,
      memory_share_count, memory_share_level, latency_sensitivity, swap_placement_policy,
      enable_disk_uuid, enable_logging, ept_rvi_mode, evc_mode, hardware_version, hv_mode,
      nested_hv_enabled, vbs_enabled, vvtd_enabled,
      ide_controller_count, nvme_controller_count, sata_controller_count, scsi_bus_sharing,
      cdrom, pci_device_id, video_card, vtpm,
      run_tools_scripts_after_power_on, run_tools_scripts_after_resume,
      run_tools_scripts_before_guest_reboot, run_tools_scripts_before_guest_shutdown,
      run_tools_scripts_before_guest_standby, tools_upgrade_policy,
      sync_time_with_host, sync_time_with_host_periodically,
    ]
  }
}

# Each control-plane VM as it is before the apply. Its ID comes through a local value, since a
# direct reference would put off the read until the VM has been changed.
data "vsphere_virtual_machine" "current" {
  for_each = local.control_plane
  uuid     = local.vm_ids[each.key]
}

data "vsphere_compute_cluster" "this" {
  for_each      = merge(local.vm_groups, local.anti_affinity_rules)
  name          = replace(each.value[0].cluster, local.glob, local.escape)
  datacenter_id = data.vsphere_datacenter.this[each.value[0].datacenter].id
}

resource "vsphere_compute_cluster_vm_group" "this" {
  for_each            = local.vm_groups
  name                = each.value[0].host_group.vm_group
  compute_cluster_id  = data.vsphere_compute_cluster.this[each.key].id
  virtual_machine_ids = [for machine in each.value : local.vm_ids[machine.name]]
}

# It is a "must run on" rule, as the installer's is.
resource "vsphere_compute_cluster_vm_host_rule" "this" {
  for_each                 = local.vm_groups
  name                     = each.value[0].host_group.vm_group
  compute_cluster_id       = data.vsphere_compute_cluster.this[each.key].id
  vm_group_name            = vsphere_compute_cluster_vm_group.this[each.key].name
  affinity_host_group_name = each.value[0].host_group.name
  mandatory                = true
}

resource "vsphere_compute_cluster_vm_anti_affinity_rule" "this" {
  for_each            = local.anti_affinity_rules
  name                = each.value[0].anti_affinity_rule
  compute_cluster_id  = data.vsphere_compute_cluster.this[each.key].id
  virtual_machine_ids = [for machine in each.value : local.vm_ids[machine.name]]
  enabled             = true
}
