{{- if .Values.createNamespace }}
apiVersion: v1
kind: Namespace
metadata:
  name: {{ .Release.Namespace | quote }}
  labels:
    {{- include "hostfit.labels" . | nindent 4 }}
    # Only this level admits host mounts and the host's network.
    pod-security.kubernetes.io/enforce: privileged
{{- end }}
