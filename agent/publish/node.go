package publish

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"
	"k8s.io/client-go/util/retry"

	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/agent/claim"
	"hostfit.dev/hostfit/agent/kube"
)

// conflictRetries is how often one pass tries to get a patch in between someone else's writes.
var conflictRetries = wait.Backoff{Steps: 10}

var recordKey = claim.Key{Kind: claim.KindAnnotation, Name: api.OwnedAnnotation}

// Desired is all that a pass wants on the Node.
type Desired struct {
	Claims   []claim.Claim
	Handover claim.Handover
	// LiftGate removes the start-up taint, in the same patch as the claims.
	LiftGate bool
	// Condition is HostTuned. With nil it stays as it is, and with the zero value it is removed.
	Condition *claim.Condition
	// Allows, if set, says which keys may be touched. Others stay on the Node as they are, such as one that was
	// hostfit's under a wider policy, which the admission policy would refuse to let go.
	Allows func(key string) bool
	// HasExtension is set while the agent's extension, such as NFD compatibility, is on.
	HasExtension bool
}

// Published is what became of a Desired. Its Changes are those that were made.
type Published struct {
	Merged
	Refusals []api.Refusal
}

// NodeWriter publishes on one Node.
type NodeWriter struct {
	nodes    *kube.Resource[corev1.Node]
	mirror   *kube.Mirror[corev1.Node]
	refusals refusals

	// last is the record as it was last read or written, in the annotation lastText of the Node with lastUID.
	last     claim.Record
	lastText string
	lastUID  types.UID
}

// NewNodeWriter makes a writer that tells the mirror of its own writes. The mirror may be nil.
func NewNodeWriter(nodes *kube.Resource[corev1.Node], mirror *kube.Mirror[corev1.Node]) *NodeWriter {
	return &NodeWriter{nodes: nodes, mirror: mirror, refusals: newRefusals()}
}

// Record gives each source's last good result. It outlives an annotation that
// was removed or damaged, and a Node that was registered again. The error says
// what is wrong with the annotation.
func (w *NodeWriter) Record(node *corev1.Node) (claim.Record, error) {
	if node.Annotations[api.OwnedAnnotation] == w.lastText && node.UID == w.lastUID {
		return w.last, nil
	}
	record, err := claim.ReadRecord(node)
	if record != nil {
		w.remember(node, record)
	}
	return w.last, err
}

func (w *NodeWriter) remember(node *corev1.Node, record claim.Record) {
	w.last, w.lastText, w.lastUID = record, node.Annotations[api.OwnedAnnotation], node.UID
}

// plan gives the record that the Node has, and the merge with every change that is needed.
func (w *NodeWriter) plan(node *corev1.Node, desired Desired) (owned claim.Record, merged Merged, err error) {
	if owned, err = w.Record(node); errors.Is(err, claim.ErrNewerRecord) {
		return nil, Merged{}, err
	}
	if w.lastUID != node.UID {
		owned = nil
	}
	merged = Merge(node, owned, desired.Claims, desired.Handover.Adopt)
	if desired.Allows != nil {
		merged.restrict(desired, owned)
	}

	present := claim.OnNode(node)
	for _, name := range slices.Sorted(maps.Keys(desired.Handover.Annotations)) {
		key := claim.Key{Kind: claim.KindAnnotation, Name: name}
		merged.Changes = append(merged.Changes, changeTo(present, key, desired.Handover.Annotations[name])...)
	}
	if desired.Condition != nil {
		var value string
		if *desired.Condition != (claim.Condition{}) {
			value = desired.Condition.Value()
		}
		merged.Changes = append(merged.Changes, changeTo(present, claim.Key{Kind: claim.KindCondition, Name: string(api.HostTuned)}, value)...)
	}
	for _, taint := range node.Spec.Taints {
		if desired.LiftGate && api.IsGate(taint) {
			merged.Changes = append(merged.Changes, Change{Key: claim.Key{Kind: claim.KindTaint, Name: taint.Key, Effect: taint.Effect}, Removed: true})
		}
	}
	return owned, merged, nil
}

// Publish makes the Node match what is desired. Labels, taints and the ownership record go in one patch, so no crash
// can part a key from its record. A change that the API server refuses fails alone: the others are made, and the error
// is ErrRefused.
func (w *NodeWriter) Publish(ctx context.Context, node *corev1.Node, desired Desired) (Published, error) {
	u := &update{writer: w, node: node, sender: w.refusals.newSender()}
	conflicted := false
	err := retry.RetryOnConflict(conflictRetries, func() (err error) {
		if conflicted {
			if u.node, err = w.nodes.Get(ctx, node.Name); err != nil {
				return err
			}
		}
		conflicted = true
		if u.owned, u.merged, err = w.plan(u.node, desired); err != nil {
			return err
		}
		return u.run(ctx)
	})

	published := Published{Merged: Merged{Changes: u.sender.made, Conflicts: u.merged.Conflicts, Record: w.last}}
	if err != nil {
		return published, fmt.Errorf("patch the Node: %w", err)
	}
	published.Refusals, err = w.refusals.keep(u.sender)
	return published, err
}
