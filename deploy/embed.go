// Package deploy holds what is installed on a cluster. The Helm chart is the source; `make generate` makes its CRDs
// from agent/api, and hostfit.yaml from the chart. It imports nothing of hostfit.
package deploy

import (
	_ "embed"
	"regexp"
	"strconv"
)

//go:embed hostfit.yaml
var manifest string

// Manifest returns the plain manifest, which installs hostfit in the namespace hostfit.
// An image that is not empty replaces the chart's default.
func Manifest(image string) string {
	if image == "" {
		return manifest
	}
	return regexp.MustCompile(`image: "hostfit:.*"`).ReplaceAllLiteralString(manifest, "image: "+strconv.Quote(image))
}
