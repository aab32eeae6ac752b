# Made from deploy/chart by `make generate`.
---
# Source: hostfit/templates/namespace.yaml
apiVersion: v1
kind: Namespace
metadata:
  name: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
    # Only this level admits host mounts and the host's network.
    pod-security.kubernetes.io/enforce: privileged

---
# Source: hostfit/templates/quota.yaml
# Some clusters, GKE among them, admit critical pods outside kube-system only under a quota for their class.
apiVersion: v1
kind: ResourceQuota
metadata:
  name: hostfit
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
spec:
  hard:
    pods: 1M
  scopeSelector:
    matchExpressions:
      - {scopeName: PriorityClass, operator: In, values: [system-node-critical, system-cluster-critical]}

---
# Source: hostfit/templates/controller/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hostfit-controller
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
---
# Source: hostfit/templates/rbac.yaml
apiVersion: v1
kind: ServiceAccount
metadata:
  name: hostfit
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
---
# Source: hostfit/templates/controller/deployment.yaml
# The controller watches this, so its webhook follows a change of settings as soon as the chart is applied.
apiVersion: v1
kind: ConfigMap
metadata:
  name: hostfit-controller
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
data:
  allowedPrefixes: ""

---
# Source: hostfit/templates/definitions.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: hostfit
  name: nodereports.hostfit.dev
spec:
  group: hostfit.dev
  names:
    categories:
    - hostfit
    kind: NodeReport
    listKind: NodeReportList
    plural: nodereports
    singular: nodereport
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .metadata.labels.hostfit\.dev/state
      name: State
      type: string
    - jsonPath: .metadata.labels.hostfit\.dev/shape
      name: Hardware
      type: string
    - jsonPath: .status.message
      name: Message
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NodeReport is what the agent found and did on one node. It is named after
          its Node and owned by it, and written only when something in it changes.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          status:
            description: Status is the report. One agent writes all of it.
            properties:
              allowedPrefixes:
                description: AllowedPrefixes are the domains beside hostfit.dev under
                  which this agent lets rules write.
                items:
                  type: string
                type: array
              bootLine:
                description: BootLine is what to add to the kernel's command line,
                  in this order, for the profiles' kernelArguments to be in force.
                type: string
              conflicts:
                description: Conflicts are the keys that hostfit wanted to set and
                  left alone.
                items:
                  description: Conflict is a key that hostfit wanted to set and left
                    alone.
                  properties:
                    key:
                      description: Key is the kind of key and its name, such as "label
                        hostfit.dev/fast-lane".
                      type: string
                    reason:
                      description: Reason says whose it is.
                      type: string
                    source:
                      description: Source is what wanted it, such as rule/fast-lane.
                      type: string
                  required:
                  - key
                  - reason
                  - source
                  type: object
                type: array
              facts:
                description: Facts are what `hostfit inspect` shows, less those named
                  in omitted.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              knobs:
                description: Knobs has the state of each knob. Those that differ only
                  in their key are folded together.
                items:
                  description: KnobGroup is one or more knobs in the same state with
                    the same values.
                  properties:
                    current:
                      description: Current is the kernel's value, where it reads differently
                        from the wanted one.
                      type: string
                    detail:
                      description: Detail explains the state.
                      type: string
                    keys:
                      description: Keys names the knobs, or the first few of many.
                      items:
                        type: string
                      type: array
                    more:
                      description: More is how many further knobs belong to the group.
                      type: integer
                    overridden:
                      description: Overridden names the profiles that wanted another
                        value and lost.
                      items:
                        type: string
                      type: array
                    profile:
                      description: Profile is the profile that won the knobs.
                      type: string
                    state:
                      description: State is how the knobs stand.
                      type: string
                    wanted:
                      description: Wanted is the value that the profile asks for.
                      type: string
                  required:
                  - keys
                  - state
                  type: object
                type: array
              message:
                description: Message is the most important thing to know about this
                  node, in a line.
                type: string
              notes:
                description: Notes are things an operator should know, such as another
                  tuner on the host.
                items:
                  type: string
                type: array
              omitted:
                description: Omitted names the facts that rules can read on the node
                  but that are too large to report.
                items:
                  type: string
                type: array
              packedFacts:
                description: |-
                  PackedFacts is a gzipped JSON object with the top-level facts, such as pci, that omitted names because they are
                  too long to report plainly.
                format: byte
                type: string
              problems:
                description: Problems are the probes that failed. Whatever depends
                  on them stays as it was.
                items:
                  description: Problem is a failed probe. A fact that is derived from
                    a failed one has a Problem of its own.
                  properties:
                    error:
                      type: string
                    probe:
                      description: Probe is the path of the fact that is not known.
                      type: string
                  required:
                  - error
                  - probe
                  type: object
                type: array
              profiles:
                description: Profiles has a verdict for each profile.
                items:
                  description: ProfileVerdict is what became of a profile on a node.
                  properties:
                    hugepages:
                      description: Hugepages compares the pages that the profile allocated
                        with the Node's capacity.
                      items:
                        description: HugepageCount compares the kernel's pool of one
                          page size with what kubelet advertises.
                        properties:
                          advertised:
                            description: Advertised is how many pages the Node offers.
                            format: int64
                            type: integer
                          allocated:
                            description: Allocated is how many pages the kernel holds.
                            format: int64
                            type: integer
                          resource:
                            description: Resource is the name in the Node's capacity,
                              such as hugepages-2Mi.
                            type: string
                        required:
                        - advertised
                        - allocated
                        - resource
                        type: object
                      type: array
                    name:
                      description: Name is the TuningProfile's name.
                      type: string
                    reason:
                      description: Reason says why it is in that state.
                      type: string
                    revision:
                      description: Revision is the one in force on the host, if any.
                      type: string
                    selection:
                      description: Selection is the clause of the selector that matched
                        or missed, with the values it saw.
                      type: string
                    state:
                      description: State is NotSelected, Waiting, Paused, Halted,
                        Draining, Rebooting, Soaking, Verified, Pending, Contested,
                        Refused, Failed, Unknown or Invalid.
                      type: string
                    wanted:
                      description: Wanted is the revision that the node should have.
                        It is empty when the profile does not select the node.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              refusals:
                description: Refusals are the writes that the API server refused.
                  Everything else was written.
                items:
                  description: Refusal is a write that the API server refused, as
                    an admission policy may. The agent keeps trying it.
                  properties:
                    key:
                      description: Key is the kind of key or object and its name,
                        such as "taint hostfit.dev/gpu:NoSchedule".
                      type: string
                    message:
                      description: Message is the API server's.
                      type: string
                    source:
                      description: Source is what wanted it, such as rule/fast-lane.
                        It is empty for the agent's own writes, such as lifting the
                        gate.
                      type: string
                  required:
                  - key
                  - message
                  type: object
                type: array
              rules:
                description: Rules has a verdict for each rule.
                items:
                  description: RuleVerdict is what became of a rule on a node.
                  properties:
                    fault:
                      description: Fault is set while a health rule, which is one
                        with both conditions and taints, is in force. It says what
                        was seen.
                      type: string
                    name:
                      description: Name is the NodeRule's name. Rules of another kind
                        are named KIND/NAME.
                      type: string
                    reason:
                      description: Reason is the deciding clause with the values it
                        saw, or the error.
                      type: string
                    state:
                      description: State is Matched, NotMatched, Capped, Unknown or
                        Invalid.
                      type: string
                  required:
                  - name
                  - state
                  type: object
                type: array
              shortened:
                description: Shortened names the detail that was left out to keep
                  the report small. The agent's /report has all of it.
                items:
                  type: string
                type: array
              stateError:
                description: StateError says what is wrong with the host's state folder.
                  Labels still follow what the kernel reads back.
                type: string
            type: object
            x-kubernetes-map-type: atomic
        type: object
    served: true
    storage: true
    subresources: {}
---
# Source: hostfit/templates/definitions.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: hostfit
  name: noderules.hostfit.dev
spec:
  group: hostfit.dev
  names:
    categories:
    - hostfit
    kind: NodeRule
    listKind: NodeRuleList
    plural: noderules
    singular: noderule
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.matched
      name: Matched
      type: integer
    - jsonPath: .spec.when
      name: When
      type: string
    - jsonPath: .spec.labels
      name: Labels
      priority: 1
      type: string
    - jsonPath: .spec.taints[*].key
      name: Taint
      type: string
    - jsonPath: .spec.maxTaintedNodes
      name: Max-Tainted
      type: integer
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NodeRule gives labels, taints, conditions, annotations and extended resources
          to the nodes that it matches.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says when the rule matches, and what follows.
            properties:
              annotations:
                additionalProperties:
                  type: string
                description: Annotations are set while the rule matches.
                maxProperties: 100
                type: object
              clearAfter:
                description: ClearAfter is how long `when` must be false without a
                  break before the rule stops matching, such as 1m.
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 1m, of at most 24h
                  rule: duration(self) >= duration('0s') && duration(self) <= duration('24h')
              conditions:
                description: Conditions are Node conditions. Each has its status while
                  the rule matches, and the opposite one while it does not.
                items:
                  description: RuleCondition is a Node condition that a rule sets.
                  properties:
                    message:
                      description: Message says what was seen, and on which device.
                      maxLength: 16384
                      type: string
                    reason:
                      description: Reason is one word in CamelCase. The default is
                        RuleMatched.
                      maxLength: 16384
                      type: string
                    status:
                      description: 'Status is the condition''s status while the rule
                        matches: "True", which is the default, or "False".'
                      enum:
                      - "True"
                      - "False"
                      type: string
                    type:
                      description: Type is a name with an allowed prefix, such as
                        hostfit.dev/FanFailed, or one from the chart value allowedConditions.
                      maxLength: 316
                      minLength: 1
                      type: string
                  required:
                  - type
                  type: object
                maxItems: 10
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              extendedResources:
                additionalProperties:
                  type: string
                description: ExtendedResources are advertised in the Node's capacity
                  while the rule matches. Each is a whole quantity.
                maxProperties: 100
                type: object
              for:
                description: For is how long `when` must be true without a break before
                  the rule matches, such as 30s.
                type: string
                x-kubernetes-validations:
                - message: must be a duration such as 30s, of at most 24h
                  rule: duration(self) >= duration('0s') && duration(self) <= duration('24h')
              labels:
                additionalProperties:
                  type: string
                description: Labels are set while the rule matches.
                maxProperties: 100
                type: object
              maxTaintedNodes:
                description: MaxTaintedNodes caps how many nodes of the fleet carry
                  this rule's taints. It is required with NoExecute.
                format: int32
                minimum: 0
                type: integer
              taints:
                description: Taints are set while the rule matches.
                items:
                  description: Taint is a Node taint.
                  properties:
                    effect:
                      description: Effect is what the taint does to pods that do not
                        tolerate it.
                      enum:
                      - NoSchedule
                      - PreferNoSchedule
                      - NoExecute
                      type: string
                    key:
                      description: Key is the taint's key.
                      maxLength: 317
                      minLength: 1
                      type: string
                    value:
                      description: Value is the taint's value.
                      type: string
                  required:
                  - effect
                  - key
                  type: object
                maxItems: 100
                type: array
                x-kubernetes-list-map-keys:
                - key
                - effect
                x-kubernetes-list-type: map
              when:
                description: When is a CEL expression over the node's facts and labels.
                  "true" matches every node.
                maxLength: 16384
                minLength: 1
                type: string
            required:
            - when
            type: object
            x-kubernetes-validations:
            - message: a NoExecute taint evicts pods, so maxTaintedNodes is required
              rule: has(self.maxTaintedNodes) || !has(self.taints) || self.taints.all(t,
                t.effect != 'NoExecute')
          status:
            default:
              observedGeneration: -1
            description: Status says how the rule is doing across the fleet. hostfit-controller
              writes it.
            properties:
              capped:
                description: Capped is how many of them lack its taints, because maxTaintedNodes
                  other nodes have them.
                type: integer
              conditions:
                description: Conditions are Ready, Reconciling and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              invalid:
                description: Invalid is how many nodes cannot evaluate the rule, and
                  keep its earlier result.
                type: integer
              matched:
                description: Matched is how many nodes the rule matches, the capped
                  ones included.
                type: integer
              observedGeneration:
                description: ObservedGeneration is the metadata.generation that this
                  status is about. It is -1 until the controller has seen the object.
                format: int64
                type: integer
              refused:
                description: Refused is on how many nodes the API server refuses one
                  of its labels, taints or other keys.
                type: integer
              unknown:
                description: Unknown is how many nodes cannot tell, and keep the rule's
                  earlier result.
                type: integer
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: hostfit/templates/definitions.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: hostfit
  name: tuningprofiles.hostfit.dev
