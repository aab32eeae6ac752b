package state

import (
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"syscall"

	"hostfit.dev/hostfit/hostpaths"
)

const (
	// DefaultDir is where state lives below the host root.
	DefaultDir    = "var/lib/hostfit"
	stateSuffix   = ".json"
	partialSuffix = ".partial"

	// maxDataBytes leaves room for the envelope in a file that can still be read.
	maxDataBytes = hostpaths.MaxFileBytes - 4<<10

	// Profiles and originals may be secrets.
	folderMode, fileMode fs.FileMode = 0o700, 0o600
)

// Store is the state folder: small files that are replaced whole, each with a version, a checksum and its machine.
type Store struct {
	root    *hostpaths.Root
	dir     string
	lock    *os.File // Nil in a store that only reads.
	machine machine
	// unreadable is set once a store that only reads has been denied a file.
	unreadable bool
	read       func(name string) ([]byte, error)
}

// OpenReadOnly opens the state for reading. It takes no lock and makes no folder. An empty dir means the default.
func OpenReadOnly(root *hostpaths.Root, dir string) (*Store, error) {
	s := &Store{root: root, dir: dir, machine: identify(root), read: os.ReadFile}
	if dir == "" {
		s.dir = root.Path(withinRoot(root, DefaultDir))
		// Reading through the root lets a snapshot hold the journal, and so give the same plan as its host.
		s.read = func(name string) ([]byte, error) {
			return root.ReadFile(path.Join(DefaultDir, filepath.Base(name)))
		}
	}
	return s, nil
}

// withinRoot follows the links in as much of a name as exists, so that an absolute one does not lead out of the root.
func withinRoot(root *hostpaths.Root, name string) string {
	if resolved, err := root.Resolve(name); err == nil {
		return resolved
	} else if name == "." {
		return name
	}
	return path.Join(withinRoot(root, path.Dir(name)), path.Base(name))
}

// Open opens the state for writing, and holds its lock until Close or the end of the process.
func Open(root *hostpaths.Root, dir string) (*Store, error) {
	if root.Archived() {
		return nil, errors.New("a snapshot can be planned, but not applied or reverted")
	}
	s, err := OpenReadOnly(root, dir)
	if err != nil {
		return nil, err
	}
	if err = s.takeLock(); err == nil {
		s.makePrivate(dir == "")
	} else {
		return nil, fmt.Errorf("state folder %s: %w", s.dir, err)
	}
	return s, nil
}

// Dir is the state folder.
func (s *Store) Dir() string { return s.dir }

// Unreadable reports whether state was passed over because only root may read it.
func (s *Store) Unreadable() bool { return s.unreadable }

// Root is the host that the state belongs to.
func (s *Store) Root() *hostpaths.Root { return s.root }

// BootID changes with every boot. It is empty for a tree that has none.
func (s *Store) BootID() string {
	id, _ := s.root.BootID()
	return id
}

type envelope struct {
	Version  int             `json:"version"`
	Machine  machine         `json:"machine"`
	Checksum uint32          `json:"checksum"`
	Data     json.RawMessage `json:"data"`
}

// sum covers the machine too: damage there would pass the state off as another machine's, and so as none.
func (e envelope) sum() uint32 {
	return crc32.Update(crc32.ChecksumIEEE(e.Data), crc32.IEEETable, fmt.Appendln(nil, e.Version, e.Machine.ID, e.Machine.UUID, e.Machine.Boot))
}

func (e envelope) intact() bool { return e.Checksum == e.sum() }

