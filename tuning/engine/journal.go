package engine

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"hostfit.dev/hostfit/tuning/knobs"
	"hostfit.dev/hostfit/tuning/spec"
	"hostfit.dev/hostfit/tuning/state"
)

const (
	journalName    = "journal"
	journalVersion = 1
)

// record is what the journal knows of one knob.
type record struct {
	knobs.ID
	// Device identifies the link or disk that the knob belongs to, whatever it is called.
	Device string `json:"device,omitempty"`
	// Original is the value from before hostfit moved or wanted the knob. Content and Request are as in [knobs.Reading],
	// where they say more than that.
	Original string `json:"original"`
	Content  string `json:"content,omitempty"`
	Request  string `json:"request,omitempty"`
	// Ours is the value as hostfit last left it. Any other is someone else's, and an undo leaves it.
	Ours string `json:"ours"`
	// Wrote is the wanted value, where the kernel has rounded or respelt it to Ours.
	Wrote string `json:"wrote,omitempty"`
	// InFlight is on disk while the knob may be moving. After a crash, whatever the knob holds counts as ours.
	InFlight bool `json:"inFlight,omitempty"`

	// Profile is empty for a knob that is only here because it moves with another. That one lists it in Companions.
	Profile    string     `json:"profile,omitempty"`
	Companions []knobs.ID `json:"companions,omitempty"`
	// Asked is what the profile said when the knob last read back. To differ from it now is drift.
	Asked *spec.Value `json:"asked,omitempty"`

	Repairs    int       `json:"repairs,omitempty"`
	LastRepair time.Time `json:"lastRepair,omitzero"`
	Rejection  rejection `json:"rejection,omitzero"`
}

// rejection remembers a write that is pointless or costly to try on every pass.
type rejection struct {
	Value    string    `json:"value"`
	Revision string    `json:"revision,omitempty"`
	State    State     `json:"state"`
	Detail   string    `json:"detail"`
	At       time.Time `json:"at"`
}

func (r record) original() knobs.Reading {
	return knobs.Reading{Value: r.Original, Content: r.Content, Request: r.Request}
}

// owns reports whether what the knob holds is hostfit's doing.
func (r record) owns(k *knobs.Knob) bool { return r.InFlight || k.Same(r.Ours, k.Read().Value) }

func (r record) wasAsked(value spec.Value) bool { return r.Asked != nil && *r.Asked == value }

// landed ends a write. A knob that cannot be read stays in flight.
func (r record) landed(now knobs.Reading) record {
	if r.InFlight && now.Err == nil {
		r.Ours, r.InFlight = now.Value, false
	}
	return r
}

// asSideEffect keeps only what it takes to restore the knob.
func (r record) asSideEffect() record {
	return record{ID: r.ID, Device: r.Device, Original: r.Original, Content: r.Content, Request: r.Request, Ours: r.Ours, InFlight: r.InFlight}
}

type records map[knobs.ID]record

func (all records) sorted() []record {
	list := make([]record, 0, len(all))
	for _, id := range slices.SortedFunc(maps.Keys(all), knobs.ID.Compare) {
		list = append(list, all[id])
	}
	return list
}

// journal holds the originals of this boot. Its records are always those that are on disk.
type journal struct {
	store *state.Store
	journalFile
	// generation counts the changes to the records.
	generation int
}

type journalFile struct {
	Boot    string   `json:"boot"`
	Records []record `json:"records"`
}

func openJournal(store *state.Store) (*journal, error) {
	j := &journal{store: store}
	if err := store.Load(journalName, journalVersion, &j.journalFile); err != nil {
		return nil, fmt.Errorf("reading the journal: %w", err)
	}
	for _, r := range j.Records {
		if !r.IsKnob() {
			return nil, fmt.Errorf("the journal in %s is damaged: %q is not a knob", store.Dir(), r.Name)
		}
	}
	return j, nil
}

// forgetEarlierBoot drops the records after a reboot, which has reset the kernel.
func (j *journal) forgetEarlierBoot() error {
	boot, err := j.store.Root().BootID()
	if err != nil {
		return fmt.Errorf("the journal in %s cannot be trusted: %w", j.store.Dir(), err)
	}
	if boot != j.Boot {
		j.journalFile = journalFile{Boot: boot}
		j.generation++
	}
	return nil
}

// commit writes the records, unless they are on disk already.
func (j *journal) commit(all records) error {
	next := journalFile{Boot: j.Boot, Records: all.sorted()}
	if len(next.Records)+len(j.Records) == 0 || reflect.DeepEqual(next.Records, j.Records) {
		return nil
	}
	if err := j.store.SaveForBoot(journalName, journalVersion, &next); err != nil {
		return fmt.Errorf("the journal cannot be written: %w", err)
	}
	j.journalFile = next
	j.generation++
	return nil
}
