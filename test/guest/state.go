package guest

import (
	"context"
	_ "embed"
	"maps"
	"strings"
)

//go:embed state.sh
var stateScript string

// State is every tunable value of the guest, as find, grep, ethtool and systemctl see it. A file goes by its
// path, an ethtool setting by a name such as "intel0/rings/RX", and a unit by its name. Runs of white space are one space.
type State map[string]string

// State reads the guest's state.
func (g *Guest) State(ctx context.Context) (State, error) {
	out, err := g.Run(ctx, stateScript)
	if err != nil {
		return nil, err
	}
	state := State{}
	for line := range strings.Lines(out) {
		name, value, _ := strings.Cut(line, ":")
		state[name] = strings.Join(strings.Fields(state[name]+" "+value), " ")
	}
	return state, nil
}

// Since returns the values that differ from an earlier state. Names that only one of the two has are left out:
// they come and go with modules, queues and devices.
func (s State) Since(earlier State) State {
	changed := maps.Clone(s)
	maps.DeleteFunc(changed, func(name, value string) bool {
		was, ok := earlier[name]
		return !ok || was == value
	})
	return changed
}