// Load reads the named state into v. It leaves v alone if there is none, if it was saved on another machine, or if
// a store that only reads may not see it. A damaged file, or one of a later version, is an error.
func (s *Store) Load(name string, version int, v any) error {
	name = filepath.Join(s.dir, name+stateSuffix)
	content, err := s.read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil
	case errors.Is(err, fs.ErrPermission) && s.lock == nil:
		s.unreadable = true
		return nil
	case err != nil:
		return err
	}
	var stored envelope
	err = json.Unmarshal(content, &stored)
	switch {
	case err != nil:
	case stored.Version > version:
		return fmt.Errorf("%s has format version %d and this hostfit knows %d: use the newer hostfit that wrote it", name, stored.Version, version)
	case !stored.intact():
		err = errors.New("its checksum does not match")
	case !s.machine.is(stored.Machine):
		return nil
	default:
		err = json.Unmarshal(stored.Data, v)
	}
	if err != nil {
		return fmt.Errorf("%s is damaged (%w): restore it, or move it away to start afresh without what it held", name, err)
	}
	return nil
}

// Save replaces the named state. When it returns the new state is on disk, and a crash leaves the old or the new.
func (s *Store) Save(name string, version int, v any) error {
	if err := s.SaveForBoot(name, version, v); err != nil {
		return err
	}
	return s.syncFolder()
}

func (s *Store) syncFolder() error {
	dir, err := os.Open(s.dir)
	if err != nil {
		return err
	}
	return errors.Join(dir.Sync(), dir.Close())
}

// SaveForBoot is Save for state that a reboot makes void. After a loss of power the file is whole, but may be an older one.
func (s *Store) SaveForBoot(name string, version int, v any) error {
	if err := s.keepLock(); err != nil {
		return err
	}
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	stored := envelope{Version: version, Machine: s.machine, Data: data}
	stored.Checksum = stored.sum()
	name = filepath.Join(s.dir, name+stateSuffix)
	if len(data) > maxDataBytes {
		return fmt.Errorf("saving %s: %w to be read again", name, hostpaths.ErrTooLarge)
	}
	if err := replaceFile(name, stored); err != nil {
		return fmt.Errorf("saving %s: %w", name, err)
	}
	return nil
}

func replaceFile[Envelope envelope | bootEnvelope](name string, content Envelope) error {
	partial, err := os.OpenFile(name+partialSuffix, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, fileMode)
	if err != nil {
		return err
	}
	err = json.NewEncoder(partial).Encode(content)
	if err = errors.Join(err, partial.Sync(), partial.Close()); err == nil {
		err = os.Rename(partial.Name(), name)
	}
	if err != nil {
		return errors.Join(err, os.Remove(partial.Name()))
	}
	return nil
}

// Clear removes all saved state, and the folder too if it is then empty and no mount point. Revert first: the originals go with it.
func (s *Store) Clear() error {
	if err := s.keepLock(); err != nil {
		return err
	}
	files, err := os.ReadDir(s.dir)
	for _, file := range files {
		name := filepath.Join(s.dir, file.Name())
		if isState(name) {
			err = errors.Join(err, os.Remove(name))
		}
	}
	_ = syscall.Rmdir(s.dir)
	return err
}

// makePrivate closes what hostfit 0.1, or kubelet for a hostPath volume, has left open to all. A folder that was given by
// name and has other people's files in it keeps its mode. On a read-only file system nothing can be done.
func (s *Store) makePrivate(isDefault bool) {
	if info, err := os.Stat(s.dir); err != nil || info.Mode().Perm() == folderMode {
		return
	}
	files, _ := os.ReadDir(s.dir)
	shared := false
	for _, file := range files {
		if name := filepath.Join(s.dir, file.Name()); file.Type().IsRegular() && (isDefault || isState(name)) {
			_ = os.Chmod(name, fileMode)
		} else {
			shared = true
		}
	}
	if isDefault || !shared {
		_ = os.Chmod(s.dir, folderMode)
	}
}

// isState keeps hostfit off other people's files, should the state folder be a shared one.
func isState(name string) bool {
	if filepath.Base(name) == lockFile || strings.HasSuffix(name, stateSuffix+partialSuffix) {
		return true
	}
	if !strings.HasSuffix(name, stateSuffix) {
		return false
	}
	var stored envelope
	content, err := os.ReadFile(name)
	return err == nil && json.Unmarshal(content, &stored) == nil && stored.intact()
}
