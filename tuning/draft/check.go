package draft

import (
	"errors"
	"fmt"
	"slices"

	"hostfit.dev/hostfit/tuning"
)

// Check returns why hostfit would refuse the knob. If it is guarded and allowUnsafe names it, guard is that name.
func (k Knob) Check(allowUnsafe []string) (guard string, err error) {
	if k.Whole {
		return "", nil
	}
	if _, err := tuning.Resolve("draft", func(string) (*tuning.Spec, error) { return &tuning.Spec{Settings: k.Settings}, nil }); err != nil {
		var invalid *tuning.FieldError
		if errors.As(err, &invalid) {
			err = invalid.Err
		}
		return "", fmt.Errorf("not valid: %w", err)
	}
	switch g := guardOf(k.Settings); {
	case g.Never:
		return "", errors.New("never allowed: " + g.Reason)
	case g.Reason != "" && !slices.Contains(allowUnsafe, g.Name):
		return "", fmt.Errorf("guarded: %s; to carry it over all the same, add --allow-unsafe '%s'", g.Reason, g.Name)
	default:
		return g.Name, nil
	}
}

// guardOf judges settings that hold one value.
func guardOf(s tuning.Settings) tuning.Guard {
	for key, value := range s.Sysctl {
		return tuning.SysctlGuard(key, string(value))
	}
	for name, value := range s.Sysfs {
		return tuning.SysfsGuard(name, string(value))
	}
	for name := range s.Units {
		return tuning.UnitGuard(name)
	}
	for _, nic := range s.NICs {
		return tuning.NICGuard(nic)
	}
	return tuning.Guard{}
}
