package tuning

import (
	"errors"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"hostfit.dev/hostfit/tuning/sysctld"
)

const coalesceNames = "adaptive-rx adaptive-tx rx-usecs rx-frames rx-usecs-irq rx-frames-irq tx-usecs tx-frames tx-usecs-irq " +
	"tx-frames-irq stats-block-usecs pkt-rate-low rx-usecs-low rx-frames-low tx-usecs-low tx-frames-low pkt-rate-high " +
	"rx-usecs-high rx-frames-high tx-usecs-high tx-frames-high sample-interval"

func sysfsPath(key string) (string, error) {
	name := strings.TrimPrefix(path.Clean("/"+key), "/")
	if !strings.HasPrefix(name, "sys/") || slices.Contains(strings.Split(key, "/"), "..") {
		return name, errors.New(`is not a path that starts with /sys/ and has no ".."`)
	}
	_, err := path.Match(sysctld.Pattern(name), "")
	return name, err
}

func moduleParameterPath(key string) (string, error) {
	module, parameter, _ := strings.Cut(key, ".")
	if _, err := plainName(module); err != nil || !words().MatchString(parameter) {
		return key, errors.New("is not MODULE.PARAMETER, such as nvme_core.io_timeout")
	}
	return "sys/module/" + strings.ReplaceAll(module, "-", "_") + "/parameters/" + parameter, nil
}

func schedulerName(key string) (string, error) {
	for segment := range strings.SplitSeq(key, "/") {
		if _, err := plainName(segment); err != nil {
			return key, err
		}
	}
	return strings.TrimPrefix(key, "sched_"), nil
}

var unitPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^\w[\w:.@\\-]{0,240}$`) })

func unitName(key string) (string, error) {
	if !unitPattern().MatchString(key) {
		return key, errors.New("is not the name of a systemd unit")
	}
	switch path.Ext(key) {
	case ".service", ".socket", ".timer", ".path", ".target", ".mount", ".automount", ".swap", ".slice", ".scope", ".device":
		return key, nil
	}
	return key + ".service", nil
}

func (d Devices) condition(field, kind string) Expression {
	return Expression{Field: field + ".when", Text: d.When, Condition: true, Device: kind}
}
