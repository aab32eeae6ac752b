package engine

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"hostfit.dev/hostfit/tuning/knobs"
	"hostfit.dev/hostfit/tuning/spec"
)

// maxRounds allows for a module that brings a setting, which in turn brings queues.
const maxRounds = 4

// run is one call of the engine.
type run struct {
	kernel  *knobs.Kernel
	journal *journal
	mode    mode
	now     time.Time
	// records are worked on, and earlier is the journal as the run found it.
	records, earlier records

	profiles []*candidate // The strongest first.
	changes  []*change
	// needed are the knobs that a wanted knob has moved. Their originals stay in the journal for as long as it is wanted.
	needed map[knobs.ID]bool
	// attempted are the knobs that have had their turn in an earlier round.
	attempted map[knobs.ID]bool
	// moved has what each knob held before this run changed it, on purpose or not.
	moved map[knobs.ID]knobs.Reading

	notes   []string
	repairs int
	broken  bool // The step must be undone.
	// tried is set once a write is attempted, and timed once a decision has gone by the clock.
	tried, timed bool
	err          error
}

func (e *Engine) run(ctx context.Context, host knobs.Host, set []spec.Profile, mode mode) *Plan {
	e.mutex.Lock()
	defer e.mutex.Unlock()
	if err := e.journal.forgetEarlierBoot(); err != nil {
		return &Plan{Err: err}
	}
	if mode == enforcing {
		return e.enforce(ctx, host, set)
	}
	return e.newRun(ctx, host, mode).run(set)
}

func (e *Engine) newRun(ctx context.Context, host knobs.Host, mode mode) *run {
	r := &run{
		// A step is never abandoned half done, so a request to stop waits for it. Calls to systemd have their own deadlines.
		kernel:  knobs.NewKernel(context.WithoutCancel(ctx), host),
		journal: e.journal, mode: mode, now: e.now().UTC(),
		attempted: map[knobs.ID]bool{}, moved: map[knobs.ID]knobs.Reading{},
	}
	r.records = followDevices(e.journal.Records, r.kernel)
	r.earlier = maps.Clone(r.records)
	return r
}

func (r *run) run(set []spec.Profile) *Plan {
	if r.mode == enforcing && len(set) > 0 {
		r.spareIsolatedCPUs()
	}
	r.evaluate(set)
	hindered := slices.ContainsFunc(r.profiles, func(c *candidate) bool { return c.Refusal != nil || c.Unknown != nil })
	if r.mode == trying && hindered {
		r.mode = planning
	} else if r.mode == trying {
		r.mode = stepping
	}
	if r.mode != planning {
		r.apply(set)
	}
	plan := r.report()
	plan.Hindered = hindered
	if len(set) == 0 && plan.Err == nil {
		plan.Err = plan.unrestored()
	}
	return plan
}

// apply writes in rounds. A write may bring new knobs or change what others take, and the profiles are then evaluated again.
func (r *run) apply(set []spec.Profile) {
	for round := 1; ; round++ {
		last := round == maxRounds || !slices.ContainsFunc(r.changes, r.needsAnotherRound)
		if r.execute(last); last || r.err != nil {
			break
		}
		for _, c := range r.changes {
			r.attempted[c.ID] = r.attempted[c.ID] || !c.deferred()
		}
		before := r.profiles
		r.kernel.Forget()
		if r.evaluate(set); r.mode == stepping && r.failIfNewlyRefused(before) {
			break
		}
	}
	if r.broken {
		r.undo()
	}
}

func (r *run) needsAnotherRound(c *change) bool {
	return c.deferred() || c.state == Differs && c.Reshapes() && !r.attempted[c.ID]
}

// failIfNewlyRefused breaks the step for a profile whose problem showed only after the first writes.
func (r *run) failIfNewlyRefused(before []*candidate) bool {
	for i, c := range r.profiles {
		if c.Refusal != nil && before[i].Refusal == nil && !r.broken {
			c.failed, r.broken = true, true
			r.err = fmt.Errorf("the step was undone, because of profile %s: %w", c.Name, c.Refusal)
		}
	}
	return r.broken
}

// spareIsolatedCPUs takes the journal's word for the knobs whose every read interrupts an isolated CPU. They are read for
// real by a plan, by a step and after any write.
func (r *run) spareIsolatedCPUs() {
	for id, rec := range r.records {
		if k := r.kernel.Knob(id); rec.Asked != nil && !rec.InFlight && k.InterruptsIsolatedCPU() {
			k.Assume(knobs.Reading{Value: rec.Ours})
		}
	}
}

// since takes a time in the future for long ago, so that a clock which was set back cannot stretch a pause.
func (r *run) since(then time.Time) time.Duration {
	r.timed = r.timed || !then.IsZero()
	return r.now.Sub(then).Abs()
}
