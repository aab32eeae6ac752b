package engine

import (
	"slices"
	"time"

	"hostfit.dev/hostfit/tuning/knobs"
)

// This file keeps the journal's records in step with a run.

// newRecord takes what a knob holds for its original.
func (r *run) newRecord(k *knobs.Knob) record {
	now := k.Read()
	rec := record{ID: k.ID, Device: r.kernel.Device(k.ID), Original: now.Value, Request: now.Request, Ours: now.Value}
	if now.Content != now.Value+"\n" {
		rec.Content = now.Content
	}
	return rec
}

// adopt gives each wanted knob and its views a record. One that needs no write gets it too: should it drift, the
// original is what it held now.
func (r *run) adopt() {
	adopt := func(k *knobs.Knob) (record, bool) {
		rec, known := r.records[k.ID]
		if !known && k.Read().Err == nil {
			rec, known = r.newRecord(k), true
			r.records[k.ID] = rec
		}
		return rec, known
	}
	for _, c := range r.changes {
		if c.want == nil || !c.active() {
			continue
		}
		rec, known := adopt(c.Knob)
		if !known {
			continue
		}
		if rec.Profile == "" {
			for _, view := range c.Views() {
				if _, exists := adopt(view); exists {
					rec.Companions = sortedSet(append(slices.Clone(rec.Companions), view.ID))
				}
			}
		}
		rec.Profile = c.want.Profile
		r.records[c.ID] = rec
	}
}

// updateRecords brings the records up to date with what the knobs now hold.
func (r *run) updateRecords() {
	r.findNeeded()
	mentioned := map[knobs.ID]bool{}
	for _, c := range r.changes {
		rec, known := r.records[c.ID]
		mentioned[c.ID] = true
		switch {
		case !known, c.want != nil && (c.want.Held || c.deferred()):
		case c.want != nil:
			r.records[c.ID] = r.updated(rec, c)
		case c.yielded, r.needed[c.ID] && (c.state == Restored || c.state == Left):
			r.records[c.ID] = rec.landed(c.now).asSideEffect()
		case c.state == Restored, c.state == Left:
			delete(r.records, c.ID)
		default: // Its original is kept for the next try.
			r.records[c.ID] = rec.landed(c.now)
		}
	}
	for id, rec := range r.records {
		switch {
		case mentioned[id]:
		case !r.needed[id]:
			delete(r.records, id)
		case rec.InFlight:
			r.records[id] = rec.landed(r.kernel.Knob(id).Read()).asSideEffect()
		default:
			r.records[id] = rec.asSideEffect()
		}
	}
}

func (r *run) updated(rec record, c *change) record {
	w := c.want
	rec = rec.landed(c.now)
	if !rec.wasAsked(w.Asked) {
		rec.Asked, rec.Repairs, rec.LastRepair = nil, 0, time.Time{}
	}
	if c.drifted && c.written && r.mode == enforcing {
		r.repairs++
		rec.Repairs, rec.LastRepair = rec.Repairs+1, r.now
	}
	switch operator, _ := w.Asked.Bound(); {
	case c.state == Contested:
		if c.written {
			rec.Ours, rec.Repairs, rec.LastRepair = c.goal.Value, max(rec.Repairs, maxRepairs+1), r.now
		}
	case c.state == Verified:
		if operator == "" || c.written { // Someone else's value does not become ours by meeting a bound.
			rec.Ours = c.now.Value
		}
		rec.Asked, rec.Rejection, rec.Wrote = new(w.Asked), rejection{}, ""
		if operator == "" && !c.Same(c.now.Value, w.Value) {
			rec.Wrote = w.Value
		}
		if r.since(rec.LastRepair) >= holdTime {
			rec.Repairs, rec.LastRepair = 0, time.Time{}
		}
	case c.tried:
		rec.Asked = nil
		if c.state == Unsupported && w.Optional && c.now.Err == nil || c.Costly() {
			rec.Rejection = rejection{Value: w.Value, Revision: w.profile.Revision, State: c.state, Detail: c.detail, At: r.now}
		}
	}
	return rec
}

// followDevices returns the records under the names that their devices now have. A record goes if its device has made
// way for another, which never had that original.
func followDevices(all []record, kernel *knobs.Kernel) records {
	followed, renamed := make(records, len(all)), map[knobs.ID]knobs.ID{}
	for _, rec := range all {
		id := rec.ID
		if rec.Device == "" {
			rec.Device = kernel.Device(id) // Journals of hostfit 0.1 have none.
		}
		var replaced bool
		if rec.ID, replaced = kernel.Follow(id, rec.Device); replaced {
			continue
		}
		if followed[rec.ID] = rec; rec.ID != id {
			renamed[id] = rec.ID
		}
	}
	if len(renamed) == 0 {
		return followed
	}
	for id, rec := range followed {
		rec.Companions = slices.Clone(rec.Companions)
		for i, companion := range rec.Companions {
			if now, found := renamed[companion]; found {
				rec.Companions[i] = now
			}
		}
		followed[id] = rec
	}
	return followed
}
