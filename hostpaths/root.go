package hostpaths

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// MaxFileBytes bounds one read. The largest file that hostfit needs, /proc/cpuinfo, takes under 4 KiB per CPU.
const MaxFileBytes = 16 << 20

var (
	// ErrTooLarge is wrapped by every refusal of something past a limit.
	ErrTooLarge = errors.New("too large")
	// ErrSnapshot is the answer to a write to a snapshot.
	ErrSnapshot = errors.New("a snapshot cannot be changed")
)

// tree is what lies under a root. Its errors are bare; the Root adds the name.
type tree interface {
	readFile(name string) ([]byte, error)
	list(dir string) ([]string, error)
	links(dir string) ([]Link, error)
	mode(name string) (fs.FileMode, error)
	readlink(name string) (string, error)
	// step is readlink for a name that is known to have no link before its last element.
	step(name string) (string, error)
}

// Root is a host's file tree. It is safe for concurrent use.
type Root struct {
	path    string
	tree    tree
	dir     *directory // nil for an archive.
	live    bool
	answers *answers // nil unless a snapshot is being taken or read.
	// simulator is nil unless a test plays the kernel.
	simulator Simulator
	// reads is nil unless the root is that of a ReadSet.
	reads *ReadSet
}

// Link is an entry of a folder. Target is empty when the entry is not a symbolic link.
type Link struct{ Name, Target string }

// Open opens a directory, or a tar archive compressed with gzip or bzip2. An archive is read into memory.
func Open(path string) (*Root, error) {
	root, err := open(path)
	if err != nil {
		return nil, fmt.Errorf("host root %s: %w", path, err)
	}
	return root, nil
}

func open(path string) (*Root, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, errors.Unwrap(err)
	}
	root := &Root{path: path}
	if info.IsDir() {
		if root.dir, err = openDirectory(path); err != nil {
			return nil, err
		}
		root.tree, root.live = root.dir, root.dir.isRunningKernel()
	} else if root.tree, err = readArchive(path); err != nil {
		return nil, err
	}
	if !root.live {
		if err := root.loadManifest(); err != nil {
			return nil, errors.Join(err, root.Close())
		}
	}
	return root, nil
}

// Close releases the root.
func (r *Root) Close() error {
	if r.dir == nil {
		return nil
	}
	return r.dir.close()
}

// Live reports whether proc and sys under the root are the running kernel's own.
func (r *Root) Live() bool { return r.live }

// Archived reports whether the root is an archive, under which [Root.Path] names nothing.
func (r *Root) Archived() bool { return r.dir == nil }

// Path is where a name is in this process's own file system. Whoever opens it is not confined to the root; to have a
// library read files, use [Root.WithDirectory].
func (r *Root) Path(name string) string { return filepath.Join(r.path, name) }

// ReadFile reads a whole file. An error that wraps [fs.ErrNotExist] means absent; any other means unknown.
func (r *Root) ReadFile(name string) ([]byte, error) {
	data, err := r.tree.readFile(name)
	return data, pathError("read", name, err)
}

// Read reads a file without the white space around its text.
func (r *Root) Read(name string) (string, error) {
	data, err := r.ReadFile(name)
	// Device tree strings end in a NUL, and so do the CPU lists of some kernels.
	return strings.Trim(string(data), " \t\r\n\x00"), err
}

// List gives the sorted names in a folder.
func (r *Root) List(dir string) ([]string, error) {
	names, err := r.tree.list(dir)
	return names, pathError("list", dir, err)
}

// Links gives the sorted entries of a folder with their targets, for one system call each. The folders of sys/class and
// sys/bus tell in this way where every device is without a visit to any.
func (r *Root) Links(dir string) ([]Link, error) {
	links, err := r.tree.links(dir)
	return links, pathError("list", dir, err)
}

// Mode gives the type and permissions of what a name leads to.
func (r *Root) Mode(name string) (fs.FileMode, error) {
	mode, err := r.tree.mode(name)
	return mode, pathError("stat", name, err)
}

// Exists reports whether a name is known to lead to something. Use [Root.Mode] to tell absent from unknown.
func (r *Root) Exists(name string) bool {
	_, err := r.tree.mode(name)
	return err == nil
}

// Readlink gives a link's target as it is written.
func (r *Root) Readlink(name string) (string, error) {
	target, err := r.tree.readlink(name)
	return target, pathError("readlink", name, err)
}

// Resolve follows every link in a name.
func (r *Root) Resolve(name string) (string, error) {
	resolved, err := resolve(r.tree, name)
	return resolved, pathError("resolve", name, err)
}

func (r *Root) recording() bool {
	_, ok := r.tree.(*recorder)
	return ok
}

func pathError(op, name string, err error) error {
	if err == nil {
		return nil
	}
	return &fs.PathError{Op: op, Path: name, Err: err}
}
