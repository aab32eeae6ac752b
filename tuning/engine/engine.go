package engine

import (
	"context"
	"sync"
	"time"

	"hostfit.dev/hostfit/tuning/knobs"
	"hostfit.dev/hostfit/tuning/spec"
	"hostfit.dev/hostfit/tuning/state"
)

// Engine is the only writer of knobs. Its methods may be called from any goroutine, and run one at a time.
type Engine struct {
	mutex   sync.Mutex
	journal *journal
	now     func() time.Time
	// steady is nil unless the last Enforce had nothing to do.
	steady *steadyRun
}

// New opens the journal. A damaged one is an error: taken for empty, it would turn tuned values into originals.
func New(store *state.Store) (*Engine, error) {
	journal, err := openJournal(store)
	if err != nil {
		return nil, err
	}
	return &Engine{journal: journal, now: time.Now}, nil
}

type mode int

const (
	planning mode = iota
	trying
	stepping
	enforcing
)

// Plan shows what Step would do, and only reads.
func (e *Engine) Plan(ctx context.Context, host knobs.Host, set []spec.Profile) *Plan {
	return e.run(ctx, host, set, planning)
}

// Step moves the host to a new set of profiles, whole or not at all: a write that fails or does not read back undoes
// the step. A profile with a problem that shows before any write is refused, and the knobs that it had stay as they are.
func (e *Engine) Step(ctx context.Context, host knobs.Host, set []spec.Profile) *Plan {
	return e.run(ctx, host, set, stepping)
}

// Try is Step if every profile can go ahead whole, and otherwise Plan. Its plan's Hindered says which it was.
func (e *Engine) Try(ctx context.Context, host knobs.Host, set []spec.Profile) *Plan {
	return e.run(ctx, host, set, trying)
}

// Enforce keeps a set in force, as far as each knob allows, and undoes nothing on failure. With no profiles it reverts.
func (e *Engine) Enforce(ctx context.Context, host knobs.Host, set []spec.Profile) *Plan {
	return e.run(ctx, host, set, enforcing)
}