spec:
  group: hostfit.dev
  names:
    categories:
    - hostfit
    kind: TuningProfile
    listKind: TuningProfileList
    plural: tuningprofiles
    singular: tuningprofile
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.conditions[?(@.type=="Ready")].status
      name: Ready
      type: string
    - jsonPath: .status.phase
      name: Phase
      type: string
    - jsonPath: .status.selected
      name: Selected
      type: integer
    - jsonPath: .status.verified
      name: Verified
      type: integer
    - jsonPath: .status.failed
      name: Failed
      type: integer
    - jsonPath: .spec.priority
      name: Priority
      type: integer
    - jsonPath: .spec.rollout.paused
      name: Paused
      type: boolean
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    - jsonPath: .spec.nodes.all
      name: All-Nodes
      priority: 1
      type: boolean
    - jsonPath: .spec.nodes.matchLabels
      name: Match-Labels
      priority: 1
      type: string
    - jsonPath: .spec.nodes.when
      name: When
      priority: 1
      type: string
    - jsonPath: .spec.include
      name: Includes
      priority: 1
      type: string
    - jsonPath: .status.conditions[?(@.type=="Ready")].message
      name: Message
      priority: 1
      type: string
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          TuningProfile tunes the hosts that it selects. Where the kernel confirms
          every value, the Node gets the label profile.hostfit.dev/NAME=true.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          spec:
            description: Spec says which hosts get which values.
            properties:
              allowUnsafe:
                description: AllowUnsafe names the guarded keys that this profile
                  may set. A refusal gives the name to add.
                items:
                  type: string
                maxItems: 256
                type: array
              bootPolicy:
                description: |-
                  BootPolicy says what is done about kernelArguments. Check, the default, only compares them with the running kernel's.
                  Write puts them in the boot loader. Reboot also drains and reboots the node. An included profile's policy is ignored.
                enum:
                - Check
                - Write
                - Reboot
                type: string
              cpu:
                description: CPU sets frequency and power management. Use parts to
                  give different CPUs different settings.
                properties:
                  boost:
                    description: Boost allows turbo frequencies, on the whole host.
                    x-kubernetes-preserve-unknown-fields: true
                  cpus:
                    description: CPUs is a list such as "0-3,8", or "housekeeping"
                      or "isolated" as the partition has them. The default is all.
                    x-kubernetes-int-or-string: true
                  energyBias:
                    description: EnergyBias is 0 to 15, or performance, balance-performance,
                      normal, balance-power or power.
                    pattern: (?i)^\s*((0*([0-9]|1[0-5])|performance|balance-performance|normal|balance-power|power|powersave)\s*(\|\s*|$))*$|\$\{
                    x-kubernetes-int-or-string: true
                  energyPreference:
                    description: EnergyPreference is the driver's energy_performance_preference,
                      such as performance or balance_power.
                    x-kubernetes-int-or-string: true
                  governor:
                    description: Governor is the cpufreq governor. "schedutil|ondemand"
                      takes the first that the host offers.
                    x-kubernetes-int-or-string: true
                  maxFrequency:
                    description: MaxFrequency is in kHz, or a percentage of the CPU's
                      highest frequency.
                    x-kubernetes-int-or-string: true
                  maxPerformancePercent:
                    description: MaxPerformancePercent is intel_pstate's upper limit,
                      on the whole host.
                    x-kubernetes-int-or-string: true
                  minFrequency:
                    description: MinFrequency is in kHz, or a percentage of the CPU's
                      highest frequency.
                    x-kubernetes-int-or-string: true
                  minPerformancePercent:
                    description: MinPerformancePercent is intel_pstate's lower limit,
                      on the whole host.
                    x-kubernetes-int-or-string: true
                  wakeupLatency:
                    description: |-
                      WakeupLatency rules out idle states that take longer to leave. It is microseconds, "unlimited", or the latency of an
                      idle state given by name (C1) or index (state1). "state1|3" falls back to 3 where there is no such state.
                    x-kubernetes-int-or-string: true
                type: object
              disks:
                description: Disks tunes disks, and the RAID, LVM and crypt devices
                  on them. A later entry overrides an earlier one.
                items:
                  description: Disk tunes the request queues of some disks.
                  properties:
                    driver:
                      description: Driver is a glob for the name of the driver.
                      type: string
                    names:
                      description: Names are globs, of which one must match. One that
                        starts with "!" excludes.
                      items:
                        type: string
                      type: array
                    queueDepth:
                      description: QueueDepth is the queue's nr_requests.
                      x-kubernetes-int-or-string: true
                    readAheadKB:
                      description: ReadAheadKB is the read-ahead in KiB.
                      x-kubernetes-int-or-string: true
                    scheduler:
                      description: Scheduler is the I/O scheduler, such as none or
                        "mq-deadline|deadline".
                      x-kubernetes-int-or-string: true
                    when:
                      description: When is a CEL condition that sees the device as
                        `disk` or `nic`, beside the facts.
                      type: string
                  type: object
                type: array
              hugepages:
                description: Hugepages reserves huge pages.
                items:
                  description: Hugepages reserves pages of one size. An amount is
                    a count of pages (512), a quantity (4Gi) or a share of memory
                    (10%).
                  properties:
                    numaNodes:
                      description: NUMANodes lists the nodes to use, such as "0-1".
                        The default is every node that has both CPUs and memory.
                      x-kubernetes-int-or-string: true
                    perNUMANode:
                      description: PerNUMANode is the amount on each NUMA node.
                      x-kubernetes-int-or-string: true
                    size:
                      description: Size is the size of a page, such as 2Mi or 1Gi.
                      x-kubernetes-int-or-string: true
                    total:
                      description: Total is the amount on the host, spread evenly
                        over the NUMA nodes.
                      x-kubernetes-int-or-string: true
                  required:
                  - size
                  type: object
                  x-kubernetes-validations:
                  - message: set one of perNUMANode and total
                    rule: has(self.perNUMANode) != has(self.total)
                type: array
              include:
                description: 'Include names profiles to build on: other TuningProfiles
                  or built-in ones. Their priorities and selectors are ignored.'
                items:
                  type: string
                maxItems: 32
                type: array
              kernelArguments:
                description: |-
                  KernelArguments must be on the running kernel's command line. Their order counts. bootPolicy says whether missing
                  ones are added.
                items:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                type: array
              ksm:
                description: KSM sets the merging of identical pages.
                properties:
                  mergeAcrossNodes:
                    description: MergeAcrossNodes lets pages of different NUMA nodes
                      be merged.
                    x-kubernetes-preserve-unknown-fields: true
                  pagesToScan:
                    description: PagesToScan is the number of pages looked at between
                      sleeps.
                    x-kubernetes-int-or-string: true
                  run:
                    description: Run is 0 to stop, 1 to merge, or 2 to stop and unmerge.
                    pattern: (?i)^\s*((0|1|2)\s*(\|\s*|$))*$|\$\{
                    x-kubernetes-int-or-string: true
                  sleepMilliseconds:
                    description: SleepMilliseconds is the pause between scans.
                    x-kubernetes-int-or-string: true
                type: object
              moduleParameters:
                additionalProperties:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                description: ModuleParameters sets parameters of loaded modules. Keys
                  are MODULE.PARAMETER, as on the kernel's command line.
                type: object
              modules:
                description: |-
                  Modules are loaded before any knob is set, with their dependencies and this profile's moduleParameters. They are
                  never unloaded.
                items:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                type: array
              nics:
                description: NICs tunes physical network interfaces. A later entry
                  overrides an earlier one.
                items:
                  description: NIC tunes some network interfaces.
                  properties:
                    channels:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Channels sets combined, rx, tx and other to a count
                        or "max". allowUnsafe must name nics.channels.
                      type: object
                    coalesce:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Coalesce sets interrupt coalescing by ethtool's
                        names, such as rx-usecs, or adaptive-rx as 0 or 1.
                      type: object
                    driver:
                      description: Driver is a glob for the name of the driver.
                      type: string
                    irqAffinity:
                      description: IRQAffinity gives CPUs, as for rps, that take the
                        NIC's interrupts. "local" is the NIC's own NUMA node.
                      x-kubernetes-int-or-string: true
                    mtu:
                      description: MTU is in bytes. Changing it resets the link, so
                        allowUnsafe must name nics.mtu.
                      x-kubernetes-int-or-string: true
                    names:
                      description: Names are globs, of which one must match. One that
                        starts with "!" excludes.
                      items:
                        type: string
                      type: array
                    offloads:
                      additionalProperties:
                        description: 'Switch is a value that is on or off: a boolean,
                          one of on, off, yes, no, 1 and 0, or ${CEL}.'
                        x-kubernetes-preserve-unknown-fields: true
                      description: Offloads switches features by the kernel's names
                        (rx-gro) or ethtool's short ones (gro).
                      type: object
                    rings:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Rings sets rx, tx, rx-mini and rx-jumbo to a size
                        or "max". allowUnsafe must name nics.rings.
                      type: object
                    rps:
                      description: 'RPS gives the CPUs that process received packets:
                        a list, "local", "housekeeping", "isolated", "all" or "none".'
                      x-kubernetes-int-or-string: true
                    txQueueLength:
                      description: TxQueueLength is in packets.
                      x-kubernetes-int-or-string: true
                    when:
                      description: When is a CEL condition that sees the device as
                        `disk` or `nic`, beside the facts.
                      type: string
                    xps:
                      description: XPS gives CPUs, as for rps, that are dealt out
                        over the transmit queues.
                      x-kubernetes-int-or-string: true
                  type: object
                type: array
              nodes:
                description: Nodes selects the nodes. An absent or empty selector
                  selects none.
                properties:
                  all:
                    description: All selects every node. It is the only catch-all.
                    type: boolean
                  matchExpressions:
                    description: MatchExpressions are requirements on the Node's labels,
                      as in node affinity.
                    items:
                      description: Requirement is a test of one label.
                      properties:
                        key:
                          description: Key is the label's key.
                          type: string
                        operator:
                          description: Operator relates the label to the values.
                          enum:
                          - In
                          - NotIn
                          - Exists
                          - DoesNotExist
                          - Gt
                          - Lt
                          type: string
                        values:
                          description: Values has one or more values for In and NotIn,
                            and one whole number for Gt and Lt.
                          items:
                            type: string
                          type: array
                          x-kubernetes-list-type: atomic
                      required:
                      - key
                      - operator
                      type: object
                    maxItems: 100
                    type: array
                    x-kubernetes-list-type: atomic
                  matchLabels:
                    additionalProperties:
                      type: string
                    description: MatchLabels are labels that the Node must have.
                    maxProperties: 100
                    type: object
                  when:
                    description: When is a CEL condition over the node's facts and
                      labels.
                    maxLength: 16384
                    type: string
                type: object
                x-kubernetes-validations:
                - message: all selects every node, so it stands alone
                  rule: '!has(self.all) || !self.all || !(has(self.matchLabels) ||
                    has(self.matchExpressions) || has(self.when))'
              onFailure:
                description: |-
                  OnFailure is what happens on a node where the profile fails: Report, the
                  default, or Taint, which also adds hostfit.dev/tuning-failed:NoSchedule.
                enum:
                - Report
                - Taint
                type: string
              optional:
                description: |-
                  Optional passes over any of these knobs that the host lacks or will not take, instead of refusing the profile. It
                  covers neither includes nor parts. In a map, a leading "-" does the same for one key.
                type: boolean
              partition:
                description: Partition keeps interrupts and kernel workqueues on a
                  few housekeeping CPUs.
                maxProperties: 1
                minProperties: 1
                properties:
                  housekeepingCPUs:
                    description: HousekeepingCPUs lists the CPUs to keep, such as
                      "0-1,16-17".
                    x-kubernetes-int-or-string: true
                  housekeepingCoresPerNUMANode:
                    description: HousekeepingCoresPerNUMANode keeps the first cores
                      of each NUMA node, with all their threads.
                    x-kubernetes-int-or-string: true
                  isolatedCPUs:
                    description: IsolatedCPUs lists the CPUs to clear; all others
                      do housekeeping.
                    x-kubernetes-int-or-string: true
                type: object
              parts:
                description: Parts are further settings, each with its own condition,
                  so that one profile fits mixed hardware.
                items:
                  description: Part is a piece of a profile that applies only on some
                    hosts.
                  properties:
                    cpu:
                      description: CPU sets frequency and power management. Use parts
                        to give different CPUs different settings.
                      properties:
                        boost:
                          description: Boost allows turbo frequencies, on the whole
                            host.
                          x-kubernetes-preserve-unknown-fields: true
                        cpus:
                          description: CPUs is a list such as "0-3,8", or "housekeeping"
                            or "isolated" as the partition has them. The default is
                            all.
                          x-kubernetes-int-or-string: true
                        energyBias:
                          description: EnergyBias is 0 to 15, or performance, balance-performance,
                            normal, balance-power or power.
                          pattern: (?i)^\s*((0*([0-9]|1[0-5])|performance|balance-performance|normal|balance-power|power|powersave)\s*(\|\s*|$))*$|\$\{
                          x-kubernetes-int-or-string: true
                        energyPreference:
                          description: EnergyPreference is the driver's energy_performance_preference,
                            such as performance or balance_power.
                          x-kubernetes-int-or-string: true
                        governor:
                          description: Governor is the cpufreq governor. "schedutil|ondemand"
                            takes the first that the host offers.
                          x-kubernetes-int-or-string: true
                        maxFrequency:
                          description: MaxFrequency is in kHz, or a percentage of
                            the CPU's highest frequency.
                          x-kubernetes-int-or-string: true
                        maxPerformancePercent:
                          description: MaxPerformancePercent is intel_pstate's upper
                            limit, on the whole host.
                          x-kubernetes-int-or-string: true
                        minFrequency:
                          description: MinFrequency is in kHz, or a percentage of
                            the CPU's highest frequency.
                          x-kubernetes-int-or-string: true
                        minPerformancePercent:
                          description: MinPerformancePercent is intel_pstate's lower
                            limit, on the whole host.
                          x-kubernetes-int-or-string: true
                        wakeupLatency:
                          description: |-
                            WakeupLatency rules out idle states that take longer to leave. It is microseconds, "unlimited", or the latency of an
                            idle state given by name (C1) or index (state1). "state1|3" falls back to 3 where there is no such state.
                          x-kubernetes-int-or-string: true
                      type: object
                    disks:
                      description: Disks tunes disks, and the RAID, LVM and crypt
                        devices on them. A later entry overrides an earlier one.
                      items:
                        description: Disk tunes the request queues of some disks.
                        properties:
                          driver:
                            description: Driver is a glob for the name of the driver.
                            type: string
                          names:
                            description: Names are globs, of which one must match.
                              One that starts with "!" excludes.
                            items:
                              type: string
                            type: array
                          queueDepth:
                            description: QueueDepth is the queue's nr_requests.
                            x-kubernetes-int-or-string: true
                          readAheadKB:
                            description: ReadAheadKB is the read-ahead in KiB.
                            x-kubernetes-int-or-string: true
                          scheduler:
                            description: Scheduler is the I/O scheduler, such as none
                              or "mq-deadline|deadline".
                            x-kubernetes-int-or-string: true
                          when:
                            description: When is a CEL condition that sees the device
                              as `disk` or `nic`, beside the facts.
                            type: string
                        type: object
                      type: array
                    hugepages:
                      description: Hugepages reserves huge pages.
                      items:
                        description: Hugepages reserves pages of one size. An amount
                          is a count of pages (512), a quantity (4Gi) or a share of
                          memory (10%).
                        properties:
                          numaNodes:
                            description: NUMANodes lists the nodes to use, such as
                              "0-1". The default is every node that has both CPUs
                              and memory.
                            x-kubernetes-int-or-string: true
                          perNUMANode:
                            description: PerNUMANode is the amount on each NUMA node.
                            x-kubernetes-int-or-string: true
                          size:
                            description: Size is the size of a page, such as 2Mi or
                              1Gi.
                            x-kubernetes-int-or-string: true
                          total:
                            description: Total is the amount on the host, spread evenly
                              over the NUMA nodes.
                            x-kubernetes-int-or-string: true
                        required:
                        - size
                        type: object
                        x-kubernetes-validations:
                        - message: set one of perNUMANode and total
                          rule: has(self.perNUMANode) != has(self.total)
                      type: array
                    include:
                      description: Include names profiles to build on where the condition
                        holds.
                      items:
                        type: string
                      maxItems: 32
                      type: array
                    kernelArguments:
                      description: |-
                        KernelArguments must be on the running kernel's command line. Their order counts. bootPolicy says whether missing
                        ones are added.
                      items:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      type: array
                    ksm:
                      description: KSM sets the merging of identical pages.
                      properties:
                        mergeAcrossNodes:
                          description: MergeAcrossNodes lets pages of different NUMA
                            nodes be merged.
                          x-kubernetes-preserve-unknown-fields: true
                        pagesToScan:
                          description: PagesToScan is the number of pages looked at
                            between sleeps.
                          x-kubernetes-int-or-string: true
                        run:
                          description: Run is 0 to stop, 1 to merge, or 2 to stop
                            and unmerge.
                          pattern: (?i)^\s*((0|1|2)\s*(\|\s*|$))*$|\$\{
                          x-kubernetes-int-or-string: true
                        sleepMilliseconds:
                          description: SleepMilliseconds is the pause between scans.
                          x-kubernetes-int-or-string: true
                      type: object
                    moduleParameters:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: ModuleParameters sets parameters of loaded modules.
                        Keys are MODULE.PARAMETER, as on the kernel's command line.
                      type: object
                    modules:
                      description: |-
                        Modules are loaded before any knob is set, with their dependencies and this profile's moduleParameters. They are
                        never unloaded.
                      items:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      type: array
                    nics:
                      description: NICs tunes physical network interfaces. A later
                        entry overrides an earlier one.
                      items:
                        description: NIC tunes some network interfaces.
                        properties:
                          channels:
                            additionalProperties:
                              description: |-
                                Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                                first that the host offers, and ${CEL} is replaced by its result.
                              x-kubernetes-int-or-string: true
                            description: Channels sets combined, rx, tx and other
                              to a count or "max". allowUnsafe must name nics.channels.
                            type: object
                          coalesce:
                            additionalProperties:
                              description: |-
                                Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                                first that the host offers, and ${CEL} is replaced by its result.
                              x-kubernetes-int-or-string: true
                            description: Coalesce sets interrupt coalescing by ethtool's
                              names, such as rx-usecs, or adaptive-rx as 0 or 1.
                            type: object
                          driver:
                            description: Driver is a glob for the name of the driver.
                            type: string
                          irqAffinity:
                            description: IRQAffinity gives CPUs, as for rps, that
                              take the NIC's interrupts. "local" is the NIC's own
                              NUMA node.
                            x-kubernetes-int-or-string: true
                          mtu:
                            description: MTU is in bytes. Changing it resets the link,
                              so allowUnsafe must name nics.mtu.
                            x-kubernetes-int-or-string: true
                          names:
                            description: Names are globs, of which one must match.
                              One that starts with "!" excludes.
                            items:
                              type: string
                            type: array
                          offloads:
                            additionalProperties:
                              description: 'Switch is a value that is on or off: a
                                boolean, one of on, off, yes, no, 1 and 0, or ${CEL}.'
                              x-kubernetes-preserve-unknown-fields: true
                            description: Offloads switches features by the kernel's
                              names (rx-gro) or ethtool's short ones (gro).
                            type: object
                          rings:
                            additionalProperties:
                              description: |-
                                Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                                first that the host offers, and ${CEL} is replaced by its result.
                              x-kubernetes-int-or-string: true
                            description: Rings sets rx, tx, rx-mini and rx-jumbo to
                              a size or "max". allowUnsafe must name nics.rings.
                            type: object
                          rps:
                            description: 'RPS gives the CPUs that process received
                              packets: a list, "local", "housekeeping", "isolated",
                              "all" or "none".'
                            x-kubernetes-int-or-string: true
                          txQueueLength:
                            description: TxQueueLength is in packets.
                            x-kubernetes-int-or-string: true
                          when:
                            description: When is a CEL condition that sees the device
                              as `disk` or `nic`, beside the facts.
                            type: string
                          xps:
                            description: XPS gives CPUs, as for rps, that are dealt
                              out over the transmit queues.
                            x-kubernetes-int-or-string: true
                        type: object
                      type: array
                    optional:
                      description: |-
                        Optional passes over any of these knobs that the host lacks or will not take, instead of refusing the profile. It
                        covers neither includes nor parts. In a map, a leading "-" does the same for one key.
                      type: boolean
                    partition:
                      description: Partition keeps interrupts and kernel workqueues
                        on a few housekeeping CPUs.
                      maxProperties: 1
                      minProperties: 1
                      properties:
                        housekeepingCPUs:
                          description: HousekeepingCPUs lists the CPUs to keep, such
                            as "0-1,16-17".
                          x-kubernetes-int-or-string: true
                        housekeepingCoresPerNUMANode:
                          description: HousekeepingCoresPerNUMANode keeps the first
                            cores of each NUMA node, with all their threads.
                          x-kubernetes-int-or-string: true
                        isolatedCPUs:
                          description: IsolatedCPUs lists the CPUs to clear; all others
                            do housekeeping.
                          x-kubernetes-int-or-string: true
                      type: object
                    requiredModules:
                      description: RequiredModules must be loaded or built in. Missing
                        ones are reported, never loaded.
                      items:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      type: array
                    scheduler:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Scheduler sets files under /sys/kernel/debug/sched,
                        such as migration_cost_ns, or their sysctls on older kernels.
                      type: object
                    sysctl:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Sysctl sets files under /proc/sys. Keys are spelled
                        as in sysctl.d(5), globs included; a named key beats a glob.
                      type: object
                    sysctlExclude:
                      description: SysctlExclude lists keys that the globs in sysctl
                        do not match.
                      items:
                        type: string
                      type: array
                    sysfs:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Sysfs sets files by their path, which starts with
                        /sys/ and may hold globs.
                      type: object
                    transparentHugepages:
                      description: TransparentHugepages sets when the kernel backs
                        ordinary memory with huge pages.
                      properties:
                        defrag:
                          description: Defrag is always, defer, defer+madvise, madvise
                            or never.
                          pattern: (?i)^\s*((always|defer|defer\+madvise|madvise|never)\s*(\|\s*|$))*$|\$\{
                          x-kubernetes-int-or-string: true
                        enabled:
                          description: Enabled is always, madvise or never.
                          pattern: (?i)^\s*((always|madvise|never)\s*(\|\s*|$))*$|\$\{
                          x-kubernetes-int-or-string: true
                        shmem:
                          description: Shmem is always, within_size, advise, never,
                            deny or force.
                          pattern: (?i)^\s*((always|within_size|advise|never|deny|force)\s*(\|\s*|$))*$|\$\{
                          x-kubernetes-int-or-string: true
                      type: object
                    units:
                      additionalProperties:
                        description: |-
                          Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                          first that the host offers, and ${CEL} is replaced by its result.
                        x-kubernetes-int-or-string: true
                      description: Units keeps systemd units "started" or "stopped".
                        A name without a suffix is a service.
                      type: object
                    when:
                      description: When is a CEL condition over the facts. Without
                        one the part always applies.
                      type: string
                  type: object
                maxItems: 128
                type: array
              priority:
                description: 'Priority decides who wins a knob that several selected
                  profiles set: the higher one, and on a tie the first name.'
                format: int32
                type: integer
              requiredModules:
                description: RequiredModules must be loaded or built in. Missing ones
                  are reported, never loaded.
                items:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                type: array
              rollout:
                description: Rollout paces every change to this profile across the
                  fleet.
                properties:
                  bootTimeout:
                    description: |-
                      BootTimeout is how long a node may take to become Ready on a new boot line, before it is rebooted into the old
                      one. The default is 5m.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  drainTimeout:
                    description: DrainTimeout is how long a drain may take before
                      the node is uncordoned and another goes first. The default is
                      15m.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  maxConcurrent:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxConcurrent is how many nodes may be changing or soaking at once: a number up to 500, or a percentage of the
                      selected nodes. The default is 50 or 10%, whichever is more.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 1 to 500, or from 1% to 100%
                      rule: 'type(self) == int ? self >= 1 && self <= 500 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                  maxRebooting:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxRebooting is how many of the profile's nodes may be cordoned for a reboot at once: a number up to 500, or a
                      percentage of the selected nodes. The default is 1.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 1 to 500, or from 1% to 100%
                      rule: 'type(self) == int ? self >= 1 && self <= 500 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                  paused:
                    description: Paused keeps every running node at the revision it
                      has.
                    type: boolean
                  soak:
                    description: Soak is how long a changed node must stay Ready before
                      it makes room for the next. The default is 90s.
                    pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$
                    type: string
                  windows:
                    description: |-
                      Windows are the times at which a node may begin to drain for a reboot. With none it may at any time.
                      A change that needs no reboot does not wait for them.
                    items:
                      description: Window is a maintenance window that comes round
                        every day or week.
                      properties:
                        days:
                          description: Days are those on which the window opens. The
                            default is every day.
                          items:
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          type: array
                          x-kubernetes-list-type: atomic
                        end:
                          description: End is the time of day at which it closes.
                            If that is not after start, it is on the next day.
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        start:
                          description: Start is the time of day at which it opens,
                            such as "22:00".
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        timeZone:
                          description: TimeZone is a name such as Europe/Berlin. The
                            default is UTC.
                          type: string
                      required:
                      - end
                      - start
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              scheduler:
                additionalProperties:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                description: Scheduler sets files under /sys/kernel/debug/sched, such
                  as migration_cost_ns, or their sysctls on older kernels.
                type: object
              sysctl:
                additionalProperties:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                description: Sysctl sets files under /proc/sys. Keys are spelled as
                  in sysctl.d(5), globs included; a named key beats a glob.
                type: object
              sysctlExclude:
                description: SysctlExclude lists keys that the globs in sysctl do
                  not match.
                items:
                  type: string
                type: array
              sysfs:
                additionalProperties:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                description: Sysfs sets files by their path, which starts with /sys/
                  and may hold globs.
                type: object
              transparentHugepages:
                description: TransparentHugepages sets when the kernel backs ordinary
                  memory with huge pages.
                properties:
                  defrag:
                    description: Defrag is always, defer, defer+madvise, madvise or
                      never.
                    pattern: (?i)^\s*((always|defer|defer\+madvise|madvise|never)\s*(\|\s*|$))*$|\$\{
                    x-kubernetes-int-or-string: true
                  enabled:
                    description: Enabled is always, madvise or never.
                    pattern: (?i)^\s*((always|madvise|never)\s*(\|\s*|$))*$|\$\{
                    x-kubernetes-int-or-string: true
                  shmem:
                    description: Shmem is always, within_size, advise, never, deny
                      or force.
                    pattern: (?i)^\s*((always|within_size|advise|never|deny|force)\s*(\|\s*|$))*$|\$\{
                    x-kubernetes-int-or-string: true
                type: object
              units:
                additionalProperties:
                  description: |-
                    Value is a knob's value, written as a whole number or a string. ">=N" is a floor and "<=N" a ceiling, "a|b" takes the
                    first that the host offers, and ${CEL} is replaced by its result.
                  x-kubernetes-int-or-string: true
                description: Units keeps systemd units "started" or "stopped". A name
                  without a suffix is a service.
                type: object
            type: object
          status:
            default:
              observedGeneration: -1
            description: Status says how the profile stands across the fleet. hostfit-controller
              writes it.
            properties:
              conditions:
                description: Conditions are Ready, Reconciling and Stalled.
                items:
                  description: Condition contains details for one aspect of the current
                    state of this API Resource.
                  properties:
                    lastTransitionTime:
                      description: |-
                        lastTransitionTime is the last time the condition transitioned from one status to another.
                        This should be when the underlying condition changed.  If that is not known, then using the time when the API field changed is acceptable.
                      format: date-time
                      type: string
                    message:
                      description: |-
                        message is a human readable message indicating details about the transition.
                        This may be an empty string.
                      maxLength: 32768
                      type: string
                    observedGeneration:
                      description: |-
                        observedGeneration represents the .metadata.generation that the condition was set based upon.
                        For instance, if .metadata.generation is currently 12, but the .status.conditions[x].observedGeneration is 9, the condition is out of date
                        with respect to the current state of the instance.
                      format: int64
                      minimum: 0
                      type: integer
                    reason:
                      description: |-
                        reason contains a programmatic identifier indicating the reason for the condition's last transition.
                        Producers of specific condition types may define expected values and meanings for this field,
                        and whether the values are considered a guaranteed API.
                        The value should be a CamelCase string.
                        This field may not be empty.
                      maxLength: 1024
                      minLength: 1
                      pattern: ^[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?$
                      type: string
                    status:
                      description: status of the condition, one of True, False, Unknown.
                      enum:
                      - "True"
                      - "False"
                      - Unknown
                      type: string
                    type:
                      description: type of condition in CamelCase or in foo.example.com/CamelCase.
                      maxLength: 316
                      pattern: ^([a-z0-9]([-a-z0-9]*[a-z0-9])?(\.[a-z0-9]([-a-z0-9]*[a-z0-9])?)*/)?(([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9])$
                      type: string
                  required:
                  - lastTransitionTime
                  - message
                  - reason
                  - status
                  - type
                  type: object
                type: array
                x-kubernetes-list-map-keys:
                - type
                x-kubernetes-list-type: map
              draining:
                description: Draining is how many nodes are being drained for a reboot.
                type: integer
              failed:
                description: Failed is how many failed or refused the revision, or
                  cannot keep it.
                type: integer
              leaving:
                description: Leaving is how many nodes the profile no longer selects
                  that still have it.
                type: integer
              observedGeneration:
                description: ObservedGeneration is the metadata.generation that this
                  status is about. It is -1 until the controller has seen the object.
                format: int64
                type: integer
              pending:
                description: Pending is how many need a module, a reboot or a restart
                  of kubelet, or cannot tell.
                type: integer
              phase:
                description: Phase is the rollout in a word, as `hostfit status` shows
                  it.
                type: string
              provenRevision:
                description: ProvenRevision is the revision that new nodes take.
                type: string
              rebooting:
                description: Rebooting is how many nodes are drained and have not
                  come back yet.
                type: integer
              revision:
                description: Revision identifies what the profile asks of a host,
                  includes and all.
                type: string
              selected:
                description: 'Selected is how many nodes the profile selects: the
                  sum of verified, soaking, waiting, pending and failed.'
                type: integer
              soaking:
                description: Soaking is how many have the revision and may still go
                  back.
                type: integer
              verified:
                description: Verified is how many of them have soaked the revision
                  and read it back.
                type: integer
              waiting:
                description: Waiting is how many do not have the revision yet.
                type: integer
            type: object
        required:
        - spec
        type: object
        x-kubernetes-validations:
        - message: the name becomes part of a label key, so it may have at most 63
            characters
          rule: size(self.metadata.name) <= 63
    served: true
    storage: true
    subresources:
      status: {}
---
# Source: hostfit/templates/definitions.yaml
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    argocd.argoproj.io/sync-options: Prune=false,Delete=false
    controller-gen.kubebuilder.io/version: v0.23.0
    helm.sh/resource-policy: keep
    kustomize.toolkit.fluxcd.io/prune: disabled
  labels:
    app.kubernetes.io/name: hostfit
  name: tuningrollouts.hostfit.dev
spec:
  group: hostfit.dev
  names:
    kind: TuningRollout
    listKind: TuningRolloutList
    plural: tuningrollouts
    singular: tuningrollout
  scope: Cluster
  versions:
  - additionalPrinterColumns:
    - jsonPath: .status.update.revision
      name: Revision
      type: string
    - jsonPath: .status.proven.revision
      name: Proven
      type: string
    - jsonPath: .status.update.halted
      name: Halted
      type: string
    - jsonPath: .status.update.waiting.reason
      name: Waiting
      type: string
    - jsonPath: .metadata.creationTimestamp
      name: Age
      type: date
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          TuningRollout is what hostfit-controller remembers of the TuningProfile of the same name: the proven revision,
          the failures and any halt. Agents read it. It outlives its profile until the last host is restored.
        properties:
          apiVersion:
            description: |-
              APIVersion defines the versioned schema of this representation of an object.
              Servers should convert recognized schemas to the latest internal value, and
              may reject unrecognized values.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#resources
            type: string
          kind:
            description: |-
              Kind is a string value representing the REST resource this object represents.
              Servers may infer this from the endpoint the client submits requests to.
              Cannot be updated.
              In CamelCase.
              More info: https://git.k8s.io/community/contributors/devel/sig-architecture/api-conventions.md#types-kinds
            type: string
          metadata:
            type: object
          status:
            description: Status is the record. It changes a few times in a rollout,
              and not with each node.
            properties:
              deletedAt:
                description: DeletedAt is when the profile was first seen to be gone.
                format: date-time
                type: string
              fallback:
                description: Fallback is the revision that was proven before. It takes
                  the place of proven if that halts before it is on every node.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              pace:
                description: Pace is the profile's last spec.rollout, which also paces
                  its removal once it is deleted.
                properties:
                  bootTimeout:
                    description: |-
                      BootTimeout is how long a node may take to become Ready on a new boot line, before it is rebooted into the old
                      one. The default is 5m.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  drainTimeout:
                    description: DrainTimeout is how long a drain may take before
                      the node is uncordoned and another goes first. The default is
                      15m.
                    pattern: ^([0-9]+(\.[0-9]+)?(ms|s|m|h))+$
                    type: string
                  maxConcurrent:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxConcurrent is how many nodes may be changing or soaking at once: a number up to 500, or a percentage of the
                      selected nodes. The default is 50 or 10%, whichever is more.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 1 to 500, or from 1% to 100%
                      rule: 'type(self) == int ? self >= 1 && self <= 500 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                  maxRebooting:
                    anyOf:
                    - type: integer
                    - type: string
                    description: |-
                      MaxRebooting is how many of the profile's nodes may be cordoned for a reboot at once: a number up to 500, or a
                      percentage of the selected nodes. The default is 1.
                    x-kubernetes-int-or-string: true
                    x-kubernetes-validations:
                    - message: must be from 1 to 500, or from 1% to 100%
                      rule: 'type(self) == int ? self >= 1 && self <= 500 : self.matches(''^(100|[1-9][0-9]?)%$'')'
                  paused:
                    description: Paused keeps every running node at the revision it
                      has.
                    type: boolean
                  soak:
                    description: Soak is how long a changed node must stay Ready before
                      it makes room for the next. The default is 90s.
                    pattern: ^(0|([0-9]+(\.[0-9]+)?(ms|s|m|h))+)$
                    type: string
                  windows:
                    description: |-
                      Windows are the times at which a node may begin to drain for a reboot. With none it may at any time.
                      A change that needs no reboot does not wait for them.
                    items:
                      description: Window is a maintenance window that comes round
                        every day or week.
                      properties:
                        days:
                          description: Days are those on which the window opens. The
                            default is every day.
                          items:
                            enum:
                            - Mon
                            - Tue
                            - Wed
                            - Thu
                            - Fri
                            - Sat
                            - Sun
                            type: string
                          maxItems: 7
                          type: array
                          x-kubernetes-list-type: atomic
                        end:
                          description: End is the time of day at which it closes.
                            If that is not after start, it is on the next day.
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        start:
                          description: Start is the time of day at which it opens,
                            such as "22:00".
                          pattern: ^([01]?[0-9]|2[0-3]):[0-5][0-9]$
                          type: string
                        timeZone:
                          description: TimeZone is a name such as Europe/Berlin. The
                            default is UTC.
                          type: string
                      required:
                      - end
                      - start
                      type: object
                    maxItems: 32
                    type: array
                    x-kubernetes-list-type: atomic
                type: object
              profileUID:
                description: ProfileUID is the profile's. One that is created again
                  with other content starts with nothing proven.
                type: string
              proven:
                description: Proven is the revision that new nodes take, with its
                  content. Every group of nodes that wanted it has proven it.
                type: object
                x-kubernetes-preserve-unknown-fields: true
              removal:
                description: Removal is the rollout that takes the profile off the
                  nodes that it no longer selects.
                properties:
                  cause:
                    description: Cause names one node that failed, and why.
                    type: string
                  clusterOutageUntil:
                    description: |-
                      ClusterOutageUntil is the end of the last outage that the change did not cause. A node that was disconnected
                      before that time does not count as failed.
                    format: date-time
                    type: string
                  completed:
                    description: Completed is set once the revision has been in force
                      on every node that the profile selected.
                    type: boolean
                  failures:
                    description: Failures are the nodes that count against the change,
                      whether or not they still exist.
                    items:
                      description: Failure is a node that counts against a change.
                      properties:
                        group:
                          description: Group is equal on nodes that would get the
                            same writes.
                          type: string
                        node:
                          description: Node is its name.
                          type: string
                        unresponsive:
                          description: Unresponsive is set when the node went NotReady
                            or stopped reporting in its turn. A result from the node
                            replaces that.
                          type: boolean
                      required:
                      - node
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  halted:
                    description: Halted says why no more nodes may try. Only a new
                      revision or `hostfit resume` clears it.
                    type: string
                  mayTaint:
                    description: MayTaint names the running nodes, three at most,
                      that may take the failure taint while the revision is unproven.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  outageCheck:
                    description: OutageCheck is open while the controller finds out
                      whether a node that lost the API server in its turn was the
                      only one.
                    properties:
                      deadline:
                        description: Deadline is when the outage counts as a failure
                          of the change, if no other node has reported it too.
                        format: date-time
                        type: string
                      outage:
                        description: Outage is when the changing node was disconnected.
                        properties:
                          from:
                            description: From is when it began.
                            format: date-time
                            type: string
                          until:
                            description: Until is when it ended.
                            format: date-time
                            type: string
                        required:
                        - from
                        - until
                        type: object
                    required:
                    - deadline
                    - outage
                    type: object
                  removal:
                    description: Removal is set when the profile is taken away.
                    type: boolean
                  retry:
                    description: Retry is the profile's hostfit.dev/retry annotation.
                      A new value makes a new change, with a clean record.
                    type: string
                  revision:
                    description: Revision is the profile's current one. It is empty
                      for a profile that was deleted.
                    type: string
                  since:
                    description: Since is when the controller first saw the change.
                    format: date-time
                    type: string
                  waiting:
                    description: Waiting says what nodes that have asked for a turn
                      are waiting for.
                    properties:
                      message:
                        description: Message says it in a sentence that starts with
                          "waiting", and names the nodes that hold the others up.
                        type: string
                      reason:
                        description: Reason is Canary, Wave, Reboots, Window, Drain,
                          Unresponsive or NotReady.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                type: object
              renewBy:
                description: |-
                  RenewBy is when the controller will have written again, if nodes are still waiting. After it they say that the
                  controller is missing.
                format: date-time
                type: string
              update:
                description: Update is the rollout of the current revision to the
                  nodes that the profile selects.
                properties:
                  cause:
                    description: Cause names one node that failed, and why.
                    type: string
                  clusterOutageUntil:
                    description: |-
                      ClusterOutageUntil is the end of the last outage that the change did not cause. A node that was disconnected
                      before that time does not count as failed.
                    format: date-time
                    type: string
                  completed:
                    description: Completed is set once the revision has been in force
                      on every node that the profile selected.
                    type: boolean
                  failures:
                    description: Failures are the nodes that count against the change,
                      whether or not they still exist.
                    items:
                      description: Failure is a node that counts against a change.
                      properties:
                        group:
                          description: Group is equal on nodes that would get the
                            same writes.
                          type: string
                        node:
                          description: Node is its name.
                          type: string
                        unresponsive:
                          description: Unresponsive is set when the node went NotReady
                            or stopped reporting in its turn. A result from the node
                            replaces that.
                          type: boolean
                      required:
                      - node
                      type: object
                    type: array
                    x-kubernetes-list-type: atomic
                  halted:
                    description: Halted says why no more nodes may try. Only a new
                      revision or `hostfit resume` clears it.
                    type: string
                  mayTaint:
                    description: MayTaint names the running nodes, three at most,
                      that may take the failure taint while the revision is unproven.
                    items:
                      type: string
                    type: array
                    x-kubernetes-list-type: atomic
                  outageCheck:
                    description: OutageCheck is open while the controller finds out
                      whether a node that lost the API server in its turn was the
                      only one.
                    properties:
                      deadline:
                        description: Deadline is when the outage counts as a failure
                          of the change, if no other node has reported it too.
                        format: date-time
                        type: string
                      outage:
                        description: Outage is when the changing node was disconnected.
                        properties:
                          from:
                            description: From is when it began.
                            format: date-time
                            type: string
                          until:
                            description: Until is when it ended.
                            format: date-time
                            type: string
                        required:
                        - from
                        - until
                        type: object
                    required:
                    - deadline
                    - outage
                    type: object
                  removal:
                    description: Removal is set when the profile is taken away.
                    type: boolean
                  retry:
                    description: Retry is the profile's hostfit.dev/retry annotation.
                      A new value makes a new change, with a clean record.
                    type: string
                  revision:
                    description: Revision is the profile's current one. It is empty
                      for a profile that was deleted.
                    type: string
                  since:
                    description: Since is when the controller first saw the change.
                    format: date-time
                    type: string
                  waiting:
                    description: Waiting says what nodes that have asked for a turn
                      are waiting for.
                    properties:
                      message:
                        description: Message says it in a sentence that starts with
                          "waiting", and names the nodes that hold the others up.
                        type: string
                      reason:
                        description: Reason is Canary, Wave, Reboots, Window, Drain,
                          Unresponsive or NotReady.
                        type: string
                    required:
                    - message
                    - reason
                    type: object
                type: object
            type: object
        type: object
    served: true
    storage: true
    subresources: {}

---
# Source: hostfit/templates/controller/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hostfit-controller
  labels:
    app.kubernetes.io/name: hostfit
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch]
  - apiGroups: [hostfit.dev]
    resources: [noderules, tuningprofiles]
    verbs: [list, watch]
  - apiGroups: [hostfit.dev]
    resources: [noderules/status, tuningprofiles/status]
    verbs: [patch]
  # A node's turn is an annotation on its report.
  - apiGroups: [hostfit.dev]
    resources: [nodereports]
    verbs: [get, list, watch, patch]
  - apiGroups: [hostfit.dev]
    resources: [tuningrollouts]
    verbs: [list, watch, create, update, delete]
  - apiGroups: [admissionregistration.k8s.io]
    resources: [validatingwebhookconfigurations]
    resourceNames: [hostfit]
    verbs: [list, watch, update]
---
# Source: hostfit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hostfit
  labels:
    app.kubernetes.io/name: hostfit
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [get, list, watch, patch]
  - apiGroups: [""]
    resources: [nodes/status]
    verbs: [patch]
  - apiGroups: [hostfit.dev]
    resources: [noderules, tuningprofiles, tuningrollouts]
    verbs: [list, watch]
  - apiGroups: [hostfit.dev]
    resources: [nodereports]
    verbs: [get, list, watch, create, update, delete]
  # To tell a deleted rule or profile from a deleted CRD.
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [noderules.hostfit.dev, tuningprofiles.hostfit.dev]
    verbs: [get]
---
# Source: hostfit/templates/viewer.yaml
# What `hostfit why`, `hostfit status` and `hostfit plan --cluster` read. It is bound to nobody.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hostfit-viewer
  labels:
    app.kubernetes.io/name: hostfit
rules:
  - apiGroups: [""]
    resources: [nodes, pods, events, limitranges]
    verbs: [get, list, watch]
  - apiGroups: [topology.node.k8s.io]
    resources: [noderesourcetopologies]
    verbs: [get, list, watch]
  - apiGroups: [node.k8s.io]
    resources: [runtimeclasses]
    verbs: [get]
  - apiGroups: [resource.k8s.io]
    resources: [deviceclasses, resourceslices]
    verbs: [list]
  - apiGroups: [hostfit.dev]
    resources: [noderules, tuningprofiles, tuningrollouts, nodereports]
    verbs: [get, list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch]

---
# Source: hostfit/templates/controller/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hostfit-controller
  labels:
    app.kubernetes.io/name: hostfit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hostfit-controller}
subjects:
  - {kind: ServiceAccount, name: hostfit-controller, namespace: "hostfit"}
---
# Source: hostfit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hostfit
  labels:
    app.kubernetes.io/name: hostfit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hostfit}
subjects:
  - {kind: ServiceAccount, name: hostfit, namespace: "hostfit"}
---
# Source: hostfit/templates/controller/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hostfit-controller
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
rules:
  # To say which nodes have no agent.
  - apiGroups: [""]
    resources: [pods]
    verbs: [list, watch]
  - apiGroups: [""]
    resources: [configmaps]
    resourceNames: [hostfit-controller]
    verbs: [list, watch]
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    resourceNames: [hostfit-controller]
    verbs: [get, update]
  # To create that Lease, and to take the halts over from the rollout slots of version 0.1.
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [create, list, watch, delete]
---
# Source: hostfit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hostfit-leases
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
rules:
  - apiGroups: [coordination.k8s.io]
    resources: [leases]
    verbs: [get, list, watch, create, update, delete]
---
# Source: hostfit/templates/rbac.yaml
# Kubernetes keeps the Events of Nodes in the default namespace.
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: hostfit-events
  namespace: default
  labels:
    app.kubernetes.io/name: hostfit
rules:
  - apiGroups: [""]
    resources: [events]
    verbs: [create]
---
# Source: hostfit/templates/controller/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hostfit-controller
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hostfit-controller}
subjects:
  - {kind: ServiceAccount, name: hostfit-controller, namespace: "hostfit"}
---
# Source: hostfit/templates/controller/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hostfit-controller-events
  namespace: "default"
  labels:
    app.kubernetes.io/name: hostfit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hostfit-events}
subjects:
  - {kind: ServiceAccount, name: hostfit-controller, namespace: "hostfit"}

---
# Source: hostfit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hostfit-leases
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hostfit-leases}
subjects:
  - {kind: ServiceAccount, name: hostfit, namespace: "hostfit"}
---
# Source: hostfit/templates/rbac.yaml
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: hostfit-events
  namespace: default
  labels:
    app.kubernetes.io/name: hostfit
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: hostfit-events}
subjects:
  - {kind: ServiceAccount, name: hostfit, namespace: "hostfit"}

---
# Source: hostfit/templates/controller/webhook.yaml
apiVersion: v1
kind: Service
metadata:
  name: hostfit-controller
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
spec:
  selector:
    app.kubernetes.io/name: hostfit-controller
  ports:
    - {name: webhook, port: 443, targetPort: webhook}
---
# Source: hostfit/templates/daemonset.yaml
apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: hostfit
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: hostfit
  updateStrategy:
    type: RollingUpdate
    rollingUpdate:
      # Two agents on one host would contend for its journal and its port.
      maxSurge: 0
      maxUnavailable: 10%
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hostfit
    spec:
      serviceAccountName: hostfit
      priorityClassName: system-node-critical
      # net.* sysctls, links and uevents belong to a network namespace.
      hostNetwork: true
      # kernel.shm*, kernel.msg*, kernel.sem and fs.mqueue.* belong to the writer's IPC namespace.
      hostIPC: true
      enableServiceLinks: false
      tolerations:
        - operator: Exists
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: agent
          image: "hostfit:0.2.0"
          imagePullPolicy: IfNotPresent
          args:
            - agent
            - --root=/host
            - --namespace=hostfit
            - --listen=127.0.0.1:9753
            - --resync=60s
            - --log-level=info
          env:
            - name: NODE_NAME
              valueFrom: {fieldRef: {fieldPath: spec.nodeName}}
            - name: GOMAXPROCS
              valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: "1"}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory, divisor: "1"}}
            - {name: GOGC, value: "50"}
          startupProbe:
            httpGet: {host: 127.0.0.1, port: 9753, path: /healthz}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {host: 127.0.0.1, port: 9753, path: /healthz}
            periodSeconds: 60
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {host: 127.0.0.1, port: 9753, path: /readyz}
            periodSeconds: 15
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              cpu: "1"
              memory: 256Mi
            requests:
              cpu: 10m
              memory: 32Mi
          securityContext:
            allowPrivilegeEscalation: false
            capabilities:
              add:
              - NET_ADMIN
              - SYS_ADMIN
              drop:
              - ALL
            privileged: false
            readOnlyRootFilesystem: true
            runAsUser: 0
            seLinuxOptions:
              type: spc_t
            seccompProfile:
              type: RuntimeDefault
          volumeMounts:
            - {name: proc, mountPath: /host/proc}
            - {name: sys, mountPath: /host/sys}
            - {name: state, mountPath: /host/var/lib/hostfit}
            - {name: host-0, mountPath: "/host/etc", readOnly: true, recursiveReadOnly: IfPossible}
            - {name: host-1, mountPath: "/host/usr", readOnly: true, recursiveReadOnly: IfPossible}
            - {name: host-2, mountPath: "/host/lib", readOnly: true, recursiveReadOnly: IfPossible}
            - {name: host-3, mountPath: "/host/boot", readOnly: true, recursiveReadOnly: IfPossible}
            - {name: tool-output, mountPath: /host/run/hostfit}
            - {name: run-dbus, mountPath: /host/run/dbus, readOnly: true}
            - {name: run-sysctl-d, mountPath: /host/run/sysctl.d, readOnly: true}
            - {name: run-tuned, mountPath: /host/run/tuned, readOnly: true}
      volumes:
        - {name: proc, hostPath: {path: /proc, type: Directory}}
        - {name: sys, hostPath: {path: /sys, type: Directory}}
        - {name: state, hostPath: {path: /var/lib/hostfit, type: DirectoryOrCreate}}
        - {name: host-0, hostPath: {path: "/etc"}}
        - {name: host-1, hostPath: {path: "/usr"}}
        - {name: host-2, hostPath: {path: "/lib"}}
        - {name: host-3, hostPath: {path: "/boot"}}
        # What modprobe and the boot loader's tools print. The host's systemd runs them.
        - {name: tool-output, hostPath: {path: /run/hostfit, type: DirectoryOrCreate}}
        # A host without systemd or TuneD gets an empty folder.
        - {name: run-dbus, hostPath: {path: /run/dbus, type: DirectoryOrCreate}}
        - {name: run-sysctl-d, hostPath: {path: /run/sysctl.d, type: DirectoryOrCreate}}
        - {name: run-tuned, hostPath: {path: /run/tuned, type: DirectoryOrCreate}}

---
# Source: hostfit/templates/controller/deployment.yaml
apiVersion: apps/v1
kind: Deployment
metadata:
  name: hostfit-controller
  namespace: "hostfit"
  labels:
    app.kubernetes.io/name: hostfit
spec:
  replicas: 1
  selector:
    matchLabels:
      app.kubernetes.io/name: hostfit-controller
  template:
    metadata:
      labels:
        app.kubernetes.io/name: hostfit-controller
    spec:
      serviceAccountName: hostfit-controller
      priorityClassName: system-cluster-critical
      enableServiceLinks: false
      tolerations:
        # hostfit's own taints may be on every node, and must not keep it from running.
        - {key: hostfit.dev/starting, operator: Exists}
        - {key: startup-taint.cluster-autoscaler.kubernetes.io/hostfit, operator: Exists}
        - {key: hostfit.dev/tuning-failed, operator: Exists}
        # Rollouts stand still while its node is down, so it moves after one minute and not the usual five.
        - {key: node.kubernetes.io/not-ready, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
        - {key: node.kubernetes.io/unreachable, operator: Exists, effect: NoExecute, tolerationSeconds: 60}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              app.kubernetes.io/name: hostfit-controller
      nodeSelector:
        kubernetes.io/os: linux
      containers:
        - name: controller
          image: "hostfit:0.2.0"
          imagePullPolicy: IfNotPresent
          command: [/hostfit-controller]
          args:
            - --namespace=hostfit
            - --listen=:9755
            - --webhook-listen=:9756
            - --log-level=info
          env:
            - name: POD_NAME
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
            - name: GOMEMLIMIT
              valueFrom: {resourceFieldRef: {resource: limits.memory}}
          ports:
            - {name: metrics, containerPort: 9755}
            - {name: webhook, containerPort: 9756}
          startupProbe:
            httpGet: {port: metrics, path: /healthz}
            periodSeconds: 1
            timeoutSeconds: 5
            failureThreshold: 300
          livenessProbe:
            httpGet: {port: metrics, path: /healthz}
            periodSeconds: 60
            timeoutSeconds: 5
          readinessProbe:
            httpGet: {port: metrics, path: /readyz}
            periodSeconds: 5
            timeoutSeconds: 5
          terminationMessagePolicy: FallbackToLogsOnError
          resources:
            limits:
              memory: 512Mi
            requests:
              cpu: 20m
              memory: 64Mi
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            runAsNonRoot: true
            runAsUser: 65534
            runAsGroup: 65534
            capabilities: {drop: [ALL]}
            seccompProfile: {type: RuntimeDefault}
---
# Source: hostfit/templates/controller/webhook.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: hostfit
  labels:
    app.kubernetes.io/name: hostfit
webhooks:
  - name: validate.hostfit.dev
    # The controller adds caBundle. It is left out here, not empty, so that Helm, Argo CD and Flux leave it alone.
    clientConfig:
      service: {name: hostfit-controller, namespace: "hostfit", path: /validate, port: 443}
    rules:
      - {apiGroups: [hostfit.dev], apiVersions: [v1alpha1], resources: [noderules, tuningprofiles], operations: [CREATE, UPDATE], scope: Cluster}
    # A fix must go in while the controller is away. A wrong object that gets in changes no node, and becomes Stalled.
    failurePolicy: Ignore
    timeoutSeconds: 3
    sideEffects: None
    admissionReviewVersions: [v1]

---
# Source: hostfit/templates/confinement/controller.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: hostfit-controller
  labels:
    app.kubernetes.io/name: hostfit
spec:
  failurePolicy: Fail
  matchConditions:
    - name: account
      expression: request.userInfo.username == 'system:serviceaccount:hostfit:hostfit-controller'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('(no node)')
    - name: changedAnnotations
      expression: >-
        (dyn(object).?metadata.?annotations.orValue({}) == dyn(oldObject).?metadata.?annotations.orValue({}) ? [] :
        dyn(object).?metadata.?annotations.orValue({}).filter(k, dyn(object).?metadata.?annotations.orValue({})[?k] != dyn(oldObject).?metadata.?annotations.orValue({})[?k]) +
        dyn(oldObject).?metadata.?annotations.orValue({}).filter(k, !(k in dyn(object).?metadata.?annotations.orValue({}))))
    - name: changedMetadata
      expression: >-
        (dyn(object).?metadata.orValue({}) == dyn(oldObject).?metadata.orValue({}) ? [] :
        dyn(object).?metadata.orValue({}).filter(k, dyn(object).?metadata.orValue({})[?k] != dyn(oldObject).?metadata.orValue({})[?k]) +
        dyn(oldObject).?metadata.orValue({}).filter(k, !(k in dyn(object).?metadata.orValue({}))))
    - name: changedSpec
      expression: >-
        (dyn(object).?spec.orValue({}) == dyn(oldObject).?spec.orValue({}) ? [] :
        dyn(object).?spec.orValue({}).filter(k, dyn(object).?spec.orValue({})[?k] != dyn(oldObject).?spec.orValue({})[?k]) +
        dyn(oldObject).?spec.orValue({}).filter(k, !(k in dyn(object).?spec.orValue({}))))
    - name: onlyAnnotations
      expression: variables.changedMetadata.all(k, k in ['annotations', 'managedFields', 'resourceVersion', 'generation'])
    - name: kind
      expression: request.kind.kind
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes], operations: [UPDATE]}
      - {apiGroups: [hostfit.dev], apiVersions: ["*"], resources: [nodereports], operations: [UPDATE]}
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: [CREATE, DELETE]}
      - {apiGroups: [admissionregistration.k8s.io], apiVersions: [v1], resources: [validatingwebhookconfigurations], operations: [UPDATE]}
  validations:
    - expression: >-
        variables.kind != 'Node' || variables.onlyAnnotations &&
        variables.changedAnnotations.all(k, k == 'hostfit.dev/cordoned') && variables.changedSpec.all(k, k == 'unschedulable')
      message: the controller may only cordon and uncordon a Node
      reason: Forbidden
    # The generation of a report counts the changes to all but its metadata.
    - expression: >-
        variables.kind != 'NodeReport' || variables.onlyAnnotations &&
        variables.changedAnnotations.all(k, k == 'hostfit.dev/turns') && object.metadata.generation == oldObject.metadata.generation
      message: the controller may change nothing in a NodeReport but its turns
      reason: Forbidden
    - expression: >-
        variables.kind != 'Lease' ||
        (object == null ? oldObject.metadata.name.startsWith('slot-') : object.metadata.name == 'hostfit-controller')
      message: the controller may create only its own Lease, and delete only rollout slots
      reason: Forbidden
    # Whoever may point a webhook at other kinds, or at another address, can read every Secret that is written.
    - expression: >-
        variables.kind != 'ValidatingWebhookConfiguration' ||
        dyn(object).webhooks.size() == 1 && dyn(oldObject).webhooks.size() == 1 &&
        (dyn(object).?webhooks[?0].orValue({}) == dyn(oldObject).?webhooks[?0].orValue({}) ? [] :
        dyn(object).?webhooks[?0].orValue({}).filter(k, dyn(object).?webhooks[?0].orValue({})[?k] != dyn(oldObject).?webhooks[?0].orValue({})[?k]) +
        dyn(oldObject).?webhooks[?0].orValue({}).filter(k, !(k in dyn(object).?webhooks[?0].orValue({})))).all(k, k == 'clientConfig') &&
        (dyn(object).?webhooks[?0].?clientConfig.orValue({}) == dyn(oldObject).?webhooks[?0].?clientConfig.orValue({}) ? [] :
        dyn(object).?webhooks[?0].?clientConfig.orValue({}).filter(k, dyn(object).?webhooks[?0].?clientConfig.orValue({})[?k] != dyn(oldObject).?webhooks[?0].?clientConfig.orValue({})[?k]) +
        dyn(oldObject).?webhooks[?0].?clientConfig.orValue({}).filter(k, !(k in dyn(object).?webhooks[?0].?clientConfig.orValue({})))).all(k, k == 'caBundle')
      message: the controller may change nothing in its webhook but the CA bundle
      reason: Forbidden

