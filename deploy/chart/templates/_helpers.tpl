{{/* A cluster has one hostfit, so names do not depend on the release. */}}
{{- define "hostfit.labels" -}}
app.kubernetes.io/name: hostfit
{{- end }}

{{/* The domains under which the agent may write keys, separated by spaces. */}}
{{- define "hostfit.domains" -}}
hostfit.dev
{{- range .Values.allowedPrefixes }} {{ trimSuffix "/" . }}{{ end }}
{{- if .Values.nfd.enabled }} feature.node.kubernetes.io nfd.node.kubernetes.io{{ end }}
{{- end }}

{{- define "hostfit.subjects" -}}
subjects:
  - {kind: ServiceAccount, name: hostfit, namespace: {{ .Release.Namespace | quote }}}
{{- end }}
