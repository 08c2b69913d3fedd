- code: unreadable-file
  summary: A file does not exist, or cannot be read.
  why: |
    A folder must hold `install-config.yaml`, a `capvgen.yaml` that names the config, or the
    installer's state. Paths in `capvgen.yaml` start at its own folder.
  wrong: |
    capvgen validate --machine-pool pool.yaml
  right: |
    capvgen validate --machine-pool pools.yaml

- code: encoding
  summary: The file is not text in UTF-8, or in UTF-16 with a byte-order mark.
  why: |
    In any other encoding the bytes of a letter such as `é` are ambiguous, and a name could
    silently become another. This is also reported when the `data` of a Secret is not base64.
  wrong: |
    capvgen validate windows-1252.yaml
  right: |
    iconv -f cp1252 -t utf-8 windows-1252.yaml | capvgen validate -

- code: limit-exceeded
  summary: The input is past one of the limits.
  why: |
    A config, pool, context or project file may have 16 MiB, also once its aliases are written
    out; a state file, listing or saved cluster output 256 MiB. Aliases may add a million values,
    and nesting may be 64 deep. A cluster may have 20,000 machines, 20,000 MachineSets and 200,000
    addresses from ranges. No more than 1,000 findings are shown for one cluster.
  file: pools.yaml
  wrong: |
    replicas: 30000
  right: |
    replicas: 3

- code: syntax
  summary: The file is not valid YAML or JSON.
  why: |
    Nothing after this point can be read with certainty, so no other finding is made for this
    file. The usual causes are a quote that is not closed, a missing space after a colon, and a
    password that starts with punctuation and has no quotes.
  file: install-config.yaml
  wrong: |
    baseDomain: 'example.com
  right: |
    baseDomain: example.com

- code: indentation
  summary: A line is not indented as its neighbours are.
  why: |
    In YAML the indentation says which mapping a key is in. Copying from a web page or a PDF
    often shifts it, strips it, or turns it into no-break spaces.
  file: install-config.yaml
  wrong: |2
      name: master
        replicas: 3
  right: |2
      name: master
      replicas: 3

- code: tab
  summary: A tab is used for indentation.
  why: |
    YAML allows only spaces there, because editors disagree on the width of a tab.
  file: install-config.yaml
  wrong: |
    metadata:
    	name: demo
  right: |
    metadata:
      name: demo

- code: stray-text
  summary: A line is left over from a shell, from git or from Markdown.
  why: |
    The `EOF` of a here-document, a merge-conflict marker or a code fence is not YAML, and the
    installer refuses the file.
  file: pools.yaml
  wrong: |2
      prefix: 24
    EOF
  right: |2
      prefix: 24

- code: extra-document
  summary: A `---` cuts the file in two.
  why: |
    The installer reads the first document and drops the rest without a word. In some examples
    `---` stands for text that was left out.
  file: install-config.yaml
  wrong: |
    featureSet: TechPreviewNoUpgrade
    ---
    platform:
  right: |
    featureSet: TechPreviewNoUpgrade
    platform:

- code: wrong-file-kind
  summary: The file is empty, or is another kind of file than was asked for.
  why: |
    The install-config is the input. Machine pools are given with `--machine-pool`, and a
    vCenter context with `--context`.
  wrong: |
    capvgen validate pools.yaml
  right: |
    capvgen validate install-config.yaml --machine-pool pools.yaml

- code: extends-cycle
  summary: A project file extends itself, directly or through its parents.
  why: |
    A file inherits from its parents, so they cannot also inherit from it. Two parents may extend the
    same file: that is no cycle, and the file counts once.
  file: layered/site.yaml
  command: capvgen validate layered
  wrong: |
    extends: [capvgen.yaml]
  right: |
    extends: []

- code: key-in-parent
  summary: A file that another extends has `infraID`, `installConfig` or `output`.
  why: |
    Every cluster below it would have the same names, config or output folder. Those keys belong in
    a cluster's own `capvgen.yaml`. A config that clusters share is listed under `configBase`.
  file: layered/site.yaml
  command: capvgen validate layered
  wrong: |
    installConfig: ../dhcp/install-config.yaml
  right: |
    configBase: ../dhcp/install-config.yaml

- code: placeholder
  summary: A placeholder or template expression was never filled in.
  why: |
    The installer takes `${X}`, `{{ x }}` or `<x>` in a path for a name, and the install fails
    when the first VM is cloned. `user`, `password`, `pullSecret` and `sshKey` may be
    placeholders, so that the file can live in git.
  file: install-config.yaml
  wrong: |2
            template: /dc-east/vm/${IMAGE}
  right: |2
            template: /dc-east/vm/rhcos

- code: unknown-key
  summary: A key is misspelt, misplaced, or unknown to this release.
  why: |
    The installer refuses an unknown key from 4.22, and so does capvgen in its own files; `allow` does
    not lift that. Earlier installers ignore the key. For those releases, a misspelling of a key that
    affects a machine is an error that `allow` lifts, and any other unknown key is a warning.
  file: install-config.yaml
  wrong: |2
          memoryMiB: 32768
  right: |2
          memoryMB: 32768

- code: duplicate-key
  summary: A mapping has the same key twice.
  why: |
    The installer refuses it. Keys match in any letter case. Often the hyphen that starts a new
    list item is missing.
  file: install-config.yaml
  wrong: |2
          memoryMB: 32768
          memoryMB: 65536
  right: |2
          memoryMB: 32768

- code: missing-field
  summary: A required field is absent or empty.
  why: |
    The finding names the field, and points at the mapping that should hold it. A key with
    nothing but a comment after it is empty.
  file: install-config.yaml
  wrong: |2
        - name: east-1
          zone: "01"
  right: |2
        - name: east-1
          region: us-east
          zone: "01"