---
# Source: hostfit/templates/confinement/events.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: hostfit-events
  labels:
    app.kubernetes.io/name: hostfit
spec:
  failurePolicy: Fail
  matchConditions:
    - name: account
      expression: request.userInfo.username == 'system:serviceaccount:hostfit:hostfit'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('(no node)')
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE]}
  validations:
    - expression: object.involvedObject.kind == 'Node' && object.involvedObject.name == variables.node
      messageExpression: "'the agent of ' + variables.node + ' may record Events only about its own Node'"
      reason: Forbidden
    - expression: >-
        object == null ||
        object.metadata.?ownerReferences.orValue([]).all(o, o.apiVersion == 'v1' && o.kind == 'Node' && o.name == variables.node) &&
        object.metadata.?finalizers.orValue([]) == (oldObject == null ? [] : oldObject.metadata.?finalizers.orValue([]))
      message: an agent may name only its own Node as an owner, and may change no finalizer
      reason: Forbidden

---
# Source: hostfit/templates/confinement/leases.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: hostfit-leases
  labels:
    app.kubernetes.io/name: hostfit
spec:
  failurePolicy: Fail
  matchConditions:
    - name: account
      expression: request.userInfo.username == 'system:serviceaccount:hostfit:hostfit'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('(no node)')
    - name: lease
      expression: "object == null ? oldObject : object"
    - name: kind
      expression: variables.lease.metadata.?labels[?'hostfit.dev/lease'].orValue('')
    - name: holder
      expression: variables.lease.spec.?holderIdentity.orValue('')
    - name: oldHolder
      expression: "oldObject == null ? variables.node : oldObject.spec.?holderIdentity.orValue('')"
  matchConstraints:
    resourceRules:
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: [CREATE, UPDATE, DELETE]}
  validations:
    - expression: variables.kind == 'taint' && variables.lease.metadata.name.matches('^taint-[0-9a-z]+-[0-9]+$')
      message: an agent may write only places under a taint cap
      reason: Forbidden
    - expression: variables.holder == variables.node && variables.oldHolder == variables.node
      messageExpression: "'the agent of ' + variables.node + ' may write only its own place under a taint cap'"
      reason: Forbidden
    - expression: >-
        object == null ||
        object.metadata.?ownerReferences.orValue([]).all(o, o.apiVersion == 'v1' && o.kind == 'Node' && o.name == variables.node) &&
        object.metadata.?finalizers.orValue([]) == (oldObject == null ? [] : oldObject.metadata.?finalizers.orValue([]))
      message: an agent may name only its own Node as an owner, and may change no finalizer
      reason: Forbidden

