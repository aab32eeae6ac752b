---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
  name: nodefeaturerules.nfd.k8s-sigs.io
spec:
  group: nfd.k8s-sigs.io
  names:
    kind: NodeFeatureRule
    listKind: NodeFeatureRuleList
    plural: nodefeaturerules
    shortNames:
    - nfr
    singular: nodefeaturerule
  scope: Cluster
  versions:
  - name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NodeFeatureRule derives labels, annotations, taints and extended resources from
          a node's features. It is Node Feature Discovery's kind, which hostfit evaluates on each node.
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
            description: Spec holds the rules.
            properties:
              rules:
                description: Rules run from first to last, and objects in order of
                  name. Where two set the same key, the later one wins.
                items:
                  description: Definition is one rule as it is written. With neither
                    matchFeatures nor matchAny it matches every node.
                  properties:
                    annotations:
                      additionalProperties:
                        type: string
                      description: Annotations go on a matching node.
                      type: object
                    extendedResources:
                      additionalProperties:
                        type: string
                      description: ExtendedResources are added to the capacity of
                        a matching node. Values may be looked up, as those of labels
                        are.
                      type: object
                    labels:
                      additionalProperties:
                        type: string
                      description: |-
                        Labels go on a matching node. A key without a prefix gets feature.node.kubernetes.io,
                        and a value of the form @DOMAIN.FEATURE.ELEMENT is looked up on the node.
                      type: object
                    labelsTemplate:
                      description: LabelsTemplate is a Go template over what matched.
                        It prints one KEY=VALUE a line.
                      type: string
                    matchAny:
                      description: MatchAny holds when one of its alternatives does.
                        It is ANDed with matchFeatures.
                      items:
                        description: Alternative is one way to satisfy matchAny.
                        properties:
                          matchFeatures:
                            description: MatchFeatures holds when all of its terms
                              do.
                            items:
                              description: Term tests one feature. It never holds
                                on a node that lacks the feature.
                              properties:
                                feature:
                                  description: Feature is a name such as pci.device
                                    or kernel.loadedmodule.
                                  type: string
                                matchExpressions:
                                  additionalProperties:
                                    description: Expression tests one value.
                                    properties:
                                      op:
                                        description: Op is the test.
                                        enum:
                                        - In
                                        - NotIn
                                        - InRegexp
                                        - Exists
                                        - DoesNotExist
                                        - Gt
                                        - Ge
                                        - Lt
                                        - Le
                                        - GtLt
                                        - GeLe
                                        - IsTrue
                                        - IsFalse
                                        type: string
                                      type:
                                        description: Type is "version" to compare
                                          MAJOR.MINOR.PATCH instead of whole numbers.
                                        type: string
                                      value:
                                        description: |-
                                          Value has the operands: one or more for In, NotIn and InRegexp, one for Gt, Ge, Lt and Le,
                                          two for GtLt and GeLe, and none for the rest.
                                        items:
                                          type: string
                                        type: array
                                    required:
                                    - op
                                    type: object
                                  description: MatchExpressions tests elements by
                                    name. In a list of devices, one device must pass
                                    all the tests.
                                  type: object
                                matchName:
                                  description: MatchName tests the names of the elements,
                                    and holds when one passes.
                                  properties:
                                    op:
                                      description: Op is the test.
                                      enum:
                                      - In
                                      - NotIn
                                      - InRegexp
                                      - Exists
                                      - DoesNotExist
                                      - Gt
                                      - Ge
                                      - Lt
                                      - Le
                                      - GtLt
                                      - GeLe
                                      - IsTrue
                                      - IsFalse
                                      type: string
                                    type:
                                      description: Type is "version" to compare MAJOR.MINOR.PATCH
                                        instead of whole numbers.
                                      type: string
                                    value:
                                      description: |-
                                        Value has the operands: one or more for In, NotIn and InRegexp, one for Gt, Ge, Lt and Le,
                                        two for GtLt and GeLe, and none for the rest.
                                      items:
                                        type: string
                                      type: array
                                  required:
                                  - op
                                  type: object
                              required:
                              - feature
                              type: object
                            type: array
                        required:
                        - matchFeatures
                        type: object
                      type: array
                    matchFeatures:
                      description: MatchFeatures holds when all of its terms do.
                      items:
                        description: Term tests one feature. It never holds on a node
                          that lacks the feature.
                        properties:
                          feature:
                            description: Feature is a name such as pci.device or kernel.loadedmodule.
                            type: string
                          matchExpressions:
                            additionalProperties:
                              description: Expression tests one value.
                              properties:
                                op:
                                  description: Op is the test.
                                  enum:
                                  - In
                                  - NotIn
                                  - InRegexp
                                  - Exists
                                  - DoesNotExist
                                  - Gt
                                  - Ge
                                  - Lt
                                  - Le
                                  - GtLt
                                  - GeLe
                                  - IsTrue
                                  - IsFalse
                                  type: string
                                type:
                                  description: Type is "version" to compare MAJOR.MINOR.PATCH
                                    instead of whole numbers.
                                  type: string
                                value:
                                  description: |-
                                    Value has the operands: one or more for In, NotIn and InRegexp, one for Gt, Ge, Lt and Le,
                                    two for GtLt and GeLe, and none for the rest.
                                  items:
                                    type: string
                                  type: array
                              required:
                              - op
                              type: object
                            description: MatchExpressions tests elements by name.
                              In a list of devices, one device must pass all the tests.
                            type: object
                          matchName:
                            description: MatchName tests the names of the elements,
                              and holds when one passes.
                            properties:
                              op:
                                description: Op is the test.
                                enum:
                                - In
                                - NotIn
                                - InRegexp
                                - Exists
                                - DoesNotExist
                                - Gt
                                - Ge
                                - Lt
                                - Le
                                - GtLt
                                - GeLe
                                - IsTrue
                                - IsFalse
                                type: string
                              type:
                                description: Type is "version" to compare MAJOR.MINOR.PATCH
                                  instead of whole numbers.
                                type: string
                              value:
                                description: |-
                                  Value has the operands: one or more for In, NotIn and InRegexp, one for Gt, Ge, Lt and Le,
                                  two for GtLt and GeLe, and none for the rest.
                                items:
                                  type: string
                                type: array
                            required:
                            - op
                            type: object
                        required:
                        - feature
                        type: object
                      type: array
                    name:
                      description: Name stands for the rule in reports.
                      type: string
                    taints:
                      description: Taints go on a matching node. Their keys need a
                        prefix.
                      items:
                        description: |-
                          The node this Taint is attached to has the "effect" on
                          any pod that does not tolerate the Taint.
                        properties:
                          effect:
                            description: |-
                              Required. The effect of the taint on pods
                              that do not tolerate the taint.
                              Valid effects are NoSchedule, PreferNoSchedule and NoExecute.
                            type: string
                          key:
                            description: Required. The taint key to be applied to
                              a node.
                            type: string
                          timeAdded:
                            description: TimeAdded represents the time at which the
                              taint was added.
                            format: date-time
                            type: string
                          value:
                            description: The taint value corresponding to the taint
                              key.
                            type: string
                        required:
                        - effect
                        - key
                        type: object
                      type: array
                    vars:
                      additionalProperties:
                        type: string
                      description: Vars are seen by later rules in the feature rule.matched,
                        as the labels are, but do not go on the node.
                      type: object
                    varsTemplate:
                      description: VarsTemplate is to vars what labelsTemplate is
                        to labels.
                      type: string
                  required:
                  - name
                  type: object
                type: array
            required:
            - rules
            type: object
        required:
        - spec
        type: object
    served: true
    storage: true
