package engine

import (
	"context"
	"reflect"
	"slices"

	"hostfit.dev/hostfit/hostpaths"
	"hostfit.dev/hostfit/tuning/knobs"
	"hostfit.dev/hostfit/tuning/spec"
)

// steadyRun is an Enforce that wrote nothing and did not go by the clock, with all that its plan follows from. While none
// of that changes, another would give the same plan. So a look for drift costs only its reads.
type steadyRun struct {
	host    knobs.Host
	set     []spec.Profile
	journal int // Its generation when the run began.
	reads   *hostpaths.ReadSet
	plan    Plan
}

func (e *Engine) enforce(ctx context.Context, host knobs.Host, set []spec.Profile) *Plan {
	if e.steady != nil && e.steady.holds(host, set, e.journal) {
		return new(e.steady.plan)
	}
	next := &steadyRun{host: host, set: slices.Clone(set), journal: e.journal.generation}
	e.steady = nil
	host.Root, next.reads = host.Root.TrackReads()
	r := e.newRun(ctx, host, enforcing)
	plan := r.run(set)
	if plan.Err == nil && !r.tried && !r.timed {
		next.plan, e.steady = *plan, next
	}
	return plan
}

// holds reads the host again, unless something else has changed already.
func (s *steadyRun) holds(host knobs.Host, set []spec.Profile, j *journal) bool {
	return s.journal == j.generation && reflect.DeepEqual(s.set, set) && reflect.DeepEqual(s.host, host) && s.reads.Unchanged()
}
