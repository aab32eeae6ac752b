package hostpaths

import (
	"fmt"
	"hash/maphash"
	"io/fs"
)

// ReadSet remembers what was read from a host, and can tell later whether every read still gives the same. Work that
// depends only on those reads need not be done again while they do. It is for one goroutine.
type ReadSet struct {
	source *Root
	hash   maphash.Hash
	// checks each repeat one read.
	checks []func() (same bool)
}

// TrackReads gives a root for the same host, and the set in which all reads and queries through that root are noted.
func (r *Root) TrackReads() (*Root, *ReadSet) {
	reads, tracked := &ReadSet{source: r}, *r
	tracked.tree, tracked.reads = trackedTree{r.tree, reads}, reads
	return &tracked, reads
}

// Unchanged repeats the reads, and stops at the first that gives something else.
func (s *ReadSet) Unchanged() bool {
	noted := s.checks
	defer func() { s.checks = noted }() // A query that is repeated may read through the tracked root.
	for _, same := range noted {
		if !same() {
			return false
		}
	}
	return true
}

// Extract gives a value that read takes from the host. A ReadSet notes only that value, and not the files that it came
// from. That suits the one steady line of a file that changes all the time.
func Extract[T any](r *Root, read func(*Root) T) T {
	if r.reads == nil {
		return read(r)
	}
	source := r.reads.source
	value, _ := track(r.reads, func() (T, error) { return read(source), nil })
	return value
}

// track makes a read, and notes it if there is a set. That keeps a hash of the result, which is small and which the
// caller cannot change. The result must hold no pointers.
func track[T any](s *ReadSet, read func() (T, error)) (T, error) {
	value, err := read()
	if s != nil {
		sum := s.sum(value, err)
		s.checks = append(s.checks, func() bool { return s.sum(read()) == sum })
	}
	return value, err
}

func (s *ReadSet) sum(value any, err error) uint64 {
	s.hash.Reset()
	if content, isFile := value.([]byte); isFile {
		_, _ = s.hash.Write(content)
	} else {
		fmt.Fprintf(&s.hash, "%#v", value)
	}
	fmt.Fprint(&s.hash, err)
	return s.hash.Sum64()
}

type trackedTree struct {
	source tree
	reads  *ReadSet
}

func (t trackedTree) readFile(name string) ([]byte, error) {
	return track(t.reads, func() ([]byte, error) { return t.source.readFile(name) })
}

func (t trackedTree) list(dir string) ([]string, error) {
	return track(t.reads, func() ([]string, error) { return t.source.list(dir) })
}

func (t trackedTree) links(dir string) ([]Link, error) {
	return track(t.reads, func() ([]Link, error) { return t.source.links(dir) })
}

func (t trackedTree) mode(name string) (fs.FileMode, error) {
	return track(t.reads, func() (fs.FileMode, error) { return t.source.mode(name) })
}

func (t trackedTree) readlink(name string) (string, error) {
	return track(t.reads, func() (string, error) { return t.source.readlink(name) })
}

func (t trackedTree) step(name string) (string, error) {
	return track(t.reads, func() (string, error) { return t.source.step(name) })
}