- code: wrong-type
  summary: A value is of the wrong type.
  why: |
    A list, a mapping, a number and a boolean cannot stand for one another, and a number in
    quotes is text. The installer refuses all of these.
  file: install-config.yaml
  wrong: |2
          memoryMB: 32GiB
  right: |2
          memoryMB: 32768

- code: invalid-value
  summary: A field has a value that is not one of its choices.
  why: |
    Unlike keys, values must match in letter case.
  file: install-config.yaml
  wrong: |2
        - role: Bootstrap
  right: |2
        - role: bootstrap

- code: out-of-range
  summary: A number is negative, too small or too large.
  why: |
    Replicas and sizes are not negative, the control plane has at least one machine, and a data
    disk has from 1 to 16384 GiB.
  file: install-config.yaml
  wrong: |2
          memoryMB: -1
  right: |2
          memoryMB: 32768

- code: too-many-items
  summary: A list is longer than the installer allows.
  why: |
    The most are 2 VIPs of each kind, 3 nameservers, 10 networks, 10 tags and 29 data disks.
  file: install-config.yaml
  wrong: |2
            nameservers: [192.168.10.2, 192.168.10.3, 192.168.10.4, 192.168.10.7]
  right: |2
            nameservers: [192.168.10.2]

- code: unquoted-value
  summary: The installer would read this value as something else.
  why: |
    It reads YAML 1.1, in which `01` is the number 1, `1e3` is 1000 and `no` is false, and only
    then makes text of it. capvgen keeps a name as typed, so without quotes the two would disagree.
  file: install-config.yaml
  wrong: |2
          zone: 01
  right: |2
          zone: "01"

- code: value-cut-short
  summary: YAML drops a part of this value.
  why: |
    Without quotes, text that starts with `!`, `&` or `#` is a tag, an anchor or a comment, and within
    braces a comma ends the value.
  file: install-config.yaml
  wrong: |2
          user: !svc-ocp@vsphere.local
  right: |2
          user: svc-ocp@vsphere.local

- code: octal-number
  summary: A number with a leading zero is octal.
  why: |
    The installer reads YAML 1.1, in which `010` is eight. capvgen reads it in the same way.
  file: pools.yaml
  wrong: |
    replicas: 010
  right: |
    replicas: 3

- code: invisible-character
  summary: A name has a control character, or a space at one end.
  why: |
    It comes from copying and pasting, or from a `|` block. It is kept, so vCenter would look
    for a name that only seems to be the right one.
  file: install-config.yaml
  command: grep -v templates context.yaml | capvgen validate --context -
  wrong: |2
            template: "/dc-east/vm/rhcos "
  right: |2
            template: /dc-east/vm/rhcos

- code: pasted-text
  summary: A name has picked up text that was not meant to be a part of it.
  why: |
    Curly quotes, a callout such as `<3>` and a note in the margin are all valid YAML. They are
    kept, as by the installer, since vCenter allows such names too.
  file: install-config.yaml
  command: grep -v templates context.yaml | capvgen validate --context -
  wrong: |2
            template: /dc-east/vm/rhcos <3>
  right: |2
            template: /dc-east/vm/rhcos

- code: stray-secret
  summary: A password has ended up in a field that is not secret.
  why: |
    It would be written into manifests. Either a URL has a login in it, or a quote left open has
    swallowed the next line. The value is not shown.
  file: install-config.yaml
  wrong: |2
        - server: admin:example-only@vcenter-a.example.com
  right: |2
        - server: vcenter-a.example.com

- code: invalid-name
  summary: A name is not spelt as its field requires.
  why: |
    The names of the cluster, its domain, pools and host-group zones become DNS names and names
    of Kubernetes objects, which are in lower case.
  file: install-config.yaml
  wrong: |2
      name: Demo
  right: |2
      name: demo

- code: duplicate-name
  summary: A name is listed twice.
  why: |
    Failure domains, the zones of a region, vCenters, pools and data disks are told apart by
    their names, and a pool lists each zone once.
  file: install-config.yaml
  wrong: |2
          zones: [east-1, east-1]
  right: |2
          zones: [east-1]

- code: name-too-long
  summary: A VM, host or template would get a name that is too long.
  why: |
    vCenter allows 80 characters, and a host name has at most 63. The default template is named for
    the infra ID and the failure domain. The API server refuses a MachineSet's name or a chosen
    machine name of over 63, and `allow` does not lift that. Windows allows a host name 15
    characters, and so a MachineSet 9.
  file: install-config.yaml
  command: grep -v templates context.yaml | capvgen validate --context -
  wrong: |2
            template: /dc-east/vm/rhcos-imported-for-the-payments-platform-production-cluster-in-the-east-region-v2
  right: |2
            template: /dc-east/vm/rhcos

- code: conflicting-fields
  summary: Two fields are set that rule each other out.
  why: |
    The pairs are: `template` and `clusterOSImage`; a pool's `hosts` and `addresses`; an old single VIP
    and a list that lacks it; `provisionedBy: user` and a key that only the Machine API takes.
  file: install-config.yaml
  wrong: |2
        apiVIPs: [192.168.10.5]
        apiVIP: 192.168.10.7
  right: |2
        apiVIPs: [192.168.10.5]

- code: ignored-field
  summary: What is written here has no effect.
  why: |
    The installer passes over some fields in silence: a `port`, the control plane's `name`,
    bootstrap's `failureDomain`, and a legacy field beside its successor. capvgen writes the
    same bytes, and says so.
  file: install-config.yaml
  wrong: |2
          datacenters: [dc-east]
          port: 8443
  right: |2
          datacenters: [dc-east]
