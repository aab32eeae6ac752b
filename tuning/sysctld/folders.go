package sysctld

import (
	"errors"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"
)

// Files is where folders are read from. A host root is one.
type Files interface {
	List(dir string) ([]string, error)
	ReadFile(name string) ([]byte, error)
}

// SystemFolders are the folders that systemd-sysctl reads, relative to the host root, the strongest first.
func SystemFolders() []string {
	return []string{"etc/sysctl.d", "run/sysctl.d", "usr/local/lib/sysctl.d", "usr/lib/sysctl.d", "lib/sysctl.d"}
}

// ReadFolders parses the *.conf files of the folders in the order of their names. Of files with the same name, only the
// one in the earliest folder counts. A missing folder is empty. The good entries come back along with any errors.
func ReadFolders(files Files, folders ...string) ([]Entry, error) {
	var problems []error
	note := func(err error) {
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			problems = append(problems, err)
		}
	}
	byName := map[string]string{}
	for _, folder := range slices.Backward(folders) {
		names, err := files.List(folder)
		note(err)
		for _, name := range names {
			if strings.HasSuffix(name, ".conf") && !strings.HasPrefix(name, ".") {
				byName[name] = path.Join(folder, name)
			}
		}
	}
	var all []Entry
	for _, name := range slices.Sorted(maps.Keys(byName)) {
		data, err := files.ReadFile(byName[name])
		note(err)
		entries, err := Parse(byName[name], data)
		note(err)
		all = append(all, entries...)
	}
	return all, errors.Join(problems...)
}

// Effective drops every entry that a later one for the same path or pattern overrides, and keeps the order.
func Effective(entries []Entry) []Entry {
	last := map[string]int{}
	for i, entry := range entries {
		last[entry.Path] = i
	}
	var kept []Entry
	for i, entry := range entries {
		if last[entry.Path] == i {
			kept = append(kept, entry)
		}
	}
	return kept
}

// Lookup finds the entry that sets a path. A path that is named, to assign or to exclude, is matched by no glob; among
// globs the last wins.
func Lookup(entries []Entry, name string) (Entry, bool) {
	var glob Entry
	for _, entry := range slices.Backward(entries) {
		if entry.Path == name {
			return entry, !entry.Exclude
		}
		if glob.Path == "" && !entry.Exclude && IsGlob(entry.Path) && Match(entry.Path, name) {
			glob = entry
		}
	}
	return glob, glob.Path != ""
}
