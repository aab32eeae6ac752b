{{/*
The binding and the head of one admission policy, given (list $ NAME) or (list $ NAME ACCOUNT). The policy applies to
that service account alone, by default the agent's. The text ends inside its variables, where variables.node is the
node of the pod that the request's token is bound to.
*/}}
{{- define "hostfit.policy" -}}
{{- $root := first . }}{{ $name := print "hostfit-" (index . 1) }}{{ $account := index (append . "hostfit") 2 -}}
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: {{ $name }}
  labels: {{- include "hostfit.labels" $root | nindent 4 }}
spec:
  policyName: {{ $name }}
  validationActions: [Deny]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: {{ $name }}
  labels: {{- include "hostfit.labels" $root | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConditions:
    - name: account
      expression: request.userInfo.username == 'system:serviceaccount:{{ $root.Release.Namespace }}:{{ $account }}'
  variables:
    - name: node
      expression: request.userInfo.?extra[?'authentication.kubernetes.io/node-name'][?0].orValue('(no node)')
{{- end }}

{{/*
CEL for the keys that differ between the object and the old object, given the path of a map or struct such as
"metadata.?labels". Fields are compared by name, so those that a later Kubernetes adds are covered too.
*/}}
{{- define "hostfit.changedKeys" -}}
{{- $new := printf "dyn(object).?%s.orValue({})" . }}{{ $old := printf "dyn(oldObject).?%s.orValue({})" . -}}
({{ $new }} == {{ $old }} ? [] :
{{ $new }}.filter(k, {{ $new }}[?k] != {{ $old }}[?k]) +
{{ $old }}.filter(k, !(k in {{ $new }})))
{{- end }}

{{/* The validation that an object's only owner is the agent's Node, and that nothing can keep it from being deleted. */}}
{{- define "hostfit.ownedByNode" -}}
- expression: >-
    object == null ||
    object.metadata.?ownerReferences.orValue([]).all(o, o.apiVersion == 'v1' && o.kind == 'Node' && o.name == variables.node) &&
    object.metadata.?finalizers.orValue([]) == (oldObject == null ? [] : oldObject.metadata.?finalizers.orValue([]))
  message: an agent may name only its own Node as an owner, and may change no finalizer
  reason: Forbidden
{{- end }}
