package hostpaths

import (
	"errors"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
)

// MaxMatches bounds what a pattern may match, at its end and at every folder on the way.
const MaxMatches = 1 << 16

// Glob gives the names that match a pattern of [path.Match], sorted folder by folder. Unlike filepath.Glob it fails on
// a folder that it cannot read, so that unknown never looks like absent.
func (r *Root) Glob(pattern string) ([]string, error) {
	if _, err := path.Match(pattern, ""); err != nil {
		return nil, pathError("match", pattern, err)
	}
	matches, listed := []string{""}, false
	for element := range strings.SplitSeq(strings.Trim(pattern, "/"), "/") {
		listed = strings.ContainsAny(element, `*?[\`)
		var next []string
		for _, dir := range matches {
			names := []string{element}
			if listed {
				var err error
				if names, err = r.matchIn(dir, element); err != nil {
					return nil, err
				}
			}
			for _, name := range names {
				next = append(next, strings.TrimPrefix(dir+"/"+name, "/"))
			}
			if len(next) > MaxMatches {
				return nil, pathError("match", pattern, fmt.Errorf("%w: over %d matches", ErrTooLarge, MaxMatches))
			}
		}
		matches = next
	}
	if listed {
		return matches, nil
	}
	var found []string
	for _, name := range matches {
		if _, err := r.Mode(name); err == nil {
			found = append(found, name)
		} else if !nothingThere(err) {
			return nil, err
		}
	}
	return found, nil
}

func (r *Root) matchIn(dir, pattern string) ([]string, error) {
	names, err := r.List(dir)
	if nothingThere(err) {
		return nil, nil
	}
	return slices.DeleteFunc(names, func(name string) bool {
		matched, _ := path.Match(pattern, name)
		return !matched
	}), err
}

func nothingThere(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
