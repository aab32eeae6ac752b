{{- if .Values.confinement.enabled }}
{{ include "hostfit.policy" (list . "leases") }}
    - name: lease
      expression: "object == null ? oldObject : object"
    - name: kind
      expression: variables.lease.metadata.?labels[?'hostfit.dev/lease'].orValue('')
    - name: holder
      expression: variables.lease.spec.?holderIdentity.orValue('')
    - name: oldHolder
      expression: "oldObject == null ? variables.node : oldObject.spec.?holderIdentity.orValue('')"
    # A policy cannot read the clock, so this takes the writer's word for the time.
    - name: expired
      expression: >-
        has(object.spec.renewTime) && has(oldObject.spec.renewTime) && timestamp(object.spec.renewTime) >
        timestamp(oldObject.spec.renewTime) + duration(string(oldObject.spec.?leaseDurationSeconds.orValue(0)) + 's')
  matchConstraints:
    resourceRules:
      - {apiGroups: [coordination.k8s.io], apiVersions: [v1], resources: [leases], operations: [CREATE, UPDATE, DELETE]}
  validations:
    - expression: >-
        variables.kind == 'slot' && variables.lease.metadata.name.matches('^slot-[0-9]{1,3}$') ||
        variables.kind == 'taint' && variables.lease.metadata.name.matches('^taint-[0-9a-z]+-[0-9]+$')
      message: an agent may write only rollout slots and places under a taint cap
      reason: Forbidden
    - expression: variables.kind != 'taint' || variables.holder == variables.node && variables.oldHolder == variables.node
      messageExpression: "'the agent of ' + variables.node + ' may write only its own place under a taint cap'"
      reason: Forbidden
    - expression: variables.kind != 'slot' || request.operation != 'DELETE'
      message: an agent may not delete a rollout slot
      reason: Forbidden
    - expression: variables.holder == variables.node || variables.holder == '' && request.operation == 'UPDATE'
      messageExpression: "'the agent of ' + variables.node + ' may hold a Lease only in its own name'"
      reason: Forbidden
    - expression: variables.oldHolder in ['', variables.node] || request.operation == 'UPDATE' && variables.expired
      messageExpression: "'this Lease is held by ' + variables.oldHolder"
      reason: Forbidden
    {{- include "hostfit.ownedByNode" . | nindent 4 }}
{{- end }}
