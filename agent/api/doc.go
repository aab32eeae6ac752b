// Package api holds the hostfit.dev/v1alpha1 objects, from which the CRDs are
// generated, and the names that hostfit uses on Nodes and Leases.
//
// It may import the plain types of facts and tuning, and no other stage.
//
// +groupName=hostfit.dev
// +versionName=v1alpha1
package api
