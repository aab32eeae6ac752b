---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata:
  annotations:
    controller-gen.kubebuilder.io/version: v0.23.0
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
    name: v1alpha1
    schema:
      openAPIV3Schema:
        description: |-
          NodeRule gives labels, taints, annotations and extended resources to the
          nodes on which a condition holds.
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
            description: Spec is the condition and what follows from it.
            properties:
              annotations:
                additionalProperties:
                  type: string
                description: Annotations are set while the condition holds.
                maxProperties: 100
                type: object
              extendedResources:
                additionalProperties:
                  type: string
                description: ExtendedResources are advertised in the Node's capacity
                  while the condition holds. Each is a whole quantity.
                maxProperties: 100
                type: object
              labels:
                additionalProperties:
                  type: string
                description: Labels are set while the condition holds.
                maxProperties: 100
                type: object
              maxTaintedNodes:
                description: MaxTaintedNodes caps how many nodes of the fleet carry
                  this rule's taints. It is required with NoExecute.
                format: int32
                minimum: 0
                type: integer
              taints:
                description: Taints are set while the condition holds.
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
                description: When is a CEL condition over the node's facts and labels.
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
        required:
        - spec
        type: object
    served: true
    storage: true
    subresources: {}
