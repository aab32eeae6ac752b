package tuning

import (
	"errors"
	"path"
	"slices"
	"strings"

	"hostfit.dev/hostfit/tuning/sysctld"
)

func (x *expansion) sysfs() {
	eachEntry(x, x.layer.Settings.Sysfs, place{field: "sysfs"}, func(w want) {
		name, _ := sysfsPath(w.key)
		if sysctld.IsGlob(name) {
			x.addGlob(name, w, nil)
		} else {
			x.addFile(name, w)
		}
	})
}

func sysfsPath(key string) (string, error) {
	name := path.Clean("/" + key)[1:]
	if !strings.HasPrefix(name, "sys/") || slices.Contains(strings.Split(key, "/"), "..") {
		return name, errors.New(`is not a path that starts with /sys/ and has no ".."`)
	}
	_, err := path.Match(sysctld.Pattern(name), "")
	return name, err
}

func (x *expansion) moduleParameters() {
	eachEntry(x, x.layer.Settings.ModuleParameters, place{field: "moduleParameters"}, func(w want) {
		name, _ := moduleParameterPath(w.key)
		x.addFile(name, w)
	})
}

func moduleParameterPath(key string) (string, error) {
	module, parameter, _ := strings.Cut(key, ".")
	if _, err := plainName(module); err != nil || !words().MatchString(parameter) || strings.Contains(parameter, "..") {
		return key, errors.New("is not MODULE.PARAMETER, such as nvme_core.io_timeout")
	}
	return "sys/module/" + moduleName(module) + "/parameters/" + parameter, nil
}

// moduleName spells a module as sysfs does. To modprobe, dashes and underscores are the same.
func moduleName(name string) string { return strings.ReplaceAll(name, "-", "_") }
