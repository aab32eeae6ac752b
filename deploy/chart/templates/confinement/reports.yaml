{{- if .Values.confinement.enabled }}
{{ include "hostfit.policy" (list . "reports") }}
  matchConstraints:
    resourceRules:
      - {apiGroups: [hostfit.dev], apiVersions: ["*"], resources: [nodereports], operations: [CREATE, UPDATE, DELETE]}
  validations:
    - expression: "(object == null ? oldObject : object).metadata.name == variables.node"
      messageExpression: "'the agent of ' + variables.node + ' may write only its own NodeReport'"
      reason: Forbidden
    {{- include "hostfit.ownedByNode" . | nindent 4 }}
{{- end }}
