# Creates the machines of `capvgen export ansible`. It has not been run against a real vCenter.
#
#   ansible-playbook -i inventory.yaml create-machines.yaml
#
# It stops at the first error and can be run again. Each VM has a working name until it has started,
# and only such a VM is ever changed. One that has a machine's own name is left alone, on or off.
#
# The login comes from VMWARE_USER and VMWARE_PASSWORD. For one vCenter alone, add its name, as in
# VMWARE_PASSWORD_VCENTER_B_EXAMPLE_COM. To trust vCenter's CA, set SSL_CERT_FILE.
# It needs community.vmware 5.10 and vmware.vmware 2.4, or later.
- name: Create the machines of an OpenShift cluster
  hosts: all
  connection: local
  gather_facts: false
  any_errors_fatal: true
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    # A relative path starts where the command is run, as it does for the other exports.
    ignition_path: "{{ [lookup('env', 'PWD'), vm_ignition_file] | path_join }}"
    ignition:
      # The `file` lookup would expand a `$NAME` in the path.
      guestinfo.ignition.config.data: "{{ lookup('pipe', 'base64 < ' ~ ignition_path | quote).split() | join }}"
    login: &login
      hostname: "{{ vm_server }}"
      port: "{{ vm_port | default(lookup('env', 'VMWARE_PORT') or 443) }}"
      username: "{{ lookup('env', 'VMWARE_USER_' ~ vm_vcenter_suffix) or lookup('env', 'VMWARE_USER') }}"
      password: "{{ lookup('env', 'VMWARE_PASSWORD_' ~ vm_vcenter_suffix) or lookup('env', 'VMWARE_PASSWORD') }}"
  module_defaults:
    group/community.vmware.vmware: *login
    group/vmware.vmware.vmware: *login
  tasks:
    - name: Read the Ignition file, before anything is created
      ansible.builtin.assert:
        that: ignition['guestinfo.ignition.config.data'] | length > 0
        quiet: true
      when: vm_iso is undefined

    # A task that returns a VM's facts has `no_log`, since those hold its Ignition file.
    - name: Create the machines
      block:
        - name: Look for the machine
          community.vmware.vmware_guest_info:
            datacenter: "{{ vm_datacenter }}"
            folder: "{{ vm_folder }}"
            name: "{{ inventory_hostname }}"
          register: existing
          failed_when: existing is failed and 'non-existing' not in existing.msg
          no_log: true

        - name: Look for a VM that an earlier run left unfinished
          community.vmware.vmware_guest_info: &unfinished_vm
            datacenter: "{{ vm_datacenter }}"
            folder: "{{ vm_folder }}"
            name: "{{ vm_working_name }}"
          register: unfinished
          when: existing.instance is undefined
          failed_when: unfinished is failed and 'non-existing' not in unfinished.msg
          no_log: true

        # The module takes a VM from any folder whose path has the given one in it. A run may
        # have been cut short between starting a VM and renaming it; it then has a log, and a clone
        # has Ignition.
        - name: Tell what is there
          vars:
            control_plane: "{{ groups.control_plane | default([]) }}"
          ansible.builtin.set_fact:
            found: >-
              {%- if existing.instance is defined -%}
                {%- if existing.instance.hw_folder != vm_folder
                    or not existing.instance.advanced_settings | select('match', 'guestinfo.ignition.config.data') | list
                    and (existing.instance.hw_eth0.macaddress | default('none') | lower) not in vm_mac_addresses | default([]) -%} foreign
                {%- elif existing.instance.hw_power_status == 'poweredOn' -%} running
                {%- else -%} stopped
                {%- endif -%}
              {%- elif unfinished.instance is undefined and vm_role == 'bootstrap'
                  and control_plane | map('extract', hostvars) | selectattr('existing.instance', 'defined') | list | length * 2
                  > control_plane | length -%} deleted
              {%- elif unfinished.instance is undefined -%} nothing
              {%- elif unfinished.instance.hw_power_status == 'poweredOn' -%} started
              {%- elif unfinished.instance.hw_power_status != 'poweredOff'
                  or (vm_iso is defined or 'guestinfo.ignition.config.data' in unfinished.instance.advanced_settings)
                  and unfinished.instance.hw_files | select('search', '[.]log$') | list -%} stopped
              {%- else -%} unfinished
              {%- endif -%}

        - name: Name each VM that was stopped
          ansible.builtin.debug:
            msg: >-
              {{ inventory_hostname ~ ' exists and is not running' if existing.instance is defined
                 else vm_working_name ~ ' has run and was stopped' }}, and is left alone
          when: found == 'stopped'

        # Bootstrap is made with the control plane, so it was deleted on purpose.
        - name: Name a bootstrap machine that is gone
          ansible.builtin.debug:
            msg: "{{ inventory_hostname }} is not made again, since the control plane exists; to make it, export its pool alone"
          when: found == 'deleted'

        - name: Create the folder
          vmware.vmware.folder:
            absolute_path: "{{ vm_folder }}"
          when: found == 'nothing'
          throttle: 1

        - name: Create the resource pools
          when: found == 'nothing' and vm_resource_pools | length > 0
          vars:
            pools_of_the_cluster: "{{ pools.resource_pool_info | selectattr('owner', 'eq', vm_cluster) | map(attribute='name') | list }}"
          block:
            - name: Look for resource pools
              community.vmware.vmware_resource_pool_info:
              register: pools

            # The module finds a parent by its name alone, in any cluster.
            - name: Check that no missing pool would get the wrong parent
              ansible.builtin.assert:
                that: >-
                  pools.resource_pool_info | selectattr('name', 'eq', ansible_loop.previtem) | list | length
                  == (1 if ansible_loop.previtem in pools_of_the_cluster else 0)
                fail_msg: Another resource pool has the name of this one's parent. Create this one yourself, and run this again.
                quiet: true
              loop: "{{ vm_resource_pools }}"
              loop_control:
                extended: true
              when: not ansible_loop.first and item not in pools_of_the_cluster

            # The module resets the shares and limits of a pool that exists, so it gets only missing ones.
            - name: Create the missing pools
              community.vmware.vmware_resource_pool:
                datacenter: "{{ vm_datacenter }}"
                cluster: "{{ vm_cluster if ansible_loop.first else omit }}"
                parent_resource_pool: "{{ ansible_loop.previtem | default(omit) }}"
                resource_pool: "{{ item }}"
              loop: "{{ vm_resource_pools }}"
              loop_control:
                extended: true
              when: item not in pools_of_the_cluster
              throttle: 1

        - name: Make the VM ready to start
          when: found in ['nothing', 'unfinished']
          block:
            # With `networks`, this would attach a guest customization, which RHCOS cannot take.
            - name: Clone the template, or create an empty VM
              vars:
                size:
                  num_cpus: "{{ vm_cpus }}"
                  num_cpu_cores_per_socket: "{{ vm_cores_per_socket }}"
                  memory_mb: "{{ vm_memory_mib }}"
                drive: {type: iso, iso_path: "{{ vm_iso }}", controller_type: ide, controller_number: 0, unit_number: 0}
              community.vmware.vmware_guest:
                <<: *unfinished_vm
                state: present
                template: "{{ vm_template | default(omit) }}"
                guest_id: "{{ vm_guest_id | default(omit) }}"
                cdrom: "{{ [drive] if vm_iso is defined else omit }}"
                cluster: "{{ vm_cluster }}"
                # An unfinished VM may have been moved to the right pool by hand.
                resource_pool: "{{ vm_resource_pool if found == 'nothing' else omit }}"
                datastore: "{{ vm_datastore }}"
                convert: "{{ omit if vm_iso is defined else vm_disk_type | default(omit) }}"
                hardware: "{{ size | combine({'boot_firmware': 'efi', 'scsi': 'paravirtual'} if vm_iso is defined else {}) }}"
                disk: "{{ [{'size_gb': vm_disk_gib} | combine({'type': vm_disk_type} if vm_iso is defined else {})] + vm_data_disks }}"
              register: cloned
              no_log: true

            # The module takes the first cluster and the first pool of a name. The look-up by path
            # refuses a datacenter that is in a folder.
            - name: Check that the VM is in the planned resource pool
              ansible.builtin.assert:
                that: cloned.instance.moid in query('vmware.vmware.moid_from_path', vm_resource_pool_path ~ '/', type='vm', **login)
                fail_msg: "{{ vm_working_name }} is not in {{ vm_resource_pool_path }}, but in a namesake. Move it there, and run this again."
                quiet: true
              when: vm_resource_pool_path.split('/')[2] == 'host'

            # An empty disk falls through to the image, and an installed one does not.
            - name: Boot from the disk, and then from the image
              community.vmware.vmware_guest_boot_manager:
                moid: "{{ cloned.instance.moid }}"
                boot_order: [disk, cdrom]
              when: vm_iso is defined

            # Given a MAC address and no label, the module would add an adapter.
            - name: Connect the networks
              community.vmware.vmware_guest_network:
                <<: *unfinished_vm
                label: "Network adapter {{ ansible_loop.index }}"
                network_name: "{{ item }}"
                mac_address: "{{ vm_mac_addresses[ansible_loop.index0] | default(omit) }}"
                start_connected: true
              loop: "{{ vm_networks }}"
              loop_control:
                extended: true

            # This module is in no group of `module_defaults`.
            - name: Attach the tags
              vmware.vmware.tag_associations:
                <<: *login
                object_type: VirtualMachine
                object_moid: "{{ cloned.instance.moid }}"
                tags: "{{ vm_tags }}"
                validate_tags_before_attaching: true
              when: vm_tags is defined

            # As the installer does, this gives the zone a VM group, and a rule of the same name that
            # keeps that group on the zone's hosts.
            - name: Keep the VM on its host group
              when: vm_host_group is defined
              block:
                - name: Look for the VM group
                  community.vmware.vmware_drs_group_info:
                    datacenter: "{{ vm_datacenter }}"
                  register: drs_groups

                - name: Look for the rule
                  community.vmware.vmware_drs_rule_info:
                    datacenter: "{{ vm_datacenter }}"
                  register: drs_rules

                # The module would replace the members of a group that exists.
                - name: Create the VM group
                  community.vmware.vmware_drs_group:
                    datacenter: "{{ vm_datacenter }}"
                    cluster_name: "{{ vm_cluster }}"
                    group_name: "{{ vm_group }}"
                    vms: []
                  when: vm_group not in drs_groups.drs_group_info[vm_cluster] | map(attribute='group_name')
                  throttle: 1

                - name: Join the VM group
                  community.vmware.vmware_drs_group_manager:
                    datacenter: "{{ vm_datacenter }}"
                    cluster: "{{ vm_cluster }}"
                    group_name: "{{ vm_group }}"
                    vms: ["{{ vm_working_name }}"]
                  throttle: 1

                # The module would turn on a rule that was turned off on purpose.
                - name: Create the rule
                  community.vmware.vmware_vm_host_drs_rule:
                    datacenter: "{{ vm_datacenter }}"
                    cluster_name: "{{ vm_cluster }}"
                    drs_rule_name: "{{ vm_group }}"
                    vm_group_name: "{{ vm_group }}"
                    host_group_name: "{{ vm_host_group }}"
                    affinity_rule: true
                    mandatory: true
                    enabled: true
                  when: vm_group not in drs_rules.drs_rule_info[vm_cluster] | map(attribute='rule_name', default='')
                  throttle: 1

            - name: Hand over Ignition and the addresses
              community.vmware.vmware_guest:
                <<: *unfinished_vm
                advanced_settings: "{{ vm_vmx | combine({} if vm_iso is defined else ignition) | dict2items }}"
              no_log: true

            - name: Power on
              community.vmware.vmware_guest:
                <<: *unfinished_vm
                state: poweredon
              no_log: true

        - name: Give the VM its name
          community.vmware.vmware_guest:
            uuid: "{{ (unfinished if found == 'started' else cloned).instance.instance_uuid }}"
            use_instance_uuid: true
            datacenter: "{{ vm_datacenter }}"
            name: "{{ inventory_hostname }}"
          when: found in ['nothing', 'unfinished', 'started']
          no_log: true

        # One machine of each rule does this for them all. It takes no VM out of the rule.
        - name: Keep the VMs of a pool apart
          when: vm_rule is defined and inventory_hostname == groups[vm_rule_group] | select('in', ansible_play_hosts) | first
          vars:
            rule: "{{ cluster_rules.drs_rule_info[vm_cluster] | selectattr('rule_name', 'defined') | selectattr('rule_name', 'eq', vm_rule) | list }}"
            listed: "{{ rule[0].rule_vms | default([]) }}"
          block:
            - name: Look for the anti-affinity rule
              community.vmware.vmware_drs_rule_info:
                datacenter: "{{ vm_datacenter }}"
              register: cluster_rules

            - name: Look for its VMs
              community.vmware.vmware_guest_info:
                datacenter: "{{ vm_datacenter }}"
                folder: "{{ item.folder }}"
                name: "{{ item.name }}"
              loop: "{{ vm_rule_members | rejectattr('name', 'in', listed) | list }}"
              register: unlisted
              failed_when: unlisted is failed and 'non-existing' not in unlisted.msg
              no_log: true

            - name: Tell which are to join it
              ansible.builtin.set_fact:
                joining: "{{ joining | default([]) + [item.item.name] }}"
              loop: "{{ unlisted.results | default([]) | selectattr('instance', 'defined') | list }}"
              when: >-
                item.instance.hw_folder == item.item.folder
                and (item.instance.advanced_settings | select('match', 'guestinfo.ignition.config.data') | list | length > 0
                  or item.instance.hw_eth0.macaddress | default('none') | lower == item.item.mac_address)
              no_log: true

            - name: Extend the rule
              when: joining is defined and (listed + joining) | length > 1
              block:
                - name: Look for namesakes
                  community.vmware.vmware_vm_info:
                    show_attribute: false
                    show_datastore: false
                    show_net: false
                  register: every_vm

                # The module finds each VM by its name, anywhere in the cluster.
                - name: Check that the rule would get these VMs, and keep them apart
                  vars:
                    in_the_cluster: "{{ every_vm.virtual_machines | selectattr('cluster', 'eq', vm_cluster) | selectattr('datacenter', 'eq', vm_datacenter) }}"
                    names: "{{ in_the_cluster | map(attribute='guest_name') | select('in', listed + joining) | list }}"
                  ansible.builtin.assert:
                    that:
                      - names | length == names | unique(case_sensitive=true) | length
                      - rule | length == 0 or rule[0].rule_affinity | default(true) == false
                    fail_msg: "{{ vm_rule }} is the name of a rule of another kind, or one of its VMs has a namesake. Rename that, and run this again."
                    quiet: true

                # The module's defaults are a rule that keeps VMs together, and is off.
                - name: Write the rule
                  community.vmware.vmware_vm_vm_drs_rule:
                    datacenter: "{{ vm_datacenter }}"
                    cluster_name: "{{ vm_cluster }}"
                    drs_rule_name: "{{ vm_rule }}"
                    vms: "{{ listed + joining }}"
                    affinity_rule: false
                    enabled: true
                    mandatory: "{{ rule[0].rule_mandatory | default(false, true) }}"
                  throttle: 1

      rescue:
        - name: Tell the error, which `no_log` may have hidden
          ansible.builtin.fail:
            msg: "{{ ansible_failed_result.msg | default('See the error above.') }}"

    - name: Fail for each machine whose name is taken
      ansible.builtin.fail:
        msg: >-
          {{ existing.instance.hw_folder }}/{{ inventory_hostname }} is the name of a VM without Ignition or a planned
          MAC address, or in another folder, which is left alone; rename or delete it, and run this again
      when: found == 'foreign'
