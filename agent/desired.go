package agent

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/publish"
	"hostfit.dev/hostfit/agent/rollout"
)

// desiredNode gives all that should be on the Node, and the time at which that changes by itself, if there is one.
func (a *agent) desiredNode(now time.Time, r results) (desired publish.Desired, next time.Time) {
	desired = publish.Desired{
		Claims: slices.Concat(r.capped.Claims, r.tuned.Claims), Allows: a.Policy.Allows, HasExtension: a.Extension != nil,
		Handover: adoptAbandonedConditions(r.decided.extension.Handover, r.cluster.node, now),
	}
	if r.complete() {
		desired.Condition = r.tuned.Condition
	}
	if !rollout.Gated(r.cluster.node) {
		return desired, time.Time{}
	}

	// Once the profiles let the start-up gate go, it still waits for the rules' labels and taints, up to its deadline.
	deadline := cmp.Or(r.tuned.GateDeadline, a.started.Add(rollout.GateTimeout))
	waitsForRules := (!r.complete() || r.cluster.rules.Err != nil) && now.Before(deadline)
	if waitsForRules {
		next = deadline
	}
	if desired.LiftGate = !r.tuned.HoldsGate && !waitsForRules; !desired.LiftGate {
		desired.Allows = func(key string) bool { return a.Policy.Allows(key) && !r.labelIsPromised(key) }
	}
	return desired, next
}

// labelIsPromised reports whether a key is a profile's label that a provisioner has put on a gated Node, and that may
// yet come true. Karpenter would take its removal to mean that the waiting pod needs another node. The gate keeps
// pods off meanwhile.
func (r results) labelIsPromised(key string) bool {
	name, isProfileLabel := strings.CutPrefix(key, api.ProfileLabelPrefix)
	if _, owned := r.cluster.record.Label(key); !isProfileLabel || owned || r.cluster.node.Labels[key] != "true" {
		return false
	}
	underWay := []api.ProfileState{api.ProfileWaiting, api.ProfileDraining, api.ProfileRebooting, api.ProfileUnknown}
	return r.cluster.profiles.Err != nil || slices.ContainsFunc(r.tuned.Verdicts, func(v api.ProfileVerdict) bool {
		return v.Name == name && slices.Contains(underWay, v.State)
	})
}
