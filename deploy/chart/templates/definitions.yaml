{{- /*
Helm never upgrades what is in a chart's crds folder, so the CRDs are rendered like any other object.
Deleting a CRD deletes every rule or profile, so `helm uninstall` keeps them.
*/}}
{{- $metadata := dict "labels" (include "hostfit.labels" . | fromYaml) "annotations" (dict "helm.sh/resource-policy" "keep") }}
{{- range $path, $_ := .Files.Glob "definitions/*.yaml" }}
---
{{ merge ($.Files.Get $path | fromYaml) (dict "metadata" $metadata) | toYaml }}
{{- end }}
