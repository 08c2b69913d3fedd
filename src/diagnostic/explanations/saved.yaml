- code: invalid-listing
  summary: A file has nothing that a vCenter context can be made from.
  why: |
    `context import` reads `govc find -l /`, `govc ls -l` of a cluster, and the state of an
    installer that reached vCenter. Without `-l`, govc leaves out the types.
  wrong: |
    capvgen context import --server vcenter-a.example.com context.yaml
  right: |
    capvgen context import --server vcenter-a.example.com find.txt

- code: incomplete-listing
  summary: The listing of a cluster names no network, so none will be checked.
  why: |
    govc lists a cluster's networks from version 0.30.4. Upgrade it, or add `networks` to the context.
  wrong: |
    grep -v 'Network\|Portgroup' ls-prod.txt > old.txt; capvgen context import --server vcenter-a.example.com old.txt
  right: |
    capvgen context import --server vcenter-a.example.com ls-prod.txt

- code: missing-cluster-data
  summary: The saved output lacks a kind of object that the command needs.
  why: |
    A check that has nothing to look at must not pass. The finding gives the `oc` command that
    saves what is missing.
  wrong: |
    capvgen verify installed --cluster route.json
  right: |
    capvgen verify installed --cluster route.json cluster.json

- code: incomplete-output
  summary: A file of saved output is cut short, or holds no object.
  why: |
    What it lacks could be the very object that has drifted. A table, an error message and an empty
    file are what a wrong or failed `oc get` leaves. An empty List is valid.
  wrong: |
    echo 'error: You must be logged in to the server (Unauthorized)' > more.yaml
    capvgen verify installed --cluster cluster.json route.json more.yaml
  right: |
    echo '{apiVersion: v1, kind: List, items: []}' > more.yaml
    capvgen verify installed --cluster cluster.json route.json more.yaml

- code: conflicting-output
  summary: Saved output has two different copies of one object, or is of two clusters.
  why: |
    An old copy would hide what has changed since. Copies that differ only in a heartbeat or a
    resource version count as one.
  wrong: |
    sed s/True/False/ cluster.json > old.json
    capvgen verify installed --cluster cluster.json route.json old.json
  right: |
    capvgen verify installed --cluster cluster.json route.json cluster.json

- code: skipped-file
  summary: A file in a folder of saved output could not be read.
  why: |
    What it holds might differ from the plan, so no verdict is given without it. Save it again, or
    move it out of the folder.
  wrong: |
    mkdir saved; cp *.json saved; echo '[' > saved/more.json; capvgen verify installed --cluster saved
  right: |
    capvgen verify installed --cluster cluster.json route.json

- code: cannot-import
  summary: A MachineSet cannot be described exactly by a pool.
  why: |
    `pools import` prints a pool file only if `gitops` then holds every object as it was given. A set
    must be in one of the config's failure domains, of the same cluster, and have a count.
  wrong: |
    capvgen generate running > /dev/null 2>&1; capvgen pools import running/gitops/machineset-* --config running
  right: |
    capvgen generate running > /dev/null 2>&1; capvgen pools import running/gitops --config running

- code: not-imported
  summary: An `agent-config.yaml` has a setting for which a pool has no key.
  why: |
    A pool has each host's name, MAC addresses, addresses, default routes and nameservers. It has no bond,
    VLAN, MTU, other route or root device hint. The pool file lists what it lacks, at its top.
  wrong: |
    capvgen export agent-config agent | sed 's/state: up/mtu: 9000/' > jumbo.yaml
    capvgen pools import jumbo.yaml --config agent
  right: |
    capvgen export agent-config agent > plain.yaml
    capvgen pools import plain.yaml --config agent