---
# Source: hostfit/templates/confinement/nodes.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: hostfit-nodes
  labels:
    app.kubernetes.io/name: hostfit
spec:
  failurePolicy: Fail
  matchConditions:
    - name: account
      expression: request.userInfo.username == 'system:serviceaccount:hostfit:hostfit'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('(no node)')
    - name: changedAllocatable
      expression: >-
        (dyn(object).?status.?allocatable.orValue({}) == dyn(oldObject).?status.?allocatable.orValue({}) ? [] :
        dyn(object).?status.?allocatable.orValue({}).filter(k, dyn(object).?status.?allocatable.orValue({})[?k] != dyn(oldObject).?status.?allocatable.orValue({})[?k]) +
        dyn(oldObject).?status.?allocatable.orValue({}).filter(k, !(k in dyn(object).?status.?allocatable.orValue({}))))
    - name: changedAnnotations
      expression: >-
        (dyn(object).?metadata.?annotations.orValue({}) == dyn(oldObject).?metadata.?annotations.orValue({}) ? [] :
        dyn(object).?metadata.?annotations.orValue({}).filter(k, dyn(object).?metadata.?annotations.orValue({})[?k] != dyn(oldObject).?metadata.?annotations.orValue({})[?k]) +
        dyn(oldObject).?metadata.?annotations.orValue({}).filter(k, !(k in dyn(object).?metadata.?annotations.orValue({}))))
    - name: changedCapacity
      expression: >-
        (dyn(object).?status.?capacity.orValue({}) == dyn(oldObject).?status.?capacity.orValue({}) ? [] :
        dyn(object).?status.?capacity.orValue({}).filter(k, dyn(object).?status.?capacity.orValue({})[?k] != dyn(oldObject).?status.?capacity.orValue({})[?k]) +
        dyn(oldObject).?status.?capacity.orValue({}).filter(k, !(k in dyn(object).?status.?capacity.orValue({}))))
    - name: changedLabels
      expression: >-
        (dyn(object).?metadata.?labels.orValue({}) == dyn(oldObject).?metadata.?labels.orValue({}) ? [] :
        dyn(object).?metadata.?labels.orValue({}).filter(k, dyn(object).?metadata.?labels.orValue({})[?k] != dyn(oldObject).?metadata.?labels.orValue({})[?k]) +
        dyn(oldObject).?metadata.?labels.orValue({}).filter(k, !(k in dyn(object).?metadata.?labels.orValue({}))))
    - name: changedMetadata
      expression: >-
        (dyn(object).?metadata.orValue({}) == dyn(oldObject).?metadata.orValue({}) ? [] :
        dyn(object).?metadata.orValue({}).filter(k, dyn(object).?metadata.orValue({})[?k] != dyn(oldObject).?metadata.orValue({})[?k]) +
        dyn(oldObject).?metadata.orValue({}).filter(k, !(k in dyn(object).?metadata.orValue({}))))
    - name: changedSpec
      expression: >-
        (dyn(object).?spec.orValue({}) == dyn(oldObject).?spec.orValue({}) ? [] :
        dyn(object).?spec.orValue({}).filter(k, dyn(object).?spec.orValue({})[?k] != dyn(oldObject).?spec.orValue({})[?k]) +
        dyn(oldObject).?spec.orValue({}).filter(k, !(k in dyn(object).?spec.orValue({}))))
    - name: changedStatus
      expression: >-
        (dyn(object).?status.orValue({}) == dyn(oldObject).?status.orValue({}) ? [] :
        dyn(object).?status.orValue({}).filter(k, dyn(object).?status.orValue({})[?k] != dyn(oldObject).?status.orValue({})[?k]) +
        dyn(oldObject).?status.orValue({}).filter(k, !(k in dyn(object).?status.orValue({}))))
    - name: foreignKeys
      expression: >-
        (variables.changedLabels + variables.changedAnnotations + variables.changedCapacity + variables.changedAllocatable)
        .filter(k, !k.matches(r'^([^/]+\.)?(hostfit\.dev)/'))
    - name: foreignFields
      expression: >-
        variables.changedMetadata.filter(k, !(k in ['labels', 'annotations', 'managedFields', 'resourceVersion', 'generation'])) +
        variables.changedSpec.filter(k, k != 'taints') +
        variables.changedStatus.filter(k, !(k in ['capacity', 'allocatable', 'conditions']))
    - name: gates
      expression: "['hostfit.dev/starting', 'startup-taint.cluster-autoscaler.kubernetes.io/hostfit']"
    - name: ourConditions
      expression: >-
        ["HostTuned","RebootRequired","KernelDeadlock","ReadonlyFilesystem","XfsShutdown","CperHardwareErrorFatal"]
    - name: taints
      expression: object.spec.?taints.orValue([])
    - name: oldTaints
      expression: oldObject.spec.?taints.orValue([])
  matchConstraints:
    resourceRules:
      # The status subresource can change labels and annotations too.
      - {apiGroups: [""], apiVersions: [v1], resources: [nodes, nodes/status], operations: [UPDATE]}
  validations:
    - expression: object.metadata.name == variables.node
      messageExpression: "'the agent of ' + variables.node + ' may change only its own Node'"
      reason: Forbidden
    - expression: variables.foreignKeys.size() == 0
      messageExpression: "'an agent may not change ' + variables.foreignKeys[0] + ': see the chart value allowedPrefixes'"
      reason: Forbidden
    - expression: "!('hostfit.dev/cordoned' in variables.changedAnnotations)"
      message: only the controller may mark a cordon as hostfit's
      reason: Forbidden
    - expression: variables.foreignFields.size() == 0
      messageExpression: "'an agent may not change the field ' + variables.foreignFields[0]"
      reason: Forbidden
    - expression: >-
        variables.taints.filter(t, !t.key.matches(r'^([^/]+\.)?(hostfit\.dev)/') && !(t.key in variables.gates)) ==
        variables.oldTaints.filter(t, !t.key.matches(r'^([^/]+\.)?(hostfit\.dev)/') && !(t.key in variables.gates))
      message: "an agent may not change this taint: see the chart value allowedPrefixes"
      reason: Forbidden
    - expression: variables.taints.all(t, !(t.key in variables.gates) || t in variables.oldTaints)
      message: an agent may only lift the start-up taint
      reason: Forbidden
    - expression: >-
        object.status.?conditions.orValue([]).filter(c, !(c.type in variables.ourConditions || c.type.matches(r'^([^/]+\.)?(hostfit\.dev)/'))) ==
        oldObject.status.?conditions.orValue([]).filter(c, !(c.type in variables.ourConditions || c.type.matches(r'^([^/]+\.)?(hostfit\.dev)/')))
      message: "an agent may not change this condition: see the chart values allowedPrefixes and allowedConditions"
      reason: Forbidden

