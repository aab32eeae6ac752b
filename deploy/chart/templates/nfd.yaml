{{- if .Values.nfd.enabled }}
{{- $name := "nodefeaturerules.nfd.k8s-sigs.io" }}
{{- /* A CRD that NFD or an operator has installed stays theirs. Helm would refuse to install over it. */}}
{{- $present := lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" $name }}
{{- $installer := dig "metadata" "labels" "app.kubernetes.io/name" "" $present }}
{{- if and .Values.nfd.installCRD (or (not $present) (eq $installer "hostfit")) }}
{{ include "hostfit.definition" (list . "nfd/nfd.k8s-sigs.io_nodefeaturerules.yaml") }}
---
{{- end }}
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: hostfit-nfd
  labels: {{- include "hostfit.labels" . | nindent 4 }}
rules:
  - apiGroups: [nfd.k8s-sigs.io]
    resources: [nodefeaturerules]
    verbs: [list, watch]
  - apiGroups: [apiextensions.k8s.io]
    resources: [customresourcedefinitions]
    resourceNames: [{{ $name }}]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: hostfit-nfd
  labels: {{- include "hostfit.labels" . | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: hostfit-nfd}
{{ include "hostfit.subjects" . }}
{{- end }}
