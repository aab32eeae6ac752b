package display

import (
	"hostfit.dev/hostfit/agent/api"
	"hostfit.dev/hostfit/tuning"
)

// Tone is how much attention a state deserves.
type Tone string

// The tones.
const (
	Quiet Tone = "quiet"
	Good  Tone = "good"
	Warn  Tone = "warn"
	Bad   Tone = "bad"
)

// ToneOf judges the state of a node, a rule, a profile or a knob. A word that they share means the same for all.
func ToneOf[State ~string](state State) Tone {
	switch string(state) {
	case string(api.NodeOK), string(api.RuleMatched), string(tuning.Verified), string(tuning.Restored):
		return Good
	case string(api.RuleNotMatched), string(api.ProfileNotSelected), string(tuning.Unsupported):
		return Quiet
	case string(api.ProfileInvalid), string(api.ProfileHalted), string(tuning.Refused), string(tuning.Failed), string(tuning.Contested), string(tuning.Denied):
		return Bad
	}
	return Warn
}
