package kube

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"time"

	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/types"
	"k8s.io/apimachinery/pkg/util/wait"

	"hostfit.dev/hostfit/agent/api"
)

const (
	// ReturnGrace is how long after a CRD is installed again its old objects are still expected back.
	ReturnGrace = 10 * time.Minute

	// clockSkew allows for API servers that disagree on the time.
	clockSkew = 5 * time.Second
)

// recheckBackoff is the wait before a CRD that was missing or unreadable is read again.
var recheckBackoff = wait.Backoff{Duration: time.Second, Factor: 2, Jitter: 1, Steps: math.MaxInt, Cap: time.Minute}

// ErrNoCRD means that a kind's CRD is missing or being deleted.
var ErrNoCRD = errors.New("the CRD is missing or being deleted")

// Objects is every object of one custom kind.
//
// Deleting a CRD deletes its objects one by one, and a CRD that is installed
// again starts out empty. Neither means that anyone wants the fleet untuned, so
// an absence counts only after the CRD itself has been looked at.
type Objects struct {
	// Items are in order of name. An object stays among them for api.DeletionGrace after it was deleted.
	Items []*api.Object
	// Err is why Items cannot be trusted. Temporary is set if it should go away by itself, as an outage does.
	Err       error
	Temporary bool
	// Origin identifies this installation of the CRD. Store it with whatever comes from the Items.
	Origin string

	installed time.Time
	// firstListed is when the first list came back.
	firstListed time.Time
	// deleted has, by namespace and name, when each of the Items that no longer exist was first missed.
	deleted map[string]time.Time
}

// Absence judges an object that is not among the Items and was last seen under
// origin. It gives nil if the object was deleted, and otherwise why that is unknown.
func (o *Objects) Absence(origin string) error {
	switch {
	case o.Err != nil || origin == "":
		return o.Err
	case origin != o.Origin && time.Since(o.installed) < ReturnGrace:
		return errors.New("its CRD was installed again, and it has not been applied since")
	case time.Since(o.firstListed) < api.DeletionGrace:
		return errors.New("it was deleted while the agent was not running, and counts as deleted ten seconds after the agent's start")
	}
	return nil
}

// Follower keeps the Objects of one kind up to date.
type Follower struct {
	latest atomic.Pointer[Objects]
}

// Latest gives the objects. The pointer stays the same for as long as nothing changes.
func (f *Follower) Latest() *Objects { return f.latest.Load() }

// Follow watches a custom kind until the context ends, and calls changed after each change to its Objects, and when
// a grace period ends.
func (c *Client) Follow(ctx context.Context, resource *Resource[api.Object], changed func()) *Follower {
	f := &Follower{}
	f.latest.Store(&Objects{Err: ErrNotListed, Temporary: true})
	due := NewSignal()
	mirror := resource.Mirror(ctx, metav1.ListOptions{}, func(change Change[api.Object]) {
		if change.Before == nil || change.After == nil || !sameButForStatus(change.Before, change.After) {
			due.Raise()
		}
	})
	definitions := c.Definitions()

	go func() {
		recheck := recheckBackoff
		for {
			select {
			case <-ctx.Done():
				return
			case <-due:
			}
			last := f.Latest()
			next := &Objects{Origin: last.Origin, installed: last.installed, firstListed: last.firstListed}
			next.Items, next.Err = mirror.Items()
			if apierrors.IsNotFound(next.Err) {
				next.Err = fmt.Errorf("%w: %s", ErrNoCRD, resource.Name())
			}
			if next.Err == nil && !next.includesAll(last) {
				if next.checkCRD(ctx, definitions, resource.Name()); next.Err != nil {
					time.AfterFunc(recheck.Step(), due.Raise)
				} else {
					recheck = recheckBackoff
				}
			}
			if grace := next.follow(last, time.Now()); grace > 0 {
				time.AfterFunc(grace, due.Raise)
			}
			f.latest.Store(next)
			changed()
		}
	}()
	return f
}

// sameButForStatus lets the controller's status updates pass without waking every agent.
func sameButForStatus(before, after *api.Object) bool {
	return before.UID == after.UID && before.Generation == after.Generation && maps.Equal(before.Annotations, after.Annotations)
}

// follow carries the grace periods over from the last objects, and gives the length of one that starts now, if any does.
func (o *Objects) follow(last *Objects, now time.Time) (grace time.Duration) {
	if o.Err != nil {
		o.Temporary = !errors.Is(o.Err, ErrNoCRD) && !IsRefusal(o.Err)
		o.Items, o.deleted = last.Items, last.deleted
		return 0
	}

	if o.firstListed.IsZero() {
		o.firstListed, grace = now, api.DeletionGrace
	}
	o.deleted = map[string]time.Time{}
	byName := make(map[string]*api.Object, len(o.Items))
	for _, item := range o.Items {
		byName[keyOf(item)] = item
	}
	for _, item := range last.Items {
		if byName[keyOf(item)] != nil || o.Origin != last.Origin {
			continue
		}
		since, known := last.deleted[keyOf(item)]
		if !known {
			since, grace = now, api.DeletionGrace
		}
		if now.Sub(since) < api.DeletionGrace {
			byName[keyOf(item)], o.deleted[keyOf(item)] = item, since
		}
	}
	o.Items = slices.SortedFunc(maps.Values(byName), func(a, b *api.Object) int { return cmp.Compare(keyOf(a), keyOf(b)) })
	return grace
}

// includesAll reports whether all of the last objects are still there, which proves that the CRD is the same.
func (o *Objects) includesAll(last *Objects) bool {
	present := make(map[types.UID]bool, len(o.Items))
	for _, item := range o.Items {
		present[item.UID] = true
	}
	newlyGone := func(item *api.Object) bool { return !present[item.UID] && last.deleted[keyOf(item)].IsZero() }
	// With no object to go by, only a first one calls for another look at the CRD.
	proven := len(last.Items) > len(last.deleted) || len(o.Items) == 0
	return last.Err == nil && proven && !slices.ContainsFunc(last.Items, newlyGone)
}

// checkCRD looks at the CRD after the Items were read, so a deletion that emptied them shows in it.
func (o *Objects) checkCRD(ctx context.Context, definitions *Resource[metav1.PartialObjectMetadata], name string) {
	definition, err := definitions.Get(ctx, name)
	switch {
	case apierrors.IsNotFound(err), err == nil && definition.DeletionTimestamp != nil:
		o.Err = fmt.Errorf("%w: %s", ErrNoCRD, name)
	case err != nil:
		o.Err = fmt.Errorf("read the CRD %s: %w", name, err)
	default:
		o.Origin, o.installed = fmt.Sprintf("%.8s", definition.UID), definition.CreationTimestamp.Time
		// The watch may not have told of every deletion under the old CRD yet.
		o.Items = slices.DeleteFunc(o.Items, func(item *api.Object) bool {
			return item.CreationTimestamp.Time.Before(o.installed.Add(-clockSkew))
		})
	}
}
