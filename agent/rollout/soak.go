package rollout

import (
	"context"
	"slices"
	"time"

	corev1 "k8s.io/api/core/v1"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/util/wait"

	"hostfit.dev/hostfit/agent/publish"
	"hostfit.dev/hostfit/agent/slots"
)

const (
	// contactInterval is how often a soaking node checks that it still reaches the API server.
	contactInterval = 10 * time.Second
	// cutOff is how long it may fail to before it goes back, and recovery how soon after that a success blames the change.
	cutOff, recovery = time.Minute, 5 * time.Second
)

// contact is how a soaking node's checks of the API server have gone.
type contact struct {
	next time.Time
	// lost is the first of an unbroken run of failures.
	lost time.Time
}

// ready counts a Node as Ready until something says otherwise.
func ready(node *corev1.Node) bool {
	status := publish.FindCondition(node, corev1.NodeReady).Status
	return status == corev1.ConditionTrue || status == ""
}

// watchTrial ends a trial that has soaked or failed.
func (p *pass) watchTrial(ctx context.Context) {
	t := p.state.Trial
	if t == nil {
		return
	}
	if !p.state.soaking() {
		if p.Node != nil && t.broughtDown(p.Node) {
			p.failTrial(ctx, t.Changes, "the host restarted during the soak")
		}
		return
	}

	end := t.Applied.Add(p.soakOf(t))
	node, over := p.Node, false
	if now := time.Now(); !now.Before(p.contact.next) || !now.Before(end) && p.contact.lost.IsZero() {
		// A soak ends only on the API server's own word, since the watch may have gone quiet.
		if fresh := p.reach(ctx); fresh != nil {
			node, over = fresh, !now.Before(end)
		}
	}
	switch {
	case node != nil && t.WasReady && !ready(node):
		p.failTrial(ctx, t.Changes, "the Node stopped being Ready during the soak")
	case over:
		p.state.Good = t.Set
		p.endTrial(ctx, slots.Result{Soaked: t.Changes})
	case !p.contact.lost.IsZero() && time.Since(p.contact.lost) >= cutOff:
		p.retreat(ctx, t)
	default:
		if node != nil && ready(node) && !t.WasReady {
			t.WasReady = true
			p.save()
		}
		if p.wakeBy(p.contact.next); time.Now().Before(end) {
			p.wakeBy(end)
		}
	}
}

// broughtDown judges a trial that a reboot cut short. One reboot that the cluster never noticed earns a second try.
func (t *trial) broughtDown(node *corev1.Node) bool {
	noticed := !ready(node) || publish.FindCondition(node, corev1.NodeReady).LastTransitionTime.After(t.Began)
	return t.Reboots > 1 || t.Reboots == 1 && t.WasReady && noticed
}

// soakOf lets an edit shorten a soak that is under way. It cannot lengthen it: the slot was taken for a set time.
func (p *pass) soakOf(t *trial) time.Duration {
	var soak time.Duration
	for _, change := range t.Changes {
		soak = max(soak, p.entryOf(change, t.Set).Soak)
	}
	return min(soak, t.Soak)
}

// reach asks the API server for the Node, and notes whether it answered.
func (p *pass) reach(ctx context.Context) *corev1.Node {
	asked := time.Now()
	ctx, cancel := context.WithTimeout(ctx, recovery)
	defer cancel()
	node, err := p.ReadNode(ctx)
	switch {
	case err == nil || apierrors.IsNotFound(err):
		p.contact = contact{next: time.Now().Add(contactInterval)}
	case p.contact.lost.IsZero():
		p.contact.lost = asked
		fallthrough
	default:
		p.contact.next = time.Now().Add(contactInterval / 4)
	}
	return node
}

// retreat goes back after the API server was lost. The change is to blame only if that brings it back.
func (p *pass) retreat(ctx context.Context, t *trial) {
	p.Log.Warn("going back to the last good profiles: the API server has been out of reach during the soak", "for", cutOff)
	p.endTrial(ctx, slots.Result{})
	err := wait.PollUntilContextTimeout(ctx, time.Second, recovery, true, func(ctx context.Context) (bool, error) {
		return p.reach(ctx) != nil, nil
	})
	if err == nil {
		p.failTrial(ctx, t.Changes, "the API server was out of reach until the change was undone")
	}
}

// failTrial goes back, and remembers not to try the changes again.
func (p *pass) failTrial(ctx context.Context, changes []slots.Change, reason string) {
	p.Log.Warn("going back to the last good profiles", "changes", changes, "reason", reason)
	for _, change := range changes {
		p.state.Failures = slices.DeleteFunc(p.state.Failures, func(f failure) bool { return f.Profile == change.Profile })
		p.state.Failures = append(p.state.Failures, failure{Change: change, Reason: reason, Origin: p.Origin})
	}
	p.endTrial(ctx, slots.Result{Failed: changes, Cause: reason})
}

// endTrial puts the last good set in force, and leaves the result to be handed back with the slot.
func (p *pass) endTrial(ctx context.Context, result slots.Result) {
	if p.state.Trial = nil; p.state.Slot {
		p.state.Result = result
	}
	p.save()
	p.enforce(ctx)
}