---
# Source: hostfit/templates/confinement/reports.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: hostfit-reports
  labels:
    app.kubernetes.io/name: hostfit
spec:
  failurePolicy: Fail
  matchConditions:
    - name: account
      expression: request.userInfo.username == 'system:serviceaccount:hostfit:hostfit'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('(no node)')
  matchConstraints:
    resourceRules:
      - {apiGroups: [hostfit.dev], apiVersions: ["*"], resources: [nodereports], operations: [CREATE, UPDATE, DELETE]}
  validations:
    - expression: "(object == null ? oldObject : object).metadata.name == variables.node"
      messageExpression: "'the agent of ' + variables.node + ' may write only its own NodeReport'"
      reason: Forbidden
    - expression: >-
        object == null || object.metadata.?annotations[?'hostfit.dev/turns'] ==
        (oldObject == null ? optional.none() : oldObject.metadata.?annotations[?'hostfit.dev/turns'])
      message: only the controller may give or change a turn
      reason: Forbidden
    - expression: >-
        object == null ||
        object.metadata.?ownerReferences.orValue([]).all(o, o.apiVersion == 'v1' && o.kind == 'Node' && o.name == variables.node) &&
        object.metadata.?finalizers.orValue([]) == (oldObject == null ? [] : oldObject.metadata.?finalizers.orValue([]))
      message: an agent may name only its own Node as an owner, and may change no finalizer
      reason: Forbidden

---
# Source: hostfit/templates/confinement/controller.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: hostfit-controller
  labels:
    app.kubernetes.io/name: hostfit
spec:
  policyName: hostfit-controller
  validationActions: [Deny]
---
# Source: hostfit/templates/confinement/events.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: hostfit-events
  labels:
    app.kubernetes.io/name: hostfit
spec:
  policyName: hostfit-events
  validationActions: [Deny]
---
# Source: hostfit/templates/confinement/leases.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: hostfit-leases
  labels:
    app.kubernetes.io/name: hostfit
spec:
  policyName: hostfit-leases
  validationActions: [Deny]
---
# Source: hostfit/templates/confinement/nodes.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: hostfit-nodes
  labels:
    app.kubernetes.io/name: hostfit
spec:
  policyName: hostfit-nodes
  validationActions: [Deny]
---
# Source: hostfit/templates/confinement/reports.yaml
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: hostfit-reports
  labels:
    app.kubernetes.io/name: hostfit
spec:
  policyName: hostfit-reports
  validationActions: [Deny]
