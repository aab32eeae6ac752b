package tuning

import (
	"slices"
	"strings"

	"hostfit.dev/hostfit/tuning/sysctld"
)

func (d Devices) condition(field, kind string) Expression {
	return Expression{Field: field + ".when", Text: d.When, Condition: true, Device: kind}
}

func (d Devices) named(device Device) bool {
	included, restricted := false, false
	for _, name := range d.Names {
		glob, negated := strings.CutPrefix(name, "!")
		matched := sysctld.Match(glob, device.Name)
		if negated && matched {
			return false
		}
		included, restricted = included || matched, restricted || !negated
	}
	return (included || !restricted) && (d.Driver == "" || sysctld.Match(d.Driver, device.Driver))
}

func (d Devices) selector() Devices { return d }

// eachDevice calls use for each entry and each device that it chooses. An entry that chooses none is no problem: the
// device may be plugged in later.
func eachDevice[T interface{ selector() Devices }](x *expansion, kind string, entries []T, use func(entry T, field string, device Device)) {
	devices, err := x.host.Hardware.Disks, x.host.Hardware.DisksErr
	if kind == "nic" {
		devices, err = x.host.Hardware.NICs, x.host.Hardware.NICsErr
	}
	if len(entries) > 0 {
		x.fail(x.layer.Field+"."+kind+"s", err)
	}
	unsure := x.unsure
	for i, entry := range entries {
		at, selector := place{field: kind + "s"}.index(i), entry.selector()
		for _, device := range slices.DeleteFunc(slices.Clone(devices), func(d Device) bool { return !selector.named(d) }) {
			x.unsure = unsure
			if selector.When == "" || x.holds(selector.condition(x.layer.Field+"."+at.field, kind), device.Name) {
				evaluated(x, entry, at, device.Name, func(entry T, field string) { use(entry, field, device) })
			}
		}
	}
}
