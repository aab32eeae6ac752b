{{- include "hostfit.fillValues" . -}}
{{- if .Values.confinement.enabled }}
{{- /* The API server compiles a pattern once only if it is a literal. As a variable, it would be compiled for every key. */}}
{{- $ours := include "hostfit.domains" . | regexQuoteMeta | replace " " "|" | printf `r'^([^/]+\.)?(%s)/'` }}
{{ include "hostfit.policy" (list . "nodes") }}
    {{- range $name, $path := dict "labels" "metadata.?labels" "annotations" "metadata.?annotations" "capacity" "status.?capacity" "allocatable" "status.?allocatable" "metadata" "metadata" "spec" "spec" "status" "status" }}
    - name: changed{{ title $name }}
      expression: >- {{- include "hostfit.changedKeys" $path | nindent 8 }}
    {{- end }}
    - name: foreignKeys
      expression: >-
        (variables.changedLabels + variables.changedAnnotations + variables.changedCapacity + variables.changedAllocatable)
        .filter(k, !k.matches({{ $ours }}))
    - name: foreignFields
      expression: >-
        variables.changedMetadata.filter(k, !(k in ['labels', 'annotations', 'managedFields', 'resourceVersion', 'generation'])) +
        variables.changedSpec.filter(k, k != 'taints') +
        variables.changedStatus.filter(k, !(k in ['capacity', 'allocatable', 'conditions']))
    - name: gates
      expression: "['hostfit.dev/starting', 'startup-taint.cluster-autoscaler.kubernetes.io/hostfit']"
    - name: ourConditions
      expression: >-
        {{ concat (list "HostTuned" "RebootRequired" "KernelDeadlock" "ReadonlyFilesystem" "XfsShutdown" "CperHardwareErrorFatal") .Values.allowedConditions | toJson }}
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
        variables.taints.filter(t, !t.key.matches({{ $ours }}) && !(t.key in variables.gates)) ==
        variables.oldTaints.filter(t, !t.key.matches({{ $ours }}) && !(t.key in variables.gates))
      message: "an agent may not change this taint: see the chart value allowedPrefixes"
      reason: Forbidden
    - expression: variables.taints.all(t, !(t.key in variables.gates) || t in variables.oldTaints)
      message: an agent may only lift the start-up taint
      reason: Forbidden
    - expression: >-
        object.status.?conditions.orValue([]).filter(c, !(c.type in variables.ourConditions || c.type.matches({{ $ours }}))) ==
        oldObject.status.?conditions.orValue([]).filter(c, !(c.type in variables.ourConditions || c.type.matches({{ $ours }})))
      message: "an agent may not change this condition: see the chart values allowedPrefixes and allowedConditions"
      reason: Forbidden
{{- end }}
