package hostpaths

import (
	"fmt"
	"io/fs"
	"path"
	"slices"
	"syscall"
)

// memory is a tree held in memory, keyed by names without links.
type memory map[string]*node

type node struct {
	mode   fs.FileMode
	data   []byte
	target string
	names  []string
	// fault is what reading or listing the node gives instead.
	fault syscall.Errno
}

func newMemory() memory { return memory{".": {mode: fs.ModeDir | 0o755}} }

// put adds a node and the folders above it. As in tar, a later entry replaces an earlier one.
func (m memory) put(name string, n *node) error {
	if old := m[name]; old != nil {
		if old.mode.IsDir() != n.mode.IsDir() {
			return fmt.Errorf("%q is both a folder and something else", name)
		}
		n.names = old.names
		m[name] = n
		return nil
	}
	dir := path.Dir(name)
	if m[dir] == nil {
		if err := m.put(dir, &node{mode: fs.ModeDir | 0o755}); err != nil {
			return err
		}
	}
	if !m[dir].mode.IsDir() {
		return fmt.Errorf("%q lies under %q, which is not a folder", name, dir)
	}
	if len(m) > MaxSnapshotEntries {
		return fmt.Errorf("%w: over %d entries", ErrTooLarge, MaxSnapshotEntries)
	}
	m[dir].names = append(m[dir].names, path.Base(name))
	m[name] = n
	return nil
}

func (m memory) find(name string) (*node, error) {
	resolved, err := resolve(m, name)
	return m[resolved], err
}

func (m memory) readFile(name string) ([]byte, error) {
	switch n, err := m.find(name); {
	case err != nil:
		return nil, err
	case n.mode.IsDir():
		return nil, syscall.EISDIR
	case n.fault != 0:
		return nil, n.fault
	default:
		return slices.Clone(n.data), nil
	}
}

func (m memory) list(dir string) ([]string, error) {
	switch n, err := m.find(dir); {
	case err != nil:
		return nil, err
	case !n.mode.IsDir():
		return nil, syscall.ENOTDIR
	case n.fault != 0:
		return nil, n.fault
	default:
		return slices.Sorted(slices.Values(n.names)), nil
	}
}

func (m memory) links(dir string) ([]Link, error) { return linksByStep(m, dir) }

func (m memory) mode(name string) (fs.FileMode, error) {
	n, err := m.find(name)
	if err != nil {
		return 0, err
	}
	return n.mode, nil
}

func (m memory) readlink(name string) (string, error) { return readlinkByStep(m, name) }

func (m memory) step(name string) (string, error) {
	switch n := m[name]; {
	case n != nil && n.mode&fs.ModeSymlink != 0:
		return n.target, nil
	case n != nil:
		return "", ErrNotLink
	}
	switch parent := m[path.Dir(name)]; {
	case parent != nil && !parent.mode.IsDir():
		return "", syscall.ENOTDIR
	case parent != nil && parent.fault != 0:
		return "", parent.fault
	}
	return "", syscall.ENOENT
}
