package engine

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"hostfit.dev/hostfit/tuning/knobs"
)

// maxSweeps bounds how often a knob that does not read back is written in one round.
const maxSweeps = 8

// execute journals, writes, reads back, and journals what came of it. What cannot be undone waits for the last round.
func (r *run) execute(lastRound bool) {
	r.adopt()
	var reversible, irreversible []*change
	for _, c := range r.changes {
		switch _, journalled := r.records[c.ID]; {
		case !c.active() || !journalled:
		case c.state == Differs && c.Stage(c.goal.Value) == knobs.Irreversible:
			irreversible = append(irreversible, c)
		default:
			reversible = append(reversible, c)
		}
	}
	if r.move(reversible); lastRound && r.err == nil {
		r.move(irreversible)
	}
	if r.err != nil {
		return
	}
	r.updateRecords()
	if err := r.journal.commit(r.records); err != nil && len(r.moved) > 0 {
		r.notes = append(r.notes, err.Error()) // The originals are on disk, so the step stands.
	} else {
		r.err = err
	}
}

// move brings some knobs to their goals, and breaks a step if one that counts does not get there.
func (r *run) move(changes []*change) {
	if !slices.ContainsFunc(changes, func(c *change) bool { return c.state == Differs }) {
		return
	}
	r.tried = true
	w := r.newWriter(changes)
	if err := w.converge(); err != nil {
		r.err = fmt.Errorf("nothing more was changed, because %w", err)
		r.broken = r.mode == stepping && len(r.moved) > 0
		return
	}
	w.stopWatching()
	r.findNeeded()
	r.conclude(w.changes)
	r.changes = append(r.changes, slices.DeleteFunc(w.changes, func(c *change) bool { return !c.collateral || c.arrived() })...)
	if i := slices.IndexFunc(changes, (*change).failed); i >= 0 && r.mode == stepping {
		c := changes[i]
		r.broken, r.err = true, fmt.Errorf("the step was undone, because of %s in profile %s: %s", c.ID, c.want.Profile, c.detail)
	}
}

// writer brings a group of knobs to their goals together.
type writer struct {
	*run
	changes []*change
	byID    map[knobs.ID]*change
	watch
	// regardless is set where writing must go on even if the journal cannot be written.
	regardless bool
	// retry is set when a write is worth repeating although no knob has arrived.
	retry bool
}

func (r *run) newWriter(changes []*change) *writer {
	w := &writer{run: r, byID: map[knobs.ID]*change{}, watch: newWatch(r.changes)}
	for _, c := range changes {
		w.add(c)
	}
	return w
}

func (w *writer) add(c *change) { w.changes, w.byID[c.ID] = append(w.changes, c), c }

// converge writes the knobs that differ, reads all of them back, and goes over those that still differ. That settles
// whatever the kernel wants in a certain order, such as a minimum and a maximum, and whatever one write does to another.
//
// Its last resort is to write all that are left with no read in between. Some kernels change one of the watchdog's
// switches when it is read, so that they can only be turned on together.
func (w *writer) converge() error {
	together := false
	todo := w.differing()
	for sweep := 0; len(todo) > 0 && sweep < maxSweeps; sweep++ {
		if err := w.journalAhead(todo); err != nil && !w.regardless {
			return err
		}
		w.retry = false
		for _, batch := range batches(todo, together) {
			w.write(batch)
		}
		w.kernel.Forget()
		for _, c := range w.changes {
			w.refresh(c)
		}
		for _, c := range todo {
			if c.tried && len(w.neighbours[c.ID]) == 0 {
				w.acceptRounding(c)
			}
		}
		next := w.differing()
		if slices.Equal(next, todo) && !w.retry {
			if next = slices.DeleteFunc(next, (*change).Costly); together || len(next) < 2 {
				break
			}
			together = true
		}
		todo = next
	}
	return nil
}

// differing lists the knobs that are still to be written, in their order.
func (w *writer) differing() []*change {
	todo := slices.DeleteFunc(slices.Clone(w.changes), func(c *change) bool { return !c.due() })
	slices.SortStableFunc(todo, func(a, b *change) int { return cmp.Compare(a.turn(), b.turn()) })
	return todo
}

func (c *change) due() bool {
	return c.active() && !c.arrived() && (c.want != nil || c.now.Err == nil) && (c.writeErr == nil || stateOf(c.writeErr) == Failed)
}

// turn orders the writes of one stage: first what is restored, then the side effects of that, and last what is wanted,
// so that it has the last word.
func (c *change) turn() int {
	const turnsInStage = 3
	turn := turnsInStage * int(c.Stage(c.goal.Value))
	switch {
	case c.want != nil:
		return turn + 2
	case c.sideEffect:
		return turn + 1
	}
	return turn
}

// batches has each knob alone, so that a side effect is put down to the right write. Only knobs that take time to show a
// write go together, to share the wait.
func batches(todo []*change, together bool) [][]*change {
	var all [][]*change
	for i, c := range todo {
		if i > 0 && (together || c.Lag() > 0 && todo[i-1].Lag() > 0 && c.turn() == todo[i-1].turn()) {
			all[len(all)-1] = append(all[len(all)-1], c)
		} else {
			all = append(all, []*change{c})
		}
	}
	return all
}

// write leaves out a knob that has come along with an earlier one: a write would pin a value that the kernel should manage.
func (w *writer) write(batch []*change) {
	for _, c := range batch {
		w.refresh(c)
	}
	batch = slices.DeleteFunc(batch, func(c *change) bool { return !c.due() })
	before := w.lookAround(batch)
	var lag time.Duration
	for _, c := range batch {
		w.retry = w.retry || c.Lag() > 0 && !c.tried
		if c.tried = true; c.want != nil && c.goal.Content == "" {
			c.writeErr = c.Write(c.goal.Value)
		} else {
			c.writeErr = c.Restore(c.goal)
		}
		if c.writeErr == nil {
			c.written, lag = true, max(lag, c.Lag())
			w.remember(c.Knob, c.now)
		}
	}
	time.Sleep(lag)
	w.findSideEffects(batch, before)
	for _, c := range batch {
		if len(w.neighbours[c.ID]) > 0 { // Any other is read back at the end of the sweep, since no later write will move it.
			w.refresh(c)
			w.acceptRounding(c)
		}
	}
}

func (w *writer) refresh(c *change) {
	now := c.Read()
	if differ(c.Knob, c.now, now) {
		w.remember(c.Knob, c.now)
	}
	c.now = now
}

func differ(k *knobs.Knob, a, b knobs.Reading) bool {
	return (a.Err == nil) != (b.Err == nil) || !k.Same(a.Value, b.Value)
}

// remember notes what a knob held before this run first moved it.
func (r *run) remember(k *knobs.Knob, before knobs.Reading) {
	if !r.hasMoved(k) {
		r.moved[k.ID] = before
	}
}

// acceptRounding takes what the kernel made of a wanted value, if that means the same. A bound stays a bound: where the
// kernel has rounded to its wrong side, the next write aims further.
func (w *writer) acceptRounding(c *change) {
	if c.want == nil || c.writeErr != nil || c.now.Err != nil || c.arrived() {
		return
	}
	responds := !c.Same(c.now.Value, c.before.Value) || !c.Same(c.now.Value, w.records[c.ID].Original)
	switch {
	case !c.Keeps(c.goal.Value, c.now.Value, responds):
	case c.want.Admits(c.now.Value):
		c.kept = c.now.Value
	default:
		if next := c.want.Overshoot(c.goal.Value, c.now.Value); next != "" {
			c.goal, w.retry = knobs.Reading{Value: next}, true
		}
	}
}
