{{- /*
Helm never upgrades what is in a chart's crds folder, so the CRDs are rendered like any other object.
Deleting a CRD deletes every rule or profile, so `helm uninstall` keeps them.
*/}}
{{- define "hostfit.definition" }}
{{- $root := first . }}
{{- $metadata := dict "labels" (include "hostfit.labels" $root | fromYaml) "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- merge ($root.Files.Get (last .) | fromYaml) (dict "metadata" $metadata) | toYaml }}
{{- end }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ include "hostfit.definition" (list $ $path) }}
{{- end }}
