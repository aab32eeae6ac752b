{{- if .Values.confinement.enabled }}
{{ include "hostfit.policy" (list . "events") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [""], apiVersions: [v1], resources: [events], operations: [CREATE]}
  validations:
    - expression: object.involvedObject.kind == 'Node' && object.involvedObject.name == variables.node
      messageExpression: "'the agent of ' + variables.node + ' may record Events only about its own Node'"
      reason: Forbidden
    {{- include "hostfit.ownedByNode" . | nindent 4 }}
{{- end }}
