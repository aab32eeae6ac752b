package hostpaths

import (
	"errors"
	"path"
	"strings"
	"syscall"
)

// maxLinks is the kernel's own limit on the links followed in one name.
const maxLinks = 40

// ErrNotLink is how readlink(2) says that the name exists and is something else.
const ErrNotLink = syscall.EINVAL

// resolve follows links as the kernel would under chroot: "/" and "/.." are both the root.
func resolve(t tree, name string) (string, error) {
	resolved, followed := ".", 0
	for name != "" {
		var element string
		element, name, _ = strings.Cut(name, "/")
		switch element {
		case "", ".":
			continue
		case "..":
			resolved = path.Dir(resolved)
			continue
		}
		next := element
		if resolved != "." {
			next = resolved + "/" + element
		}
		target, err := t.step(next)
		if errors.Is(err, ErrNotLink) {
			resolved = next
			continue
		}
		if err != nil {
			return "", err
		}
		if followed++; followed > maxLinks {
			return "", syscall.ELOOP
		}
		if path.IsAbs(target) {
			resolved = "."
		}
		name = target + "/" + name
	}
	return resolved, nil
}

// resolveParent follows every link in a name but for its last element.
func resolveParent(t tree, name string) (string, error) {
	dir, base := path.Split(name)
	if base == ".." {
		return resolve(t, name)
	}
	dir, err := resolve(t, dir)
	return path.Join(dir, base), err
}

// linksOf asks for the target of each name. An entry that has gone since it was listed is left out.
func linksOf(names []string, readlink func(name string) (string, error)) ([]Link, error) {
	links := make([]Link, 0, len(names))
	for _, name := range names {
		switch target, err := readlink(name); {
		case err == nil, errors.Is(err, ErrNotLink):
			links = append(links, Link{Name: name, Target: target})
		case !errors.Is(err, syscall.ENOENT):
			return nil, err
		}
	}
	return links, nil
}

// linksByStep is tree.links for a tree that has no quicker way.
func linksByStep(t tree, dir string) ([]Link, error) {
	dir, err := resolve(t, dir)
	if err != nil {
		return nil, err
	}
	names, err := t.list(dir)
	if err != nil {
		return nil, err
	}
	return linksOf(names, func(name string) (string, error) { return t.step(path.Join(dir, name)) })
}

func readlinkByStep(t tree, name string) (string, error) {
	name, err := resolveParent(t, name)
	if err != nil {
		return "", err
	}
	return t.step(name)
}
