// Package slots lets agents take turns with no central component, through
// Leases: one pool of rollout slots for the fleet, and the places under each
// rule's taint cap. What an agent reads here can delay it, but never tells it
// what to apply.
//
// It may import api and cluster.
package slots

import (
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	coordinationv1 "k8s.io/api/coordination/v1"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/utils/ptr"

	"hostfit.dev/hostfit/agent/api"
)

const (
	slotPrefix       = "slot-"
	ledgerAnnotation = api.Group + "/ledger"
	ledgerVersion    = 1

	// A revision halts when this many nodes have failed, and they are more than one in haltShare of those that tried.
	haltCount, haltShare = 3, 10

	// overtime is how long after its soak a holder may take to hand its slot back.
	overtime = 30 * time.Second
)

// Selector lists the rollout slots.
func Selector() metav1.ListOptions {
	return metav1.ListOptions{LabelSelector: api.LeaseLabel + "=" + api.LeaseSlot}
}

// Change is one profile's move on a node. The fleet tallies each separately.
type Change struct {
	Profile string `json:"profile"`
	// Revision is the one that is applied or, with Removal, taken away.
	Revision string `json:"revision"`
	Removal  bool   `json:"removal,omitempty"`
	// Retry is the profile's api.RetryAnnotation. A new value makes it a new change with a clean record.
	Retry string `json:"retry,omitempty"`
}

// ledger rides on a slot. It is handed on from holder to holder, so a result
// is recorded in the same write that frees the slot, and no two agents ever
// contend for one counter.
type ledger struct {
	Version int `json:"version"`
	// Trying is what the holder is changing.
	Trying []Change `json:"trying,omitempty"`
	// Tallies has the results of this slot's holders, oldest change first.
	Tallies []tally `json:"tallies,omitempty"`
}

type tally struct {
	Change
	Soaked int `json:"soaked,omitempty"`
	Failed int `json:"failed,omitempty"`
	// Cause names the last node that failed, and why.
	Cause string `json:"cause,omitempty"`
	// Queue is a count of the waiting nodes, which tells them how seldom to look.
	Queue queue `json:"queue,omitzero"`
}

// queue says that Waiting nodes were in line when Tried nodes had tried.
type queue struct {
	Tried   int `json:"tried"`
	Waiting int `json:"waiting"`
}

// slot is one Lease of the pool. It is free when it has no holder.
type slot struct {
	index int
	// lease is nil for a slot that was never used.
	lease *coordinationv1.Lease
	ledger
}

func (s *slot) name() string { return slotPrefix + strconv.Itoa(s.index) }

func (s *slot) holder() string {
	if s.lease == nil {
		return ""
	}
	return holderOf(s.lease)
}

func holderOf(lease *coordinationv1.Lease) string { return ptr.Deref(lease.Spec.HolderIdentity, "") }

// expires is when a holder is late.
func (s *slot) expires() time.Time {
	spec := s.lease.Spec
	return ptr.Deref(spec.RenewTime, metav1.MicroTime{}).Add(time.Duration(ptr.Deref(spec.LeaseDurationSeconds, 0)) * time.Second)
}

func (s *slot) overdue(now time.Time) bool { return s.holder() != "" && now.After(s.expires()) }

// Board is the pool at one moment.
type Board struct {
	slots map[int]*slot
	now   time.Time
	// Newer is set when a later hostfit has written a ledger, which this one must not write over.
	Newer error
}

// Read makes sense of the Leases that Selector lists.
func Read(leases []*coordinationv1.Lease, now time.Time) *Board {
	b := &Board{slots: map[int]*slot{}, now: now}
	for _, lease := range leases {
		index, err := strconv.Atoi(strings.TrimPrefix(lease.Name, slotPrefix))
		s := &slot{index: index, lease: lease}
		if err != nil || index < 0 || s.name() != lease.Name {
			continue
		}
		if json.Unmarshal([]byte(lease.Annotations[ledgerAnnotation]), &s.ledger) != nil {
			s.ledger = ledger{Version: s.Version}
		}
		if s.Version > ledgerVersion {
			b.Newer = fmt.Errorf("the Lease %s was written by a newer hostfit", lease.Name)
		}
		b.slots[index] = s
	}
	return b
}

func (b *Board) at(index int) *slot {
	if s, found := b.slots[index]; found {
		return s
	}
	return &slot{index: index}
}

func (b *Board) heldBy(node string) *slot {
	for _, s := range b.slots {
		if s.holder() == node {
			return s
		}
	}
	return nil
}

// Changes lists every change that the pool knows of.
func (b *Board) Changes() []Change {
	var changes []Change
	for _, s := range b.slots {
		changes = append(changes, s.Trying...)
		for _, t := range s.Tallies {
			changes = append(changes, t.Change)
		}
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(fmt.Sprint(a), fmt.Sprint(b)) })
	return slices.Compact(changes)
}

// Standing is how a change is faring across the fleet.
type Standing struct {
	// Holders are the nodes that are trying it now. Overdue of them should have finished.
	Holders []string
	Overdue int
	// Soaked and Failed count those that have finished.
	Soaked, Failed int
	// Cause names a node that failed, and why.
	Cause string

	queue queue
}

// Standing adds up a change's results over all slots.
func (b *Board) Standing(change Change) Standing {
	var total Standing
	for _, s := range b.slots {
		if s.holder() != "" && slices.Contains(s.Trying, change) {
			total.Holders = append(total.Holders, s.holder())
			if s.overdue(b.now) {
				total.Overdue++
			}
		}
		for _, t := range s.Tallies {
			if t.Change != change {
				continue
			}
			total.Soaked, total.Failed = total.Soaked+t.Soaked, total.Failed+t.Failed
			total.Cause = max(total.Cause, t.Cause)
			if t.Queue.Tried > total.queue.Tried {
				total.queue = t.Queue
			}
		}
	}
	slices.Sort(total.Holders)
	return total
}

// Tried counts the nodes that have begun the change. It only grows when a slot is taken, so a halt stays a halt.
func (s Standing) Tried() int { return s.Soaked + s.Failed + len(s.Holders) }

// Halted reports whether so many nodes failed that no more may try.
func (s Standing) Halted() bool { return s.halts(s.Failed) }

func (s Standing) halts(failed int) bool { return failed >= haltCount && failed*haltShare > s.Tried() }

// waiting estimates how many nodes are still in line. Zero means that nobody knows.
func (s Standing) waiting() int { return max(s.queue.Tried+s.queue.Waiting-s.Tried(), 0) }
